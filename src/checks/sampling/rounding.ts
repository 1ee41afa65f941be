import type { Metric } from "../../contract/claim.js";
import { type Precision, UNIT_ROUNDOFF } from "../../contract/subject.js";
import { norm, squaredDistance } from "../../math/vector.js";
import type { Problem } from "../../problems/problem.js";

/** This covers the rounding of the bound's own formula and of our measurement, which are in float64. */
const RELATIVE_TOLERANCE = 1e-9;
/** Roundings of x, in effect, that one step commits: of the gradient, the state and the sum. */
const ROUNDINGS_PER_STEP = 2;
/**
 * Tuned momentum sits on a double root, where an error δ in the step size or the momentum moves x_t by δt²/6 of itself.
 * Working those two out takes up to about 48 roundings.
 */
const DETUNING = 8;
/** Roundings of f that hide a change in its value from a method that compares values. */
const ROUNDINGS_PER_VALUE = 16;

/** A step at which the allowance is a larger share of the bound than this is not evidence. */
export const EVIDENCE_LIMIT = 0.01;
/** Where the allowance swamps the bound, only a value this many times both is beyond doubt. */
const BEYOND_DOUBT = 1e4;

/** What a measure must exceed to break a bound. Past the limit of evidence, the allowance is trusted less the larger it is. */
export function breachLevel(bound: number, allowance: number): number {
  const size = Math.max(bound, 0);
  if (allowance <= EVIDENCE_LIMIT * bound) return bound + allowance;
  const distrust = (allowance / (EVIDENCE_LIMIT * size)) ** 2;
  const most = BEYOND_DOUBT * (size + allowance);
  return distrust < BEYOND_DOUBT ? Math.min(size + distrust * allowance, most) : most;
}

/** How far above `bound` rounding alone could put the measure at step t. */
export type Allowance = (bound: number, t: number, readsValues: boolean) => number;

/**
 * Each step misplaces x by a few roundings of its length. After t steps these add up to an error e, which momentum
 * amplifies by up to √κ. A measure c·ℓ^p at a distance ℓ from the minimiser can then read c·(ℓ + e)^p.
 */
export function roundingAllowance(problem: Problem, precision: Precision, metric: Metric = "gap"): Allowance {
  const { L, mu, lipschitz = 0 } = problem.constants;
  const { valueSize = 0, slope = 0 } = problem;
  const unit = UNIT_ROUNDOFF[precision];
  const radius = Math.sqrt(squaredDistance(problem.x0, problem.minimizer));
  const extent = norm(problem.minimizer) + radius;
  const curvature = L ?? lipschitz / radius;
  const flatAmplification = metric === "distance-squared" ? Number.POSITIVE_INFINITY : 1;
  const amplification = mu ? Math.sqrt(curvature / mu) : flatAmplification;
  const valueError = ROUNDINGS_PER_VALUE * valueSize;
  const blindness = Math.sqrt(
    (2 * unit * valueError) / (metric === "distance-squared" ? (mu ?? curvature) : curvature),
  );
  const measurement = metric === "gap" ? UNIT_ROUNDOFF.float64 * valueError : 0;
  const linear = metric === "gap" && L === undefined;
  const c = { gap: linear ? lipschitz : curvature / 2, "distance-squared": 1, "gradient-squared": curvature ** 2 }[
    metric
  ];
  const kink = metric === "gap" ? slope : 0;
  return (bound, t, readsValues) => {
    const size = Math.max(bound, 0);
    const length = linear ? size / c : Math.sqrt(size / c);
    const drift = ROUNDINGS_PER_STEP * unit * (t + 1) * (t < amplification ? t + 1 : amplification);
    const detuning = mu ? DETUNING * unit * (t + 1) ** 2 : 0;
    const e = drift * (extent + length) + detuning * length + (readsValues ? blindness : 0);
    return RELATIVE_TOLERANCE * size + c * e * (linear ? 1 : 2 * length + e) + kink * e + measurement;
  };
}
