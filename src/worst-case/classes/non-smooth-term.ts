import { type Expression, formOf, type Program, type Solved, times, ZERO } from "../../math/program.js";
import type { Row } from "../../math/rows.js";
import { addScaled, dot, scale, type Vector } from "../../math/vector.js";
import type { Model } from "../model.js";
import { cholesky, solveFactored } from "../solver/dense.js";
import type { Pieces } from "../witness.js";

/**
 * Whether a point is an average of prox results, to within `tolerance`. At any other point h may be infinite.
 * Weights may sum to less than 1, because the rest can go to x* = 0.
 */
export function isInDomain({ calls }: Model, point: Row, tolerance: number): boolean {
  const allowed = (weight: number, k: number): boolean =>
    k > 0 && calls[k - 1].step ? weight >= -tolerance : Math.abs(weight) <= tolerance;
  return point.every(allowed) && point.reduce((sum, weight) => sum + weight, 0) <= 1 + tolerance;
}

/** The chord stays this far, relatively, under the samples, so that rounding does not move them. */
const CLEARANCE = 1e-8;

/** The linear function through independent points. As one more piece of h, it makes Jensen's inequality tight. */
function slopeThrough(points: Vector[], values: number[]): number[] {
  const n = points.length;
  const gram = Float64Array.from(points.flatMap((a) => points.map((b) => dot(a, b))));
  const slope = new Float64Array(points[0].length);
  if (!cholesky(gram, n)) return [...slope];
  for (const [i, weight] of solveFactored(gram, n, Float64Array.from(values)).entries()) {
    addScaled(slope, weight * (1 - CLEARANCE), points[i]);
  }
  return [...slope];
}

export interface NonSmoothTerm {
  /** An upper bound on h at x₀ or at a point of the domain (Jensen's inequality). */
  valueAt(point: Row): Expression["values"];
  witness(solved: Solved): Pieces;
}

/** A point in the domain of h, by the indices of its vectors and its value. */
export interface ProxPoint {
  name: string;
  x: number;
  /** What the prox took from its argument to give x, which is `step` times a subgradient. `ZERO` if x came from none. */
  move: number;
  step: number;
  /** The index of the value h(x), or −1 where nothing is known of that value. */
  h: number;
}

/**
 * The convex term h of f + h, or the indicator of a constraint. Moving ⟨∇f(x*), x⟩ from f to h changes nothing for
 * the methods that the probe accepts, and leaves h ≥ 0 = h(x*). Then x_j = prox(z_j, γ_j) says that
 * γ_j h_i ≥ γ_j h_j + ⟨z_j − x_j, x_i − x_j⟩ for every other point i.
 */
export function requireProximal(program: Program, points: readonly ProxPoint[]): void {
  const minimizer: ProxPoint = { name: "*", x: ZERO, move: ZERO, step: 0, h: -1 };
  program.requireOfPairs("h", [minimizer, ...points], (p, q) => {
    // A projection that follows no gradient step leaves h unbounded at its result, which then bounds nothing.
    if (q.move === ZERO || (q.step > 0 && p.h < 0 && p !== minimizer)) return undefined;
    const values: [number, number][] = q.step === 0 ? [] : [[q.step, q.h]];
    if (q.step > 0 && p !== minimizer) values.push([-q.step, p.h]);
    return { products: [[1, q.move, ZERO, p.x, q.x]], values };
  });
}

/** The non-smooth term at each result of a model's prox, and at x₀ if that is in its domain. A bare set has no values. */
export function nonSmoothTerm(
  program: Program,
  { calls }: Model,
  startsInDomain: boolean,
  hasValues = true,
): NonSmoothTerm {
  const results = calls.flatMap(({ at, step }, k) => {
    if (step === undefined) return [];
    const x = formOf([1], k + 1);
    program.near.set(k + 1, at);
    const move = program.vector(formOf(at), times(-1, x));
    return [{ name: `${k}`, coordinate: k + 1, x: program.vector(x), move, step, h: step ? program.newValue() : -1 }];
  });
  const start = startsInDomain
    ? [
        {
          name: "x0",
          coordinate: 0,
          x: program.vector(formOf([1])),
          move: ZERO,
          step: 0,
          h: hasValues ? program.newValue() : -1,
        },
      ]
    : [];
  const points = [...start, ...results];
  requireProximal(program, points);
  let averaged = false;
  return {
    valueAt(point) {
      averaged ||= point.some((weight) => weight !== 0 && weight !== 1);
      return points.flatMap(({ coordinate, h }) => (point[coordinate] ? [[point[coordinate], h]] : []));
    },
    witness(solved) {
      const seen = results.filter(({ step }) => step > 0);
      const slopes = seen.map(({ move, step }) => [...scale(solved.vector(move), 1 / step)]);
      const drops = seen.map(({ x, h }, i) => dot(slopes[i], solved.vector(x)) - solved.value(h));
      if (!averaged) return { slopes, drops };
      const valued = points.filter(({ h }) => h >= 0);
      const chord = slopeThrough(
        valued.map(({ x }) => solved.vector(x)),
        valued.map(({ h }) => solved.value(h)),
      );
      return { slopes: [...slopes, chord], drops: [...drops, 0] };
    },
  };
}
