import { type Precision, UNIT_ROUNDOFF } from "../../contract/subject.js";
import { addScaled, freshVector, norm, scale, squaredDistance, type Vector } from "../../math/vector.js";
import type { Problem } from "../../problems/problem.js";

/** The loosest usual tolerances: SciPy's on the gradient, and √ε on the step or on the gradient's share of its first size. */
const TOLERANCE = { gradient: 1e-5, step: 1.5e-8 };
/** A step of under this many roundings of x may be lost in them, so that standing still shows no stopping test. */
const LOST_STEP = 1e4;
/** A float32 step underflows near this size. */
const UNDERFLOW = 1e-30;

/** ∇f(x), or under a constraint or penalty the gradient mapping L(x − prox(x − ∇f(x)/L)). */
function residualAt(problem: Problem, x: Vector, L: number): Vector {
  const g = freshVector(x.length);
  problem.gradient(x, g);
  const moved = addScaled(x.slice(), -1 / L, g);
  const back = problem.project?.(moved) ?? problem.prox?.(moved, 1 / L);
  return back ? scale(addScaled(x.slice(), -1, back), L) : g;
}

/** The last index at which two vectors differ, or 0 if there is none. */
function lastDifference(a: Vector, b: Vector): number {
  let i = a.length - 1;
  while (i > 0 && a[i] === b[i]) i--;
  return i;
}

/**
 * Takes each iterate in turn, and counts those in a row at which a method seems to have met a stopping test of its own: it
 * stands exactly still, at a gradient within the usual tolerances. At a larger gradient it has stalled, and is judged for it.
 */
export function watchForStop(problem: Problem, precision: Precision): (x: Vector) => number {
  const { L } = problem.constants;
  if (L === undefined || "oracle" in problem) return () => 0;
  const previous = problem.x0.slice();
  let moving = 0;
  let repeats = 0;
  let isMet = false;
  return (x) => {
    // The coordinate that moved last time has usually moved again, which saves a look at the others.
    if (x[moving] === previous[moving]) moving = lastDifference(x, previous);
    if (x[moving] !== previous[moving]) {
      previous.set(x);
      repeats = 0;
    } else if (++repeats === 1) {
      const size = residualAt(problem, x, L).reduce((most, gi) => Math.max(most, Math.abs(gi)), 0);
      const radius = Math.sqrt(squaredDistance(problem.x0, problem.minimizer));
      isMet =
        size <= Math.max(TOLERANCE.gradient, TOLERANCE.step * L * Math.max(1, radius)) &&
        size > Math.max(UNDERFLOW, LOST_STEP * UNIT_ROUNDOFF[precision] * L * norm(x));
    }
    return isMet ? repeats : 0;
  };
}

/** A method may refuse a step or two and then go on, as a monotone one does. After this many, it has stopped. */
export const REPEATS_OF_A_STOP = 4;
