import { rayFrom } from "../../compare/solvers/follow.js";
import { type History, record, setupOf } from "../../compare/solvers/history.js";
import { squaredDistance, type Vector } from "../../math/vector.js";
import type { Scenario } from "../../scenarios/solver.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { fitOrder, MOST_ACCELERATION, type OrderFit } from "./convergence-order.js";

/** Errors are shares of the problem's width. The fit starts at the last error above this. */
const ASYMPTOTIC = 0.2;
/** The fit ends at the first error below this. */
const DEEPEST = 1e-12;
/** A run that a stopping rule ends above this error has not had time to accelerate. */
const SHALLOW = 1e-9;
/** A run of more iterations than this has had that time, however it ends. BFGS needs half as many. */
const SLOW = 50;
/** A step that gains more than this has landed: guards of 1e-8 are common, and hide what it would have gained. */
const LARGEST_GAIN = 1e7;
/** A run whose steps gain more than this is followed further, for as long as they do. */
const FAST_GAIN = 300;
/** A fast run is followed down to this error at most. */
const DEEPEST_IF_FAST = 1e-30;
/** Two gains within this ratio are one factor. Halving a damping term at each step is the slowest usual speed-up. */
const SAME_GAIN = 1.3;
const LIMITS = { calls: 6000, steps: 100 };
const LANDED: OrderFit = { order: 3, acceleration: MOST_ACCELERATION };

export interface Measured {
  scenario: Scenario;
  /** Distances from the minimiser, as shares of the width. */
  errors: number[];
  isNear: boolean;
  /** The fit is absent if the run stops too soon to tell. */
  fit?: OrderFit;
  /** The factor on which its last steps settle, if it is so small that the fit would take it for a higher order. */
  factor?: number;
  error?: string;
}

/** A `solve` is taken to move to where it asks for a Hessian, or else to the lowest point of each line it searches. */
function iteratesOf({ visits, roundoff }: History, scenario: Scenario): Vector[] {
  const { value } = setupOf(scenario).objective;
  const path: Vector[] = [Float64Array.from(scenario.x0)];
  const of = (...kinds: string[]) => visits.filter(({ kind }) => kinds.includes(kind));
  if (of("yield").length > 0 || of("hessian").length > 1) {
    const repeats = (x: Vector): boolean => squaredDistance(x, path[path.length - 1]) === 0;
    if (of("yield").length > 0) path.push(...of("yield").map(({ x }) => x));
    else for (const { x } of of("hessian", "return")) if (!repeats(x)) path.push(x);
    // A method that has stopped repeats its last point.
    return path.slice(0, path.findLastIndex((x) => !repeats(x)) + 2);
  }
  const asked = of("gradient").length > 0 ? of("gradient", "return") : visits;
  for (let i = 0; i < asked.length; ) {
    const base = path[path.length - 1];
    const ray = squaredDistance(asked[i].x, base) > 0 ? rayFrom(base, asked, i, roundoff) : [asked[i]];
    const lowest = ray.reduce((a, b) => (value(b.x) < value(a.x) ? b : a)).x;
    if (value(lowest) < value(base)) path.push(lowest);
    i += ray.length;
  }
  return path;
}

/** A slight ridge or damping in Newton's step looks quadratic until the error is as small as that, and then linear. */
function steadyFactor(errors: number[], largestGain: number): number | undefined {
  const [a, b, c] = errors.slice(-3);
  const gains = [a / b, b / c];
  const [least, most] = [Math.min(...gains), Math.max(...gains)];
  return least > FAST_GAIN && most < largestGain && most < SAME_GAIN * least ? c / b : undefined;
}

/** Runs the subject, and fits how its error falls. That shows fully only when the minimiser is the origin. */
export function measure(subject: ResolvedSubject, scenario: Scenario): Measured {
  const errorAt = (x: Vector): number => Math.sqrt(squaredDistance(x, scenario.minimizer)) / scenario.width;
  let previous = Infinity;
  const until = (x: Vector): boolean => {
    const error = errorAt(x);
    const isFast = error * FAST_GAIN < previous;
    previous = error;
    return !(error > (isFast ? DEEPEST_IF_FAST : DEEPEST));
  };
  const history = record(subject, setupOf(scenario), { ...LIMITS, until });
  const errors = iteratesOf(history, scenario).map(errorAt);
  const largestGain = Math.min(LARGEST_GAIN, 1e-2 / history.roundoff);
  const factor = steadyFactor(errors, largestGain);
  const last = errors.findIndex((e) => !(e > DEEPEST));
  if (last >= 0) errors.length = last + 1;
  const final = errors[errors.length - 1];
  const run = { scenario, errors, factor, isNear: final < ASYMPTOTIC };
  if (!run.isNear) return { ...run, fit: { order: 1, acceleration: -MOST_ACCELERATION }, error: history.error };
  const first = errors.findLastIndex((e) => e > ASYMPTOTIC);
  const tail = errors.slice(Math.max(0, first));
  const hasLanded = final * largestGain < tail[tail.length - 2];
  // On a quadratic, landing is finite termination. Elsewhere it may be luck, so the steps before it give the order.
  if (hasLanded && (tail.length <= 4 || scenario.profile === "quadratic")) return { ...run, fit: LANDED };
  if (hasLanded) return { ...run, fit: { ...LANDED, order: fitOrder(tail.slice(0, -1)).order } };
  if (tail.length < 3) return run;
  const fit = fitOrder(tail);
  if (final <= SHALLOW) return { ...run, fit };
  return errors.length > SLOW ? { ...run, fit: { ...fit, acceleration: Math.min(0, fit.acceleration) } } : run;
}
