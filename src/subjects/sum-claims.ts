import { optionsOff } from "../algorithms/shared/options.js";
import { SUM_THEOREMS } from "../claims/index.js";
import type { SumTheorem } from "../claims/theorem.js";
import { type Claim, isPlain, type StatedClaim } from "../contract/claim.js";
import { CLASS_NAMES, type ClassName } from "../contract/classes.js";
import { type HyperSpec, variesWithStep } from "../contract/hyper.js";
import { InputError, messageOf } from "../math/input-error.js";
import { splittingMethod } from "../optimizers/methods/splitting.js";
import { parseNotation } from "../problems/parts/notation.js";
import { isMeaningful, questionFrom, withConstants } from "../problems/parts/question.js";
import { namesIn, settingOf } from "../problems/parts/setting.js";
import { parseSum, sumKey } from "../problems/parts/sum.js";
import type { ResolvedSubject, SumClaim } from "./resolved.js";
import { builtInOf, isBuiltIn, mergeSettings, ownSettings, settingsFor } from "./settings.js";

export function sumTheoremsOf(algorithm: string | undefined): SumTheorem[] {
  return SUM_THEOREMS.filter(({ subjects }) => algorithm !== undefined && subjects.includes(algorithm));
}

/** Whether its algorithm is one that asks a problem for its parts, so that even a named class must be a sum for it. */
export function needsParts({ algorithm }: Pick<ResolvedSubject, "algorithm">): boolean {
  return splittingMethod(algorithm) !== undefined;
}

/** Whether a user's subject has this claim only because of what it is `like`. */
export function isInheritedSum(subject: ResolvedSubject, { id }: { id: string }): boolean {
  return !isBuiltIn(subject) && sumTheoremsOf(subject.algorithm).some((theorem) => theorem.id === id);
}

/** Whether nothing says that the code runs on a plain function. An update rule always does. */
export function runsOnlyOnSums(subject: ResolvedSubject): boolean {
  const hasOnlySums = !subject.algorithm && subject.claims.length === 0 && subject.sumClaims.length > 0;
  return needsParts(subject) || (hasOnlySums && subject.shape === "method");
}

/** Refuses a class that lacks what a built-in asks for, and names one that has it. */
function requireOracles(subject: ResolvedSubject, name: string): void {
  const method = isBuiltIn(subject) ? splittingMethod(subject.name) : undefined;
  if (!method || method.suits(parseSum(name))) return;
  const classes = method.classes.map((each) => `"${each}"`).join(" or ");
  throw new InputError(`${subject.name} cannot run on ${name}: it needs ${method.needs}. Try the class ${classes}.`);
}

/** A formula with other names for its parts and points. */
export function renamed(text: string, names: ReadonlyMap<string, string>): string {
  return text.replace(/[A-Za-z]\w*/g, (name) => names.get(name) ?? name);
}

type Measured = Pick<StatedClaim, "start" | "measure" | "metric" | "iterate" | "window" | "sequences" | "grants">;

/**
 * What is measured on a class when nothing says: that of the subject's first claim on the same parts. Failing that, a
 * splitting method keeps the start and the measure of its most general theorem on so many parts.
 */
export function usualMeasure(subject: ResolvedSubject, name: string): Measured {
  const [usual, parts] = [splittingMethod(subject.algorithm)?.usual, parseSum(name)];
  const sumClaims: StatedClaim[] = [...subject.sumClaims, ...(usual ? [usual] : [])];
  const isSplit = needsParts(subject) && parts.length > 1;
  const claim =
    sumClaims.find((each) => each.class === name) ??
    sumClaims.find((each) => sumKey(each.class) === sumKey(name)) ??
    sumClaims.find((each) => isSplit && parseSum(each.class).length === parts.length);
  if (!claim) return {};
  const names = new Map(parseSum(claim.class).map((part, i) => [part.name, parts[i].name]));
  const [start, measure] = [claim.start, claim.measure].map((text) => text && renamed(text, names));
  const { metric, iterate, window, sequences, grants } = claim;
  return { start, measure, metric, iterate, window, sequences, grants };
}

export function isPlainFor(subject: ResolvedSubject, claim: StatedClaim): claim is StatedClaim & Claim {
  return isPlain(claim) && !needsParts(subject);
}

/** The subject's hyperparameters on a sum of parts, under a claim's conditions. */
export function sumSettingsFor(subject: ResolvedSubject, name: string, conditions: HyperSpec = {}): HyperSpec {
  requireOracles(subject, name);
  const named = CLASS_NAMES.find(
    (each) =>
      each ===
      sumKey(name)
        .replace(/^(.*) \+ convex$/, "composite-$1")
        .replace(/^(.*) \+ convex-set$/, "constrained-$1"),
  );
  const constants = withConstants(name, {});
  const meaningful = (spec: HyperSpec = {}): HyperSpec =>
    Object.fromEntries(Object.entries(spec).filter(([, setting]) => isMeaningful(setting, { ...constants, ...spec })));
  const learningRate =
    "L" in constants ? "1 / L" : "G" in constants ? "R / (G sqrt(T))" : "beta" in constants ? "beta" : 1;
  return mergeSettings({
    fallback: subject.shape === "create" ? { learningRate } : {},
    off: isBuiltIn(subject) ? {} : optionsOff(subject.supports),
    algorithm: meaningful(builtInOf(subject)?.hyper),
    tuning: meaningful(named && settingsFor(subject, named as ClassName)),
    own: needsParts(subject) ? meaningful(ownSettings(subject)) : ownSettings(subject),
    conditions,
  });
}

const PLAIN_ONLY = ["lowerBound", "kappaExponent", "tight"] as const;

function validate(claim: SumClaim): void {
  const { bound, rate, factor, at } = claim;
  const foreign =
    PLAIN_ONLY.find((key) => claim[key]) ?? (typeof rate === "string" && rate !== "linear" && `the rate ${rate}`);
  if (foreign) throw new Error(`On a sum of parts, and with formulas, ${foreign} cannot be checked.`);
  if (bound === undefined && rate === undefined) throw new Error("A claim needs a bound or a rate.");
  if (factor !== undefined && rate !== "linear") throw new Error('A claim with a factor needs rate: "linear".');
  if (at !== undefined && bound === undefined) throw new Error("at is said of a bound.");
  if (/\bprevious\b/.test(bound ?? ""))
    throw new Error('In place of previous, measure a difference, such as "F(x) - F(x[t-1])".');
  const { question, terms } = settingOf(questionFrom(claim, 1));
  const names = namesIn({ terms });
  for (const text of [question.start, question.measure]) if (text) parseNotation(text, names);
  if (bound !== undefined) parseNotation(bound, []);
}

/** Completes a claim on a sum of parts, and refuses one that cannot be read. */
export function resolveSumClaim(subject: ResolvedSubject, claim: StatedClaim): SumClaim {
  try {
    const hyper = sumSettingsFor(subject, claim.class, claim.hyper);
    const isOpen = isBuiltIn(subject) && needsParts(subject) && !(claim.metric ?? claim.measure ?? claim.start);
    const { start, measure } = isOpen ? usualMeasure(subject, claim.class) : claim;
    const resolved = { ...claim, ...(start && { start }), ...(measure && { measure }), id: claim.id ?? "claim", hyper };
    if (subject.method && variesWithStep(hyper))
      throw new Error("A learningRate that depends on t needs the create shape.");
    validate(resolved);
    return resolved;
  } catch (error) {
    if (messageOf(error).startsWith(subject.name)) throw error;
    throw new InputError(`${subject.name}, claim on ${claim.class}: ${messageOf(error)}`);
  }
}

/** The catalogue's theorems on sums that the subject owes, as a built-in or for being like one. */
export function sumTheoremClaims(subject: ResolvedSubject): SumClaim[] {
  return sumTheoremsOf(subject.algorithm).map(({ subjects: _, ...claim }) => ({
    ...claim,
    hyper: sumSettingsFor(subject, claim.class, claim.hyper),
  }));
}
