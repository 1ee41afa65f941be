import { splitClass } from "../../contract/classes.js";
import type { Scope } from "../../math/formula.js";
import { regress } from "../../math/regression.js";
import { buildProblem } from "../../problems/build.js";
import type { Problem } from "../../problems/problem.js";
import { type GeneratedSpec, plainSpec } from "../../problems/spec.js";
import { precisionOf } from "../../subjects/precision.js";
import { LONGEST_HORIZON } from "../sampling/budget.js";
import { AWKWARD_POSES, sizesFor } from "../sampling/ranges.js";
import type { RateInput } from "../sampling/rate-check.js";
import { EVIDENCE_LIMIT } from "../sampling/rounding.js";
import { measuredRun, type Surrogate } from "../sampling/trial.js";

/** With the minimiser at 0, the error can fall this far without underflow. */
const DEEPEST = { float64: 1e-100, float32: 1e-50, bfloat16: 1e-50 };
/** A method that keeps terms the size of x₀, or compares values, may stall below this share of its first error. */
const SURE_DEPTH = { float64: 1e-22, float32: 1e-9, bfloat16: 1e-2 };
/** From [T/4, T/2] to [T/2, T] the fall in ln(error) doubles under a linear rate, and stays level under a power. */
const LEAST_DOUBLING = 1.6;
/** A run has stalled when it falls by under this share of the slowest plain quadratic's fall, or of 1e-5 a step. */
const STALL = { share: 0.1, fall: 1e-5 };
/** Over fewer steps than this many √κ, the factor of tuned momentum is fitted more than 1% too slow. */
const STEPS_PER_ROOT_KAPPA = 30;
/** Fits whose logarithms differ by under this share are the same: it is a tenth of what a claimed factor is allowed. */
const SAME_FACTOR = 0.002;
/** Fewer steps than this to reach the depth is finite termination, or as good as. */
export const FEWEST_STEPS = 12;

export interface Decay {
  spec: GeneratedSpec;
  steps: number;
  problem: Problem;
  scope: Scope;
  errors: number[];
  /**
   * The logarithm of the factor. It is −Infinity if the run ends too fast to fit, and +Infinity if the run is not
   * finite.
   */
  logFactor: number;
  error: number;
  geometric: boolean;
  infeasible: boolean;
  /** The error fell so far that the early steps no longer bend the fit. */
  complete: boolean;
  /** The mean fall in ln(error) at a step of the run's second half. */
  lateFall: number;
  fitted?: (t: number) => number;
}

/** Under exp(−t^p) the falls' differences grow 2^p times at each doubling. This is p = 0.9, and how closely two must agree. */
const STRETCHED = { growth: 1.87, agreement: 0.005 };

/** Whether the error falls as exp(−t^p) for some p < 1, as it does under a step that decays. */
function isStretched(errors: readonly number[]): boolean {
  const unit = Math.floor((errors.length - 1) / 16);
  const falls = [1, 2, 4, 8].map((k) => Math.log(errors[k * unit] / errors[2 * k * unit]));
  // Differences are taken so that a power of t in front drops out.
  const [early, late] = [0, 1].map((i) => (falls[i + 2] - falls[i + 1]) / (falls[i + 1] - falls[i]));
  return (
    unit >= FEWEST_STEPS && early > 1 && late < STRETCHED.growth && Math.abs(late / early - 1) < STRETCHED.agreement
  );
}

/** Fits ln e_t = a + t·ln r + c·ln t. Tuned momentum has a power of t in front, which would bias r by 3%. */
function fitDecay({ subject, claim, positions }: RateInput, spec: GeneratedSpec, steps: number): Decay {
  const precision = precisionOf(subject);
  const problem = buildProblem(spec);
  const run = measuredRun(subject, claim, problem, { positions, steps });
  const measured: number[] = [];
  let lost = false;
  const end = run.start((value, t) => {
    while (measured.length <= t) measured.push(value);
    lost = spec.shift > 0 && run.allowance(value, t) > EVIDENCE_LIMIT * value;
    return lost || !(value > DEEPEST[precision] * measured[0] && value < Number.POSITIVE_INFINITY);
  });
  const decay = {
    spec,
    steps,
    problem,
    scope: run.scope,
    errors: measured,
    error: 0,
    geometric: true,
    infeasible: run.infeasible,
    complete: true,
    lateFall: Number.POSITIVE_INFINITY,
  };
  if (!measured.every(Number.isFinite)) return { ...decay, logFactor: Number.POSITIVE_INFINITY };
  // The error may oscillate, so the fit is to the largest error from each step on.
  const errors = [...measured];
  for (let t = errors.length - 2; t >= 0; t--) errors[t] = Math.max(errors[t], errors[t + 1]);
  const unsure = errors.findIndex((error) => error <= SURE_DEPTH[precision] * measured[0]);
  const stalled = unsure >= 0 && !(errors[errors.length - 1] < errors[Math.floor(0.9 * errors.length) - 1] / 2);
  if (stalled || (unsure >= 0 && end.ending === "returned")) errors.length = unsure;
  if (errors.at(-1) === 0) errors.pop();
  const last = errors.length - 1;
  if (last < FEWEST_STEPS || lost) return { ...decay, logFactor: Number.NEGATIVE_INFINITY };
  const window = errors.map((_, t) => t).slice(Math.ceil(last / 5));
  const { coefficients, standardErrors } = regress(
    [window.map(() => 1), window, window.map(Math.log)],
    window.map((t) => Math.log(errors[t])),
  );
  const [a, logFactor, c] = coefficients;
  const quarter = Math.floor(last / 4);
  const [early, late] = [quarter, 2 * quarter].map((from) => Math.log(errors[from] / errors[2 * from]));
  return {
    ...decay,
    errors: measured.slice(0, last + 1),
    logFactor,
    error: standardErrors[1],
    geometric: logFactor < 0 && !isStretched(errors) && (unsure >= 0 || (late > LEAST_DOUBLING * early && late > 1e-9)),
    complete: errors[last] <= DEEPEST[precision] ** 0.8 * measured[0],
    lateFall: late / (2 * quarter),
    fitted: (t) => Math.exp(a + logFactor * t) * t ** c,
  };
}

/** A decay is followed far below the allowance for rounding, so a surrogate must also give the code's own fit. */
function confirmDecay(input: RateInput, surrogate: Surrogate, { spec, steps }: Decay): void {
  const [real, modelled] = [surrogate.real, input.subject].map((subject) =>
    fitDecay({ ...input, subject }, spec, steps),
  );
  const close =
    real.logFactor === modelled.logFactor || Math.abs(real.logFactor / modelled.logFactor - 1) <= SAME_FACTOR;
  surrogate.require(close && real.geometric === modelled.geometric);
}

/**
 * The slowest decay on the hard problems. Quadratics at the two ends of the spectrum show a factor at once. Problems
 * that mix curvatures look like a power law until their slowest direction takes over, so until then they can show only
 * that a method stalls or diverges.
 */
export function slowestDecay(input: RateInput, kappa: number, runs: number, awkward = false): Decay {
  const { subject, claim, budget } = input;
  const sizes = sizesFor(subject, kappa);
  const quadratic = (strength: number, changes: Partial<GeneratedSpec> = {}): GeneratedSpec =>
    plainSpec(claim.class, "quadratic", {
      ...sizes,
      terms: [{ family: "quadratic", strength, spread: kappa, width: 1 }],
      ...changes,
    });
  const zigzag = quadratic(1, { dimension: 2, tilt: Math.min(1, Math.log(kappa) / Math.log(1e6)) });
  const curved =
    splitClass(claim.class).base === "quadratic" ? [] : [plainSpec(claim.class, "piecewise-quadratic", sizes)];
  const posed = awkward ? AWKWARD_POSES.map((pose) => quadratic(1, sizesFor(subject, kappa, pose))) : [];
  const others = [zigzag, quadratic(1, { dimension: 12 }), ...curved, ...posed];
  const affordable = Math.max(64, Math.min(LONGEST_HORIZON, Math.floor(budget / (runs * (others.length + 2)))));
  const steps = Math.max(input.steps ?? affordable, 4 * FEWEST_STEPS);

  const ends = [quadratic(1), quadratic(0)].map((spec) =>
    fitDecay(input, spec, Math.max(steps, Math.ceil(STEPS_PER_ROOT_KAPPA * Math.sqrt(kappa)))),
  );
  const slowestFall = Math.min(...ends.map(({ lateFall }) => lateFall));
  const mixed = others.flatMap((spec): Decay | [] => {
    const decay = fitDecay(input, spec, steps);
    if (decay.lateFall < STALL.share * Math.min(slowestFall, STALL.fall)) return { ...decay, geometric: false };
    if (spec.shift > 0) return decay.logFactor === Number.POSITIVE_INFINITY ? decay : [];
    if (decay.complete) return decay;
    // A line search ends at once in one dimension, so then this is all that there is to go on.
    return Number.isFinite(slowestFall)
      ? []
      : { ...decay, geometric: true, logFactor: -decay.lateFall, fitted: undefined };
  });
  const slowness = ({ geometric, logFactor }: Decay): number => (geometric ? logFactor : Math.max(logFactor, 0));
  // Of two that are equally slow, the simpler is kept.
  const slowest = [...ends, ...mixed].reduce((kept, decay) =>
    slowness(decay) > 0.9999 * slowness(kept) ? decay : kept,
  );
  if (subject.surrogate) confirmDecay(input, subject.surrogate, slowest);
  return slowest;
}
