import { type Claim, speaksOfHorizonOnly } from "../contract/claim.js";
import { formulaScope, isStronglyConvex } from "../contract/classes.js";
import type { Compiled } from "../math/arithmetic.js";
import { parseFormula } from "../math/formula.js";
import { createRandom, logUniform } from "../math/random.js";
import { isLipschitz, type Question, type Start, UNIT, type Units, type WorstCaseClass } from "./question.js";
import { type Settings, settingsOf } from "./run.js";

export type ProvableClaim = Claim & { class: WorstCaseClass };
export type BoundedClaim = ProvableClaim & { bound: string };

/** The claim's measure after so many steps, from a start within R. */
export function questionOfClaim(claim: ProvableClaim, steps: number, mu: number): Question {
  const { metric, iterate, window, count } = claim;
  return { class: claim.class, steps, mu, start: { distance: 1, gap: 0 }, metric, iterate, window, count };
}

/** The first step that a proof of the claim must cover. Sampling alone judges step 0. */
export function firstProvedStep({ from = 1 }: Claim): number {
  return Math.max(1, from);
}

export function isOneStep({ bound }: Claim): boolean {
  return bound !== undefined && parseFormula(bound).symbols.has("previous");
}

/** Whether a formula uses the step t or the horizon T. */
export function readsStep(formula: string): boolean {
  const { symbols } = parseFormula(formula);
  return symbols.has("t") || symbols.has("T");
}

/** The logarithm of a formula, as a function of t, T, gap0 and previous. */
function compiled(text: string, settings: Settings, question: Question, units: Units): Compiled {
  const { known, hyper } = settingsOf(settings, question, units);
  return parseFormula(text).compileLog2({ ...hyper, ...formulaScope({ ...known, horizon: undefined }) }, [
    "t",
    "T",
    "gap0",
    "previous",
  ]);
}

/** The claim's formula at the question's last step. */
export function evaluateClaim(
  claim: BoundedClaim,
  settings: Settings,
  question: Question,
  units: Units,
  gap0: number,
): number {
  return 2 ** compiled(claim.bound, settings, question, units)([question.steps, question.steps, gap0, Number.NaN]);
}

/** Formulas are compared at this many sizes of L, G and R, each from 1e-12 to 1e12. */
const RESCALINGS = 24;
/**
 * This tolerance is far above the rounding of a formula's logarithm, and far below the slack that a certificate allows.
 */
const SAME_LOGARITHM = 1e-9;
/** Each size is compared at every step of a short run, and at this many of a long one. */
const COMPARED_STEPS = 32;

/** Whether the formula, in each of many units, is what `expected` gives at L = G = R = 1 for gap0 and previous. */
function rescales(
  text: string,
  settings: Settings,
  question: Question,
  steps: readonly (readonly [t: number, T: number])[],
  expected: (index: number, gap0: number, previous: number) => number,
  hasUnit = true,
): boolean {
  const random = createRandom(question.steps);
  const stride = Math.ceil(steps.length / COMPARED_STEPS);
  for (let i = 0; i < RESCALINGS; i++) {
    const [length, curvature] = [0, 1].map(() => logUniform(random, 1e-12, 1e12));
    const [gap0, previous] = [0, 1].map(() => logUniform(random, 1e-6, 100));
    const power = { gap: 1, "distance-squared": 0, "gradient-squared": 2 }[question.metric ?? "gap"];
    const unit = curvature ** power * length ** 2;
    const logAt = compiled(text, settings, question, { length, curvature });
    for (let k = i % stride; k < steps.length; k += stride) {
      const found =
        logAt([...steps[k], gap0 * curvature * length ** 2, previous * unit]) - (hasUnit ? Math.log2(unit) : 0);
      const wanted = expected(k, gap0, previous);
      if (found !== wanted && !(Math.abs(found - wanted) <= SAME_LOGARITHM)) return false;
    }
  }
  return true;
}

/** A claim at L = G = R = 1: a question, and the base-2 logarithm of what is allowed at each step from 0. */
export interface NormalClaim {
  question: Question;
  /**
   * An entry is infinite where the claim says nothing. For a claim on one step, it is the logarithm of the factor on
   * `previous`.
   */
  logBounds: number[];
}

export const OFF_CLAIM = "it is not about its claim";

export const DOES_NOT_RESCALE =
  "the formula is not a·R² + b·gap0, or a multiple of previous, in units that rescale with L, G and R";

/**
 * A claim over a run of `steps` steps, from step `first` on. That stands for every L, G and R only if the formula is
 * a·R² + b·gap0 or c·previous in the problem's own units; if not, there is none. A formula in T alone is taken at T = t.
 * Where a/b varies with the step, the bound is lowered to one in which it does not.
 */
export function normalizeClaim(
  claim: BoundedClaim,
  settings: Settings,
  steps: number,
  mu: number,
  first = steps,
): NormalClaim | undefined {
  const question = questionOfClaim(claim, steps, mu);
  const logAt = compiled(claim.bound, settings, question, UNIT);
  const horizonOnly = speaksOfHorizonOnly(claim.bound);
  const asked = Array.from(
    { length: steps - first + 1 },
    (_, k) => [first + k, horizonOnly ? first + k : steps] as const,
  );
  const totals = asked.map((step) => logAt([...step, 1, 1]));
  if (!totals.every((total) => total > Number.NEGATIVE_INFINITY)) return undefined;
  const logBounds = (logs: number[]): number[] => [...new Array<number>(first).fill(Number.POSITIVE_INFINITY), ...logs];
  if (isOneStep(claim)) {
    const isMultiple = rescales(
      claim.bound,
      settings,
      question,
      asked,
      (k, _, previous) => totals[k] + Math.log2(previous),
    );
    // A claim on one step holds from any start. Bounding the first gap, and not the distance, lets the proof leave out
    // the minimiser's place when nothing else needs it.
    const start = isLipschitz(claim) ? question.start : { distance: 0, gap: 1 };
    return isMultiple ? { question: { ...question, start }, logBounds: logBounds(totals) } : undefined;
  }
  const starts = asked.map((step, k): Start => {
    const distance = Number.isFinite(totals[k])
      ? 2 ** (logAt([...step, 0, 1]) - totals[k])
      : Number(claim.class !== "smooth");
    return { distance, gap: 1 - distance };
  });
  // With no R to bound the distance, a term without gap0 is a bare constant. Lipschitz gaps do not go as squares.
  const isAllowed = ({ distance, gap }: Start): boolean =>
    gap >= 0 && !(claim.class === "smooth" && distance > 0) && !(isLipschitz(claim) && gap > 0);
  const isSum = (k: number, gap0: number): number => totals[k] + Math.log2(starts[k].distance + starts[k].gap * gap0);
  if (!starts.every(isAllowed) || !rescales(claim.bound, settings, question, asked, isSum)) return undefined;
  const start = starts[starts.length - 1];
  const shareOf = (own: Start): number =>
    Math.min(
      ...(["distance", "gap"] as const).map((key) =>
        start[key] > 0 ? own[key] / start[key] : Number.POSITIVE_INFINITY,
      ),
    );
  const lowered = totals.map((total, k) => (Number.isFinite(total) ? total + Math.log2(shareOf(starts[k])) : total));
  return lowered.includes(Number.NEGATIVE_INFINITY)
    ? undefined
    : { question: { ...question, start }, logBounds: logBounds(lowered) };
}

/** The claimed factor of a linear rate, if it is the same in all units and at all horizons. */
export function normalizeFactor(factor: string, settings: Settings, question: Question): number | undefined {
  if (readsStep(factor)) return undefined;
  const logFactor = compiled(factor, settings, question, UNIT)([1, 1, 1, 1]);
  return rescales(factor, settings, question, [[1, 1]], () => logFactor, false) ? 2 ** logFactor : undefined;
}

/** The exponents below which no first-order method's worst case can stay (Nemirovski and Yudin 1983; Nemirovski 1992). */
function fastestExponent({ class: name, metric = "gap" }: Question): number {
  if (name === "lipschitz-strongly-convex") return -1;
  if (isStronglyConvex(name)) return Number.NEGATIVE_INFINITY;
  if (metric === "distance-squared") return 0;
  if (name === "lipschitz-convex") return -0.5;
  if (name === "smooth") return -1;
  return metric === "gap" ? -2 : -4;
}

/** Each of those lower bounds is more than this multiple of its power of t, even at six gradients a step. */
const LEAST_CONSTANT = 1e-6;
/**
 * The step at which a bound is compared with the lower bounds. Nesterov's sequence θ is worked out term by term, so a
 * formula that uses it is compared at an earlier step.
 */
const FAR_STEP = { usual: 2 ** 40, withTheta: 2 ** 16 };

/** Whether the bound, far beyond any proof, is below what any method can reach on the class. */
export function outrunsLowerBound(claim: BoundedClaim, settings: Settings, question: Question): boolean {
  if (isOneStep(claim)) return false;
  const t = /theta|θ/.test(JSON.stringify([claim.bound, settings.hyper])) ? FAR_STEP.withTheta : FAR_STEP.usual;
  const logBound = compiled(claim.bound, settings, { ...question, steps: t }, UNIT)([t, t, 1, Number.NaN]);
  return logBound < Math.log2(LEAST_CONSTANT) + fastestExponent(question) * Math.log2(t);
}
