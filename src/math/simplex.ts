import { backSubstitute } from "./regression.js";
import { addScaled, difference, dot, freshVector, norm, squaredDistance, type Vector } from "./vector.js";

interface Blend {
  /** Σ αᵢpᵢ. */
  point: Vector;
  /** Σ αᵢcᵢ. */
  cost: number;
}

/** A point is in the affine hull of others when this fraction of its offset, or less, lies outside it. */
const DEPENDENT = 1e-11;
/** A slope smaller than this fraction of its terms is rounding. */
const FLAT = 2 ** -50;

/**
 * How the weights of `support` should move: to the minimiser over their affine hull (`bounded`), or, if the points
 * are affinely dependent, along a direction that keeps Σ αᵢpᵢ and does not raise the cost.
 */
function descent(
  points: readonly Vector[],
  costs: ArrayLike<number>,
  support: number[],
  residual: Vector,
): { move: number[]; bounded: boolean } {
  const [base, ...others] = support;
  const Q: Vector[] = [];
  const R: number[][] = [];
  const balanced = (move: number[]): number[] => [
    -move.reduce((sum, m) => sum + m, 0),
    ...others.map((_, i) => move[i] ?? 0),
  ];
  for (const index of others) {
    const edge = difference(points[index], points[base]);
    const length = norm(edge);
    const column = Q.map(() => 0);
    for (let pass = 0; pass < 2; pass++) {
      for (let i = 0; i < Q.length; i++) {
        const along = dot(Q[i], edge);
        column[i] += along;
        addScaled(edge, -along, Q[i]);
      }
    }
    const rest = norm(edge);
    if (rest <= DEPENDENT * length) {
      const move = balanced([...backSubstitute(R, column).map((m) => -m), 1]);
      const rises = move.reduce((sum, m, i) => sum + m * costs[support[i]], 0) > 0;
      return { move: rises ? move.map((m) => -m) : move, bounded: false };
    }
    for (let k = 0; k < edge.length; k++) edge[k] /= rest;
    Q.push(edge);
    R.push([...column, rest]);
  }
  const pull: number[] = [];
  others.forEach((index, i) => {
    pull.push((costs[index] - costs[base] - pull.reduce((sum, t, j) => sum + R[i][j] * t, 0)) / R[i][i]);
  });
  const target = Q.map((q, i) => dot(q, residual) - pull[i]);
  return { move: balanced(backSubstitute(R, target)), bounded: true };
}

/** Minimises ‖x − Σ αᵢpᵢ‖²/2 + Σ αᵢcᵢ over the simplex, by Wolfe's active-set method from the best vertex. */
export function blend(points: readonly Vector[], costs: ArrayLike<number>, x: Vector): Blend {
  let support = [0];
  let least = Number.POSITIVE_INFINITY;
  for (let i = 0; i < points.length; i++) {
    const value = squaredDistance(x, points[i]) / 2 + costs[i];
    if (value < least) [least, support[0]] = [value, i];
  }
  let weights = [1];
  const current = (): Blend => {
    const point = freshVector(x.length);
    let cost = 0;
    for (let i = 0; i < support.length; i++) {
      addScaled(point, weights[i], points[support[i]]);
      cost += weights[i] * costs[support[i]];
    }
    return { point, cost };
  };
  // Each round lowers the objective, so only rounding could make the method cycle.
  for (let round = 0; round < 10 * points.length; round++) {
    const { point, cost } = current();
    let [entering, steepest] = [-1, 0];
    for (let i = 0; i < points.length; i++) {
      const p = points[i];
      let slope = costs[i] - cost;
      let size = Math.abs(costs[i]) + Math.abs(cost);
      for (let k = 0; k < p.length; k++) {
        slope -= (x[k] - point[k]) * (p[k] - point[k]);
        size += (Math.abs(x[k]) + Math.abs(point[k])) * Math.abs(p[k] - point[k]);
      }
      if (slope < steepest && slope < -FLAT * size && !support.includes(i)) [entering, steepest] = [i, slope];
    }
    if (entering < 0) return { point, cost };
    support.push(entering);
    weights.push(0);
    for (let blocked = true; blocked && support.length > 1; ) {
      const { move, bounded } = descent(points, costs, support, difference(x, current().point));
      let [step, leaving] = [bounded ? 1 : Number.POSITIVE_INFINITY, -1];
      for (let i = 0; i < move.length; i++)
        if (weights[i] < -step * move[i]) [step, leaving] = [-weights[i] / move[i], i];
      weights = weights.map((weight, i) => weight + step * move[i]).filter((_, i) => i !== leaving);
      support = support.filter((_, i) => i !== leaving);
      blocked = leaving >= 0;
    }
    if (!support.includes(entering)) break;
  }
  return current();
}
