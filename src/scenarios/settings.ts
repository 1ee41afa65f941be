import * as z from "zod";
import { ADAM_HYPER } from "../algorithms/adam.js";
import { type Definition, definitionOf } from "../algorithms/shared/definition.js";
import { OPTIONS, optionsOff } from "../algorithms/shared/options.js";
import { isRule, optionsOf } from "../algorithms/shared/rule.js";
import { formulaScope, type Known } from "../contract/classes.js";
import type { Hyper } from "../contract/hyper.js";
import { describeHyper, drawnKeys, type HyperSpec, resolveHyper } from "../contract/hyper.js";
import { logUniform, type Random } from "../math/random.js";
import { textbookMethod } from "../optimizers/methods/textbook.js";
import { MIN_RATE, RATE, STEPS } from "../optimizers/schedules/schedule.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { builtInOf, isBuiltIn, mergeSettings, ownSettings } from "../subjects/settings.js";

const MOMENTUM = { min: 0.3, max: 0.95 };
const { weightDecay: _, ...ADAPTIVE } = ADAM_HYPER;

export const UPDATE_RULE_KEYS: HyperSpec = { ...ADAPTIVE, momentum: MOMENTUM, rho: { min: 0.6, max: 0.99 } };

/** The documented keys, for code that is like no built-in and so might read any of them. */
function documentedKeys(subject: ResolvedSubject): HyperSpec {
  if (subject.transform) return { maxNorm: { min: 0.05, max: 20 } };
  if (subject.create) return UPDATE_RULE_KEYS;
  if (!subject.schedule) return {};
  return {
    learningRate: RATE,
    minRate: MIN_RATE,
    steps: STEPS,
    warmupSteps: { min: 2, max: 7, integer: true },
    factor: { min: 0.3, max: 0.9 },
    power: { min: 0.5, max: 3 },
    patience: { min: 1, max: 5, integer: true },
  };
}

function inheritedSettings(subject: ResolvedSubject): HyperSpec {
  const { algorithm } = subject;
  if (algorithm === undefined) return documentedKeys(subject);
  const hyper = builtInOf(subject)?.hyper ?? {};
  const textbook = textbookMethod(algorithm);
  if (!textbook || !("learningRate" in hyper)) return hyper;
  return { learningRate: { min: "0.2 / L", max: "1 / L" }, ...(textbook.anyMomentum && { momentum: MOMENTUM }) };
}

/** The options that the subject lists, less those that its reference does not have. */
export function exercisedOptions({ supports = [], reference }: ResolvedSubject): string[] {
  const definition = reference && definitionOf(reference);
  let available = reference && isBuiltIn(reference) ? [] : supports;
  if (definition) available = isRule(definition) ? optionsOf(definition) : (definition.supports ?? []);
  return supports.filter((option) => option in OPTIONS && available.includes(option));
}

/** What is known of the built-in at the end of the subject's chain of `like`. */
export function algorithmOf(subject: ResolvedSubject): Definition | undefined {
  return definitionOf(builtInOf(subject) ?? {});
}

/** The subject's settings with the given options on. Its own `hyper` wins, except where it only turns one off. */
export function settingsWith(subject: ResolvedSubject, options: readonly string[] = []): HyperSpec {
  const [off, own] = [optionsOff(subject.supports), ownSettings(subject)];
  const on = options.flatMap((option) => Object.entries(OPTIONS[option].on));
  const conditions = Object.fromEntries(on.filter(([key]) => !(key in own) || own[key] === off[key]));
  if (subject.algorithm !== undefined)
    return mergeSettings({ off, algorithm: inheritedSettings(subject), own, conditions });
  const tuning = subject.shape === "create" ? undefined : subject.claims[0]?.hyper;
  return mergeSettings({ fallback: documentedKeys(subject), off, tuning, own, conditions });
}

/** The keys that are drawn from a built-in's range, which the user has not narrowed. */
export function freeKeys(subject: ResolvedSubject): string[] {
  const own = ownSettings(subject);
  return drawnKeys(inheritedSettings(subject)).filter((key) => !(key in own));
}

/** Every constant that a method might read, consistent with the quadratic that it may be run on. */
export function drawKnown(random: Random, horizon: number): Known {
  const L = logUniform(random, 0.1, 10);
  const radius = logUniform(random, 0.5, 5);
  return { L, mu: L / logUniform(random, 3, 300), lipschitz: 1.5 * L * radius, radius, noise: 0.1, terms: 3, horizon };
}

export const drawnHyperSchema = z.record(z.string(), z.union([z.number(), z.boolean(), z.string()]));
/** The same schema, typed as the settings that a subject is given. */
export const hyperSchema = drawnHyperSchema as unknown as z.ZodType<Hyper>;

/** Faults gather at the ends of a range, so each end takes this share of the draws. */
const END_SHARE = 1 / 6;

export function drawTowardsEnds(spec: HyperSpec, known: Partial<Known>, random: Random): Hyper {
  return resolveHyper(spec, formulaScope(known), (key) => {
    const u = random.uniform();
    const isRange = typeof spec[key] === "object" && "min" in spec[key];
    return isRange ? Math.min(1, Math.max(0, (u - END_SHARE) / (1 - 2 * END_SHARE))) : u;
  }).hyper;
}

/** Lists the settings at the end of a sentence, as in "; hyper has c1 = 0.3, c2 = 0.9". */
export function hyperClause(hyper: Hyper): string {
  const settings = describeHyper(hyper, 4);
  return settings && `; hyper has ${settings}`;
}
