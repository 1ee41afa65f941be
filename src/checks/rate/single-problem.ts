import { splitClass } from "../../contract/classes.js";
import { formatCount, formatNumber } from "../../math/format.js";
import { parseFormula } from "../../math/formula.js";
import { buildProblem } from "../../problems/build.js";
import type { Problem } from "../../problems/problem.js";
import { FAMILIES, type GeneratedSpec, plainSpec } from "../../problems/spec.js";
import { precisionOf } from "../../subjects/precision.js";
import { LONGEST_HORIZON } from "../sampling/budget.js";
import { describeRunaway } from "../sampling/describe.js";
import { sizesFor } from "../sampling/ranges.js";
import type { RateInput, RateResult } from "../sampling/rate-check.js";
import { EVIDENCE_LIMIT } from "../sampling/rounding.js";
import { realCode } from "../sampling/surrogate.js";
import { settledSlope } from "../sampling/trend.js";
import { measuredRun } from "../sampling/trial.js";

// One problem cannot establish a rate, but a run on it that never converges breaks any.

/** A method that compares values may stall below this share of its first error. */
const LEAST_STALL = { float64: 1e-12, float32: 1e-5 };
/** An error has come back if it is within this share of its earlier peak. A step of 1e-6/L gains more in a short run. */
const RECURRENCE = 1e-9;
/** A wandering error has peaks of all heights, so late ones of this share of the earlier are as high. */
const WANDERING = 0.5;
/** Steps that show a cycle, which a run this many times longer must then confirm. */
const SCREEN = { steps: 128, confirmation: 64 };
/** A settled slope on one problem must be this much slower than the claim to refute it. */
const SLOPE_MARGIN = 0.1;
/** The logarithm of a factor on one problem must miss the claimed one by this share to refute it. */
const FACTOR_MARGIN = 0.1;

interface History {
  /** The error after each step. It ends early if the method returns or the error is lost in rounding. */
  errors: number[];
  isWhole: boolean;
  runaway?: string;
  claimedFactor?: number;
}

function historyOf({ subject, claim, positions }: RateInput, problem: Problem, steps: number): History {
  const run = measuredRun(subject, claim, problem, { positions, steps });
  const floor = LEAST_STALL[precisionOf(subject) === "float64" ? "float64" : "float32"];
  const errors: number[] = [];
  const { ending } = run.start((value, t) => {
    while (errors.length <= t) errors.push(value);
    return !(value > floor * errors[0] && run.allowance(value, t) < EVIDENCE_LIMIT * value);
  });
  return {
    errors,
    isWhole: (ending === "horizon" || ending === "cut-off") && errors.length > steps / 2,
    runaway: errors.every(Number.isFinite) ? undefined : describeRunaway(run),
    claimedFactor: claim.factor === undefined ? undefined : parseFormula(claim.factor).evaluate(run.scope),
  };
}

/** The largest error between these shares of the run. */
function peak(errors: readonly number[], from: number, to: number): number {
  const part = errors.slice(Math.floor(from * errors.length), Math.ceil(to * errors.length));
  return part.reduce((most, error) => Math.max(most, error), 0);
}

/** Whether the error is as high late in the run as it was early: it has stalled, or cycles, or wanders. */
function recurs({ errors, isWhole }: History): boolean {
  if (!isWhole) return false;
  const [early, late] = [peak(errors, 1 / 8, 1 / 4), peak(errors, 3 / 4, 1)];
  const rises = errors.filter((error, t) => 4 * t > 3 * errors.length && error > 2 * errors[t - 1]).length;
  return late >= (rises > errors.length / 64 ? WANDERING : 1 - RECURRENCE) * early;
}

/** A refutation, if the run diverges or gets nowhere. */
function failureToConverge(input: RateInput, problem: Problem, steps: number): RateResult | undefined {
  const short = historyOf(input, problem, steps);
  if (!short.runaway && !recurs(short)) return undefined;
  const code = { ...input, subject: realCode(input.subject) };
  const longest = Math.max(steps, SCREEN.steps * SCREEN.confirmation);
  const long = historyOf(code, problem, longest);
  const where = `on ${problem.describe().startsWith("your") ? "" : "the "}${problem.describe()}`;
  if (long.runaway) return { verdict: "refuted", details: [`${long.runaway} ${where}.`] };
  if (!recurs(long)) return undefined;
  const [early, late] = [peak(long.errors, 1 / 8, 1 / 4), peak(long.errors, 3 / 4, 1)].map((error) =>
    formatNumber(error),
  );
  const seen = `the error reaches ${early} between steps ${longest / 8} and ${longest / 4}, and still ${late} after step ${(3 * longest) / 4}`;
  return { verdict: "refuted", details: [`It does not converge: ${seen}.`, `That is ${where}.`] };
}

/** Functions whose curvature changes sharply at each of many distances from the minimiser. */
function* bentProblems({ subject, claim }: RateInput): Generator<GeneratedSpec> {
  const families = FAMILIES[splitClass(claim.class).base];
  for (const family of (["huber", "logistic", "piecewise-quadratic"] as const).filter((f) => families.includes(f))) {
    for (const kappa of [100, 1000]) {
      for (const width of [0.3, 0.1, 0.03, 0.01, 0.001]) {
        const terms = [{ family, strength: 1, spread: 1, width }];
        yield plainSpec(claim.class, family, { ...sizesFor(subject, kappa), terms });
      }
    }
  }
}

/** Methods that are tuned to quadratics, or that estimate the curvature, may cycle where it changes. */
export function searchForCycle(input: RateInput): RateResult | undefined {
  for (const spec of bentProblems(input)) {
    const refutation = failureToConverge(input, buildProblem(spec), SCREEN.steps);
    if (refutation) return refutation;
  }
  return undefined;
}

/** Judges a rate on one of the subject's own problems. */
export function fitOnProblem(input: RateInput, problem: Problem): RateResult {
  const steps = input.steps ?? LONGEST_HORIZON;
  const failure = failureToConverge(input, problem, steps);
  if (failure) return failure;
  const { rate } = input.claim;
  const { errors, isWhole, claimedFactor } = historyOf(input, problem, steps);
  const refuted = (seen: string): RateResult => ({
    verdict: "refuted",
    details: [`Over ${formatCount(errors.length - 1, "step")} ${seen}, on ${problem.describe()}.`],
  });
  const readings = [16, 8, 4, 2].map((part) => ({ t: errors.length / part, value: peak(errors, 1 / part, 2 / part) }));
  // Code that reads the horizon promises nothing of the steps on the way, and on them it may well stand still.
  const slope = isWhole && !readsHorizon(input, problem, errors) ? settledSlope(readings) : undefined;
  if (slope !== undefined && slope < -SLOPE_MARGIN && (rate === "linear" || slope > (rate as number) + SLOPE_MARGIN))
    return refuted(`the error settles on t^${formatNumber(slope, 2)}, which is too slow`);
  const [early, late] = [1, 2].map((k) => Math.log(readings[k + 1].value / readings[k].value) / readings[k].t);
  const isSteady = errors.length > SCREEN.steps / 4 && Math.abs(late / early - 1) < FACTOR_MARGIN / 4;
  if (claimedFactor !== undefined && isSteady && late > (1 - FACTOR_MARGIN) * Math.log(claimedFactor)) {
    const [found, claimed] = [Math.exp(late), claimedFactor].map((factor) => formatNumber(factor, 5));
    return refuted(`the error is multiplied by ${found} at each step, against the claimed ${claimed}`);
  }
  return { verdict: "holds", details: [] };
}

function readsHorizon(input: RateInput, problem: Problem, errors: readonly number[]): boolean {
  return historyOf(input, problem, SCREEN.steps).errors.some((error, t) => error !== errors[t]);
}
