import { isStronglyConvex, splitClass } from "../../contract/classes.js";
import { formatCount, formatNumber } from "../../math/format.js";
import { buildProblem } from "../../problems/build.js";
import { hardDimension } from "../../problems/hard-instances.js";
import { type GeneratedSpec, type ProblemSpec, plainSpec } from "../../problems/spec.js";
import { describeRunaway } from "../sampling/describe.js";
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

/** Whether the simple problems gave no slope, or one that is too good to be true. */
export function needsHarderProblems({ claim }: RateInput, { rate, verdict }: RateResult): boolean {
  const { base } = splitClass(claim.class);
  if (isStronglyConvex(claim.class) || base === "lipschitz-convex" || verdict === "skipped") return false;
  return !rate || rate.estimate < FASTEST[claim.metric ?? "gap"] - MARGIN;
}

/** Nesterov's chain, a spectrum as wide, and valleys in which steepest descent zigzags for this long. */
function hardProblems({ subject, claim }: RateInput, steps: number): ProblemSpec[] {
  const sizes = sizesFor(subject, 1);
  const quadratic = (dimension: number, spread: number, lean: number): GeneratedSpec => {
    const terms = [{ family: "quadratic" as const, strength: 1, spread, width: 1 }];
    const tilt = (lean * Math.log(spread)) / Math.log(1e6);
    return plainSpec(claim.class, "quadratic", { ...sizes, dimension, tilt, terms });
  };
  const dimension = hardDimension("chain", steps);
  const valleys = [1, 2, 4, 8, 16].flatMap((length) => [2, 16].map((width) => quadratic(width, length * steps, 1)));
  const chain = valleys[0].regularizer ? [] : [{ ...sizes, dimension, kind: "chain" as const, class: claim.class }];
  return [...chain, quadratic(dimension, steps * steps, 0), ...valleys];
}

/** Fits the exponent of the worst error on problems that hold out against a line search. */
export function fitHardEnvelope(input: RateInput, claimed: number): RateResult {
  const { claim, positions } = input;
  const readings: (Reading & { problem: string })[] = [];
  for (const steps of HORIZONS) {
    let worst = { t: steps, value: 0, problem: "" };
    for (const problem of hardProblems(input, steps).map(buildProblem)) {
      const run = measuredRun(realCode(input.subject), claim, problem, { positions, steps });
      let error = 0;
      run.start((value) => {
        error = value;
        return Number.isNaN(value);
      });
      if (!Number.isFinite(error))
        return { verdict: "refuted", details: [`${describeRunaway(run)} on the ${problem.describe()}.`] };
      if (run.allowance(error, steps) > EVIDENCE_LIMIT * error) continue;
      const value = splitClass(claim.class).base === "smooth" ? error / problem.gap(problem.x0) : error;
      if (value > worst.value) worst = { t: steps, value, problem: problem.describe() };
    }
    if (worst.value === 0) {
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
  const { estimate, error, line } = fitPowerLaw(HORIZONS, values, 3);
  const [, middle, late] = localSlopes(readings);
  const isSlow = Math.min(estimate - 2 * error, (middle + late) / 2) > claimed + MARGIN;
  return {
    verdict: isSlow ? "refuted" : "holds",
    details: [
      `On problems of many dimensions the error falls as t^${formatNumber(estimate, 3)} over ${HORIZONS[0]} to ${formatCount(HORIZONS[4], "step")}.`,
      ...(isSlow
        ? [`That is slower than t^${claimed}.`, `Worst problem at that horizon: ${readings[4].problem}.`]
        : []),
    ],
    rate: { kind: "exponent", estimate, interval: [estimate - 2 * error, estimate + 2 * error], claimed },
    plots: [plotWorstErrors(claim, [{ label: "worst found", role: "measured", x: HORIZONS, y: values }, line])],
  };
}
