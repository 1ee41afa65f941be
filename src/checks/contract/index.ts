// What any optimizer or schedule owes, with nothing to compare it against.
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Check } from "../check.js";
import { defineCheck, type Property } from "../property.js";
import { descends } from "./descent.js";
import { type Change, hasEffect } from "./effect.js";
import { actsInGroup, masksOnlyItsStep, PER_GROUP, sameUnder } from "./equivalence.js";
import { neverNegative, reachesEnds } from "./schedule.js";
import { choosesImplementation, isPlainRule, settingsOf } from "./settings.js";

type PerSetting = (subject: ResolvedSubject) => Property<Change>[];

const varied = (subject: ResolvedSubject) => settingsOf(subject).filter(({ others }) => others.length > 0);

/** Where a declared subject has a reference, the comparison with it covers each setting. */
const owesEffects = (subject: ResolvedSubject): boolean =>
  !subject.reference && (isPlainRule(subject) || subject.library !== undefined);

/** What `maximize` must do is an invariance, which says more. */
export const effects: PerSetting = (subject) =>
  owesEffects(subject)
    ? varied(subject)
        .filter((setting) => !choosesImplementation(setting) && setting.key !== "maximize")
        .map(hasEffect)
    : [];

export const implementations: PerSetting = (subject) =>
  isPlainRule(subject) ? varied(subject).filter(choosesImplementation).map(sameUnder) : [];

export const cautiousMasks: PerSetting = (subject) =>
  isPlainRule(subject) && varied(subject).some(({ key }) => key === "cautious") ? [masksOnlyItsStep] : [];

/** A declared subject's rate is left out here, since its invariances test that. */
export const groups: PerSetting = (subject) =>
  owesEffects(subject) && subject.supports?.includes("groups")
    ? varied(subject)
        .filter(({ key }) => subject.library || (PER_GROUP.test(key) && !/^(learningRate|maximize)$/.test(key)))
        .filter((setting) => !choosesImplementation(setting) && (PER_GROUP.test(setting.key) || setting.bypassed))
        .map(actsInGroup)
    : [];

function perSetting(name: string, ...lists: PerSetting[]): Check {
  const checkOf = (subject: ResolvedSubject): Check =>
    defineCheck(
      name,
      lists.flatMap((list) => list(subject)),
    );
  return {
    name,
    plan: (subject) => checkOf(subject).plan(subject),
    replay: (subject, counterexample) => checkOf(subject).replay(subject, counterexample),
  };
}

export const CONTRACT_CHECKS: readonly Check[] = [
  defineCheck("descent", [descends]),
  perSetting("setting", effects, implementations, cautiousMasks),
  perSetting("group", groups),
  defineCheck("schedule", [neverNegative, reachesEnds]),
];
