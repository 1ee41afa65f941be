import { optionsOff } from "../algorithms/shared/options.js";
import { SUM_THEOREMS } from "../claims/index.js";
import type { SumTheorem } from "../claims/theorem.js";
import { type Claim, isPlain, type StatedClaim } from "../contract/claim.js";
import { CLASS_NAMES, type ClassName } from "../contract/classes.js";
import type { HyperSpec } from "../contract/hyper.js";
import { InputError, messageOf } from "../math/input-error.js";
import { parseNotation } from "../problems/parts/notation.js";
import { isMeaningful, questionFrom, withConstants } from "../problems/parts/question.js";
import { settingOf } from "../problems/parts/setting.js";
import { sumKey } from "../problems/parts/sum.js";
import type { ResolvedSubject, SumClaim } from "./resolved.js";
import { builtInOf, isBuiltIn, mergeSettings, ownSettings, settingsFor, theoremsOf } from "./settings.js";

export function sumTheoremsOf(algorithm: string | undefined): SumTheorem[] {
  return SUM_THEOREMS.filter(({ subjects }) => algorithm !== undefined && subjects.includes(algorithm));
}

/** Whether its algorithm is one that asks a problem for its parts, so that even a named class must be a sum for it. */
export function needsParts({ algorithm }: Pick<ResolvedSubject, "algorithm">): boolean {
  return sumTheoremsOf(algorithm).length > 0 && theoremsOf(algorithm).length === 0;
}

export function isPlainFor(subject: ResolvedSubject, claim: StatedClaim): claim is StatedClaim & Claim {
  return isPlain(claim) && !needsParts(subject);
}

/** The subject's hyperparameters on a sum of parts, under a claim's conditions. */
export function sumSettingsFor(subject: ResolvedSubject, name: string, conditions: HyperSpec = {}): HyperSpec {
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
  const first = sumTheoremsOf(subject.algorithm).find((theorem) => sumKey(theorem.class) === sumKey(name));
  const learningRate =
    "L" in constants ? "1 / L" : "G" in constants ? "R / (G sqrt(T))" : "beta" in constants ? "beta" : 1;
  return mergeSettings({
    fallback: subject.shape === "create" ? { learningRate } : {},
    off: isBuiltIn(subject) ? {} : optionsOff(subject.supports),
    algorithm: meaningful(builtInOf(subject)?.hyper),
    tuning: meaningful(first?.hyper ?? (named && settingsFor(subject, named as ClassName))),
    own: ownSettings(subject),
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
  const { question, parts, terms } = settingOf(questionFrom(claim, 1));
  const names = [...new Set([...parts, ...terms].map(({ name }) => name))];
  for (const text of [question.start, question.measure]) if (text) parseNotation(text, names);
  if (bound !== undefined) parseNotation(bound, []);
}

/** Completes a claim on a sum of parts, and refuses one that cannot be read. */
export function resolveSumClaim(subject: ResolvedSubject, claim: StatedClaim): SumClaim {
  try {
    const resolved = { ...claim, id: claim.id ?? "claim", hyper: sumSettingsFor(subject, claim.class, claim.hyper) };
    validate(resolved);
    return resolved;
  } catch (error) {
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
