// The settings that the contract varies.
import { OPTIONS } from "../../algorithms/shared/options.js";
import { formulaScope } from "../../contract/classes.js";
import { drawnKeys, type HyperSpec, type HyperValue, resolveHyper } from "../../contract/hyper.js";
import type { Setting } from "../../contract/library.js";
import { isDriven } from "../../scenarios/recipes.js";
import type { Scenario } from "../../scenarios/recorded.js";
import { exercisedOptions, settingsWith } from "../../scenarios/settings.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { ownSettings } from "../../subjects/settings.js";

export type Values = Scenario["hyper"];

/** The constants of the contract's quadratic, for settings that are formulas. */
export const KNOWN = { L: 1, mu: 0.5, lipschitz: 4, radius: 4, noise: 0.1, terms: 3, horizon: 40 };

/** Flags that choose how a step is computed, and not what it is. */
const IMPLEMENTATIONS = /foreach|fused|triton|compile|vectori[sz]ed|multiTensor/i;

/** Code that is like a built-in is compared with it, which says more than the contract does. */
export function hasNoBuiltIn(subject: ResolvedSubject): boolean {
  return subject.algorithm === undefined && !subject.cannotRefuse;
}

export function isPlainRule(subject: ResolvedSubject): boolean {
  return subject.shape === "create" && !isDriven(subject) && hasNoBuiltIn(subject);
}

export function choosesImplementation({ key, others }: Setting): boolean {
  return IMPLEMENTATIONS.test(key) && others.every((value) => typeof value === "boolean");
}

function valuesAt(spec: HyperSpec, position: number): Values {
  return resolveHyper(spec, formulaScope(KNOWN), () => position).hyper;
}

/** A discovered class keeps its defaults. Other code has each setting in the middle of its range. */
export function usualValues(subject: ResolvedSubject): Values {
  if (!subject.library) return valuesAt(settingsWith(subject), 0.5);
  const rate = subject.library.settings.find(({ key }) => key === "learningRate");
  return { learningRate: rate?.usual ?? 0.01 };
}

/**
 * The settings to vary are a discovered class's arguments. For other code they are the keys that have a range or list,
 * and the options that it supports.
 */
export function settingsOf(subject: ResolvedSubject): Setting[] {
  if (subject.library) return subject.library.settings;
  const usual = usualValues(subject);
  const varied = (key: string, spec: HyperSpec): Setting => {
    const values = [1, 0, 0.3, 0.7].map((position) => valuesAt(spec, position)[key]);
    const others = [...new Set(values)].filter((value) => value !== usual[key]);
    return { key, argument: key, usual: usual[key], others: others.slice(0, typeof usual[key] === "number" ? 2 : 4) };
  };
  const own = drawnKeys(ownSettings(subject)).map((key) => varied(key, settingsWith(subject)));
  const options = exercisedOptions(subject).flatMap((option) =>
    Object.keys(OPTIONS[option].on).map((key) => varied(key, settingsWith(subject, [option]))),
  );
  const all = [...own, ...options];
  return all.filter(({ key }, index) => all.findIndex((other) => other.key === key) === index);
}

/** The usual values, with weight decay, momentum and a warm-up turned on, since other settings act only through them. */
export function busyValues(subject: ResolvedSubject): Values {
  const off = settingsOf(subject).filter(
    ({ key, usual, others }) => /^(weightDecay|momentum|warmupSteps)$/.test(key) && !usual && others.length > 0,
  );
  return { ...usualValues(subject), ...Object.fromEntries(off.map(({ key, others }) => [key, others[0]])) };
}

/** Counts of steps before something happens. */
const WAITS = /(steps?|frequency|period|interval|gap|every)$/i;

/** Values that cut the counts whose keys match, so that what waits for them happens within a short run. */
export function hurriedValues(subject: ResolvedSubject, but?: string, counts = WAITS): Values {
  const cut = settingsOf(subject).filter(
    ({ key, usual, real }) => key !== but && !real && counts.test(key) && Number(usual) > 3,
  );
  return Object.fromEntries(cut.map(({ key, others }) => [key, others[0]]));
}

/** Lists each setting that is a flag or a word, once for each of its other values. */
export function switchesOf(subject: ResolvedSubject): { setting: Setting; value: HyperValue }[] {
  return settingsOf(subject)
    .filter((setting) => !choosesImplementation(setting))
    .flatMap((setting) =>
      setting.others.filter((value) => typeof value !== "number").map((value) => ({ setting, value })),
    );
}
