import { isStronglyConvex, splitClass } from "../../contract/classes.js";
import { formatCount, formatNumber } from "../../math/format.js";
import type { Problem } from "../../problems/problem.js";
import { FAMILIES, plainSpec } from "../../problems/spec.js";
import { precisionOf } from "../../subjects/precision.js";
import type { Sizes } from "../sampling/horizon-sweep.js";
import { metricOf } from "../sampling/measure.js";
import { AWKWARD_POSES, MAX_SHIFT } from "../sampling/ranges.js";
import type { RateResult } from "../sampling/rate-check.js";
import { type ExpectedRateInput, Experiment, hardSizes, withNoise } from "./experiment.js";
import { fitExpectedExponent, type Strictness } from "./exponent.js";

// A rate is measured at L = R = σ = 1, where a misplaced constant does no harm, so it is tried at other sizes too.

/** There it has only to show a gross fault, on this much less of the budget. */
const GROSS: Strictness = { margin: 0.2, tolerance: 0.12, lasting: 2 ** 17 };
const THRIFT = 4;
/** Steps after which two runs are compared, and how far apart their errors may then be in float32. */
const COMPARED = { steps: 16, share: 1e-3 };
/** Steps that take an unstable method past this many times its first error, which no transient at κ = 4 reaches. */
const RUNAWAY = { steps: 128, growth: 1e24 };
/** This κ is large enough to show a step that is wrong in κ, and small enough for its transient to end. */
const LARGER_KAPPA = 32;
const FAR_SHIFT = 30;

function plainRun(
  { subject, claim, positions, seed }: ExpectedRateInput,
  sizes: Sizes,
  noise: number,
  steps: number,
): { growth: number; problem: Problem } {
  const [family] = FAMILIES[splitClass(claim.class).base];
  const terms = [{ family, strength: 1, spread: 4, width: 1 }];
  const problem = plainSpec(claim.class, family, { ...sizes, terms });
  const trial = withNoise(claim.class, { problem, positions, steps }, noise, 3);
  const experiment = new Experiment(subject, claim, trial, seed);
  const growth = experiment.finish() / metricOf(experiment.problem, claim.metric)(experiment.problem.x0);
  if (!(growth < RUNAWAY.growth)) experiment.confirm();
  return { growth, problem: experiment.problem };
}

/** A step that lacks L, or a cap for little noise, diverges at some size. */
function divergence(input: ExpectedRateInput): RateResult | undefined {
  for (const noise of [1, 1e-3]) {
    for (const [scale, radius] of [
      [1, 1],
      [37, 0.3],
      [1e4, 1],
      [1, 1e4],
      [1e-4, 1],
      [1, 1e-4],
    ]) {
      const { growth, problem } = plainRun(
        input,
        { ...hardSizes(input.claim.class), scale, radius },
        noise,
        RUNAWAY.steps,
      );
      if (growth < RUNAWAY.growth) continue;
      const what = Number.isFinite(growth) ? `Its error grows ${formatNumber(growth, 1)} times` : "It is not finite";
      return {
        verdict: "refuted",
        details: [`${what} within ${formatCount(RUNAWAY.steps, "step")} on the ${problem.describe()}.`],
      };
    }
  }
  return undefined;
}

/** Sizes at which the code does not simply repeat its run at L = R = 1, rescaled and moved. */
function otherSizes(input: ExpectedRateInput): Sizes[] {
  const { subject, claim } = input;
  const usual = hardSizes(claim.class);
  const shift = Math.min(FAR_SHIFT, MAX_SHIFT[precisionOf(subject)]);
  const poses = [...AWKWARD_POSES.map(({ scale, radius }) => ({ ...usual, scale, radius })), { ...usual, shift }];
  const [expected, ...found] = [usual, ...poses].map((sizes) => plainRun(input, sizes, 1, COMPARED.steps).growth);
  const unlike = poses.filter((_, i) => !(Math.abs(found[i] / expected - 1) < COMPARED.share));
  const hasKappa = isStronglyConvex(claim.class) && !claim.class.includes("lipschitz");
  return hasKappa ? [...unlike, { ...usual, kappa: LARGER_KAPPA }] : unlike;
}

/** Fits an exponent at the usual sizes, and looks for a gross fault at others. */
export function fitAtAllSizes(input: ExpectedRateInput, claimed: number): RateResult {
  const result = fitExpectedExponent(input, claimed);
  if (result.verdict === "refuted") return result;
  const diverged = divergence(input);
  if (diverged) return diverged;
  const { claim, budget } = input;
  const brief = {
    ...input,
    claim: { ...claim, tight: false },
    budget: { steps: budget.steps / THRIFT, limit: budget.limit / THRIFT },
    steps: undefined,
  };
  for (const sizes of otherSizes(input)) {
    const other = fitExpectedExponent(brief, claimed, sizes, GROSS);
    if (other.verdict === "refuted") return other;
  }
  return result;
}
