import { OBJECTIVE } from "../../math/program.js";
import { addScaled, dot, freshVector, type Vector } from "../../math/vector.js";
import { cholesky, invertFactored, type Matrix, multiplyTransposed, solveFactored, symmetrize } from "./dense.js";
import type { Relaxation } from "./relaxation.js";
import type { VectorTable } from "./vector-table.js";

/** A point of one of the two cones, or a direction. */
export interface Side {
  /** The Gram matrix X, or its dual slack Z. */
  matrix: Matrix;
  /** The values v, or their dual slacks z. */
  values: Vector;
  /** The slacks s of the inequalities, or their multipliers y. */
  rows: Vector;
}

/** Primal: maximise v₀ with A(X) + Bv + s = b. Dual: minimise b·y with Z = A*(y) and z = Bᵀy − e₀. */
export interface Pair {
  primal: Side;
  dual: Side;
}

export function complementarity({ primal, dual }: Pair): number {
  return dot(primal.matrix, dual.matrix) + dot(primal.values, dual.values) + dot(primal.rows, dual.rows);
}

function plus(x: Vector, step: number, dx: Vector, out = freshVector(x.length)): Vector {
  for (let i = 0; i < x.length; i++) out[i] = x[i] + step * dx[i];
  return out;
}

export function moved(side: Side, step: number, direction: Side): Side {
  return {
    matrix: plus(side.matrix, step, direction.matrix),
    values: plus(side.values, step, direction.values),
    rows: plus(side.rows, step, direction.rows),
  };
}

/** −x·dz/z. */
function linearResponse(x: Vector, z: Vector, dz: Vector): Vector {
  const out = freshVector(x.length);
  for (let i = 0; i < x.length; i++) out[i] = (-x[i] * dz[i]) / z[i];
  return out;
}

function longestStep(x: Vector, dx: Vector, limit: number): number {
  let step = limit;
  for (let i = 0; i < x.length; i++) if (!(x[i] + step * dx[i] >= 0)) step = -x[i] / dx[i];
  return step;
}

/** Below this relative gap the Schur complement is ill conditioned, and each direction is refined once. */
const REFINED_GAP = 1e-2;

/** The Schur diagonal is scaled by 1 plus the first of these that lets it factor. */
const REGULARIZATIONS = [1e-14, 1e-12, 1e-10, 1e-7];

/** A direction for each side. */
export interface Step extends Pair {
  /** How far each side can go, which is also the fraction of its infeasibility that it then loses. */
  primalStep: number;
  dualStep: number;
}

/** Takes primal-dual steps in the HKM direction, with Mehrotra's corrector. */
export class InteriorPoint {
  private readonly n: number;
  private readonly underW: Matrix;
  private readonly W: Matrix;
  private readonly work: Matrix;
  private M: Matrix = new Float64Array(0);

  constructor(table: VectorTable) {
    this.n = table.dimension;
    this.underW = new Float64Array(table.count ** 2);
    this.W = new Float64Array(this.n ** 2);
    this.work = new Float64Array(this.n ** 2);
  }

  /**
   * The next step, or none if rounding has ended progress. `underX` holds the vectors' inner products.
   * Complementarity is not pushed below `floor`, so that the last steps are full ones, which leave both sides feasible.
   */
  step(relaxation: Relaxation, pair: Pair, underX: Matrix, floor: number): Step | undefined {
    if (!this.factor(relaxation, pair, underX)) return undefined;
    const { n, W } = this;
    const { primal, dual } = pair;
    const residual: Side = {
      matrix: freshVector(n * n),
      values: freshVector(dual.values.length),
      rows: freshVector(relaxation.size),
    };
    relaxation.adjoint(dual.rows, residual.matrix, residual.values);
    addScaled(residual.matrix, -1, dual.matrix);
    addScaled(residual.values, -1, dual.values)[OBJECTIVE] -= 1;

    // The direction that removes the dual residual and aims at zero complementarity, before it is made feasible.
    const base = { primal: this.response(pair, residual), dual: residual };
    for (const part of ["matrix", "values", "rows"] as const) addScaled(base.primal[part], -1, primal[part]);
    const predictor = this.restore(relaxation, pair, base);
    const reach = [this.reach(primal, predictor.primal, 1, 2), this.reach(dual, predictor.dual, 1, 2)];
    const total = complementarity(pair);
    const predicted = complementarity({
      primal: moved(primal, reach[0], predictor.primal),
      dual: moved(dual, reach[1], predictor.dual),
    });
    const shortest = Math.min(...reach);
    const centering = Math.min(1, Math.max(predicted / total, 0) ** Math.max(1, 3 * shortest ** 2));
    const target =
      Math.max(centering * total, Math.min(floor, total)) / (n + primal.values.length + primal.rows.length);

    const secondOrder = this.response({ primal: predictor.primal, dual }, predictor.dual);
    addScaled(secondOrder.matrix, target, W);
    for (const part of ["values", "rows"] as const) {
      for (let i = 0; i < dual[part].length; i++) secondOrder[part][i] += target / dual[part][i];
    }
    const aimed = { primal: moved(predictor.primal, 1, secondOrder), dual: predictor.dual };
    let direction = this.restore(relaxation, pair, aimed);
    if (total < REFINED_GAP * primal.values[OBJECTIVE]) direction = this.restore(relaxation, pair, direction);

    const fraction = 0.9 + 0.08 * shortest;
    const primalStep = Math.min(1, fraction * this.reach(primal, direction.primal, 1.001 / fraction, 4));
    const dualStep = Math.min(1, fraction * this.reach(dual, direction.dual, 1.001 / fraction, 4));
    if (!(Math.max(primalStep, dualStep) > 0)) return undefined;
    return { ...direction, primalStep, dualStep };
  }

  private factor(relaxation: Relaxation, { primal, dual }: Pair, underX: Matrix): boolean {
    const { n, work } = this;
    const m = relaxation.size;
    work.set(dual.matrix);
    if (!cholesky(work, n)) return false;
    relaxation.table.innerProducts(invertFactored(work, n, this.W), this.underW);
    if (this.M.length < m * m) this.M = new Float64Array(Math.ceil(1.3 * m * m));
    const { M } = this;
    const ratios = primal.values.map((value, i) => value / dual.values[i]);
    return REGULARIZATIONS.some((regularization) => {
      relaxation.schur(underX, this.underW, ratios, M);
      for (let i = 0; i < m; i++) M[i * m + i] = (M[i * m + i] + primal.rows[i] / dual.rows[i]) * (1 + regularization);
      return cholesky(M, m);
    });
  }

  /** The primal change −X·dZ·Z⁻¹ that keeps complementarity, to first order, under a dual change. */
  private response({ primal, dual }: Pair, change: Side): Side {
    const { n, work } = this;
    const matrix = freshVector(n * n);
    multiplyTransposed(multiplyTransposed(primal.matrix, change.matrix, n, work), this.W, n, matrix);
    for (let i = 0; i < matrix.length; i++) matrix[i] = -matrix[i];
    return {
      matrix: symmetrize(matrix, n),
      values: linearResponse(primal.values, dual.values, change.values),
      rows: linearResponse(primal.rows, dual.rows, change.rows),
    };
  }

  /** Changes a direction's multipliers so that a full step along it is primal feasible. Repeating it refines. */
  private restore(relaxation: Relaxation, pair: Pair, direction: Pair): Pair {
    const end = moved(pair.primal, 1, direction.primal);
    const excess = addScaled(addScaled(relaxation.apply(end.matrix, end.values), 1, end.rows), -1, relaxation.limits);
    const change: Side = { ...end, rows: solveFactored(this.M, relaxation.size, excess) };
    relaxation.adjoint(change.rows, change.matrix, change.values);
    return { primal: moved(direction.primal, 1, this.response(pair, change)), dual: moved(direction.dual, 1, change) };
  }

  /** A step of at most `limit` that stays in the cone, within a few bisections of the longest. */
  private reach(side: Side, direction: Side, limit: number, bisections: number): number {
    const { n, work } = this;
    let high = longestStep(side.rows, direction.rows, longestStep(side.values, direction.values, limit));
    const inside = (step: number): boolean => cholesky(plus(side.matrix, step, direction.matrix, work), n);
    let low = high;
    for (let shrink = 0.85; !inside(low); shrink *= shrink) {
      if (!(low > 1e-10)) return 0;
      high = low;
      low *= Math.max(shrink, 0.3);
    }
    for (let i = 0; i < bisections && low < high; i++) {
      const middle = (low + high) / 2;
      if (inside(middle)) low = middle;
      else high = middle;
    }
    return low;
  }
}
