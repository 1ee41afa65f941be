import { isStronglyConvex, splitClass } from "../../contract/classes.js";
import { formatCount, formatSlope } from "../../math/format.js";
import { buildProblem } from "../../problems/build.js";
import { hardDimension } from "../../problems/hard-instances.js";
import { type GeneratedSpec, type ProblemSpec, plainSpec } from "../../problems/spec.js";
import { describeRunaway } from "../sampling/describe.js";
import { metricOf } from "../sampling/measure.js";
import { plotWorstErrors } from "../sampling/plots.js";
import { fitPowerLaw } from "../sampling/power-law.js";
import { sizesFor } from "../sampling/ranges.js";
import type { RateInput, RateResult } from "../sampling/rate-check.js";
import { EVIDENCE_LIMIT } from "../sampling/rounding.js";
import { realCode } from "../sampling/surrogate.js";
import { localSlopes, type Reading } from "../sampling/trend.js";
import { measuredRun } from "../sampling/trial.js";

// A line search solves the sweep's one-dimensional problems at once, which says nothing of its rate.

/** The chain has twice as many coordinates as there are steps, and a method may keep a matrix of them. */
const HORIZONS = [8, 16, 32, 64, 128];
/** The exponents that no method that moves in the span of its gradients can beat (Nesterov; Nemirovski). */
const FASTEST = { gap: -2, "gradient-squared": -4, "distance-squared": 0 };
/** These problems are not tuned, and the horizons are short, so a slope is trusted only to within this. */
const MARGIN = 0.25;
/** A long first step gives a steep transient, which runs in two dimensions are cheap enough to outlast. */
const LONG_HORIZONS = [128, 256, 512, 1024, 2048];
/** A slope that misses the claim by this much is followed to those horizons. */
const DOUBT = 0.1;
/** No valley is flatter than this. */
const FLATTEST = 1e14;

/** Whether the simple problems gave no slope, or one that is too good to be true. */
export function needsHarderProblems({ claim }: RateInput, { rate, verdict }: RateResult): boolean {
  const { base } = splitClass(claim.class);
  if (isStronglyConvex(claim.class) || base === "lipschitz-convex" || verdict === "skipped") return false;
  return !rate || rate.estimate < FASTEST[claim.metric ?? "gap"] - MARGIN;
}

function quadratic(input: RateInput, dimension: number, spread: number, lean: number): GeneratedSpec {
  const terms = [{ family: "quadratic" as const, strength: 1, spread, width: 1 }];
  const tilt = (lean * Math.log(spread)) / Math.log(1e6);
  return plainSpec(input.claim.class, "quadratic", { ...sizesFor(input.subject, 1), dimension, tilt, terms });
}

/** Nesterov's chain, a spectrum as wide, and valleys in which steepest descent zigzags for this long. */
function hardProblems(input: RateInput, steps: number): ProblemSpec[] {
  const dimension = hardDimension("chain", steps);
  const wide = quadratic(input, dimension, steps * steps, 0);
  const chain = { ...sizesFor(input.subject, 1), dimension, kind: "chain" as const, class: input.claim.class };
  const valleys = [1, 2, 4, 8, 16].flatMap((length) =>
    [2, 16].map((width) => quadratic(input, width, length * steps, 1)),
  );
  return [...(wide.regularizer ? [] : [chain]), wide, ...valleys];
}

/** The error at the end of one run. It is 0 if it was lost in rounding. */
interface Ending extends Reading {
  problem: string;
  /** The share of the first error that is left. */
  left: number;
  runaway?: string;
}

function endingOn({ subject, claim, positions }: RateInput, spec: ProblemSpec, steps: number): Ending {
  const problem = buildProblem(spec);
  const run = measuredRun(realCode(subject), claim, problem, { positions, steps });
  let error = 0;
  run.start((value) => {
    error = value;
    return Number.isNaN(value);
  });
  const ending = { t: steps, problem: problem.describe(), left: error / metricOf(problem, claim.metric)(problem.x0) };
  if (!Number.isFinite(error)) return { ...ending, value: Number.POSITIVE_INFINITY, runaway: describeRunaway(run) };
  if (run.allowance(error, steps) > EVIDENCE_LIMIT * error) return { ...ending, value: 0 };
  return { ...ending, value: splitClass(claim.class).base === "smooth" ? error / problem.gap(problem.x0) : error };
}

const worstOf = (endings: Ending[]): Ending => endings.reduce((a, b) => (b.value > a.value ? b : a));

/**
 * The worst valley in two dimensions at each horizon. It is about as flat as the method can just cross, so the valleys
 * are made flatter until one leaves half of the first error. There is none if the method crosses them all.
 */
function worstValleys(input: RateInput): (steps: number) => Ending | undefined {
  let from = 1;
  return (steps) => {
    const endings: Ending[] = [];
    const first = Math.max(steps, from);
    for (let spread = first; spread <= FLATTEST; spread *= 2) {
      const ending = endingOn(input, quadratic(input, 2, spread, 1), steps);
      endings.push(ending);
      if (ending.left < 1 / 2) continue;
      const worst = worstOf(endings);
      from = first * 2 ** endings.indexOf(worst);
      return worst;
    }
    return undefined;
  };
}

/** Fits the exponent of the worst error on problems that hold out against a line search. */
export function fitHardEnvelope(input: RateInput, claimed: number): RateResult {
  const worstAt = (steps: number): Ending =>
    worstOf(hardProblems(input, steps).map((spec) => endingOn(input, spec, steps)));
  const result = fitWorst(input, claimed, HORIZONS, worstAt);
  if (result.verdict !== "holds" || !result.rate) return result;
  // Gradient descent has half of the fastest exponent, and a valley holds it to that.
  const beatsDescent = claimed < FASTEST[input.claim.metric ?? "gap"] / 2 - DOUBT;
  if (!beatsDescent && result.rate.estimate <= claimed + DOUBT) return result;
  const long = fitWorst(input, claimed, LONG_HORIZONS, worstValleys(input));
  return long.verdict === "refuted" ? long : result;
}

function fitWorst(
  { claim }: RateInput,
  claimed: number,
  horizons: number[],
  worstAt: (steps: number) => Ending | undefined,
): RateResult {
  const readings: Ending[] = [];
  for (const steps of horizons) {
    const worst = worstAt(steps);
    if (worst?.runaway) return { verdict: "refuted", details: [`${worst.runaway} on the ${worst.problem}.`] };
    if (!worst?.value) {
      const details = [
        `Even on the hardest problems the error is lost in rounding within ${formatCount(steps, "step")}.`,
      ];
      return {
        verdict: "inconclusive",
        details: [...details, "No slope was measured, so claim a bound in its place."],
      };
    }
    readings.push(worst);
  }
  const values = readings.map(({ value }) => value);
  const { estimate, error, line } = fitPowerLaw(horizons, values, 3);
  const [, middle, late] = localSlopes(readings);
  const isSlow = Math.min(estimate - 2 * error, (middle + late) / 2) > claimed + MARGIN;
  return {
    verdict: isSlow ? "refuted" : "holds",
    details: [
      `On problems that hold out against a line search, the error falls as t^${formatSlope(estimate, 3)} over ${horizons[0]} to ${formatCount(horizons[4], "step")}.`,
      ...(isSlow
        ? [`That is slower than t^${claimed}.`, `Worst problem at that horizon: ${readings[4].problem}.`]
        : []),
    ],
    rate: { kind: "exponent", estimate, interval: [estimate - 2 * error, estimate + 2 * error], claimed },
    plots: [plotWorstErrors(claim, [{ label: "worst found", role: "measured", x: horizons, y: values }, line])],
  };
}
