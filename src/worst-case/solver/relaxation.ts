import { type Inequality, ZERO } from "../../math/program.js";
import { freshVector, type Vector } from "../../math/vector.js";
import { type Matrix, symmetrize } from "./dense.js";
import { RowSum } from "./row-sum.js";
import type { VectorTable } from "./vector-table.js";

export function limitOf({ limit }: Inequality): number {
  let sum = 0;
  for (const term of limit) sum += term;
  return sum;
}

/** Some of a program's inequalities, as the linear map (X, v) ↦ A(X) + Bv of the Gram matrix and the values. */
export class Relaxation {
  readonly size: number;
  readonly limits: Vector;
  readonly table: VectorTable;
  /** For each product: its inequality, its weight, and its four vectors. */
  private readonly owner: Int32Array;
  private readonly weight: Vector;
  private readonly corners: Int32Array;
  /** For each value: the inequalities in which it occurs, in order, and its weight in each. */
  private readonly columns: { rows: number[]; weights: number[] }[];
  /** The vectors that occur on the left of a product. */
  private readonly lefts: number[];
  private readonly images: Float64Array;
  private readonly sum: RowSum;

  constructor(table: VectorTable, inequalities: readonly Inequality[], valueCount: number) {
    this.table = table;
    this.size = inequalities.length;
    this.limits = Float64Array.from(inequalities.map(limitOf));
    const count = inequalities.reduce((sum, { products }) => sum + products.length, 0);
    this.owner = new Int32Array(count);
    this.weight = new Float64Array(count);
    this.corners = new Int32Array(4 * count);
    this.columns = Array.from({ length: valueCount }, () => ({ rows: [], weights: [] }));
    const lefts = new Set<number>();
    let p = 0;
    inequalities.forEach(({ products, values }, row) => {
      for (const product of products) {
        this.owner[p] = row;
        this.weight[p] = product[0];
        for (let k = 0; k < 4; k++) this.corners[4 * p + k] = product[k + 1];
        lefts.add(product[1]).add(product[2]);
        p++;
      }
      for (const [weight, index] of values) {
        const { rows, weights } = this.columns[index];
        if (rows.at(-1) === row) weights[weights.length - 1] += weight;
        else {
          rows.push(row);
          weights.push(weight);
        }
      }
    });
    lefts.delete(ZERO);
    this.lefts = [...lefts];
    this.sum = new RowSum(lefts.size);
    this.images = new Float64Array(table.entries.length);
  }

  /** A(X) + Bv. */
  apply(X: Matrix, v: Vector): Vector {
    const { table, owner, weight, corners, images } = this;
    const { entries, from, to, dimension: n } = table;
    const out = freshVector(this.size);
    for (const left of this.lefts) table.transform(X, left, images, left * n);
    for (let p = 0; p < owner.length; p++) {
      const a = corners[4 * p] * n;
      const b = corners[4 * p + 1] * n;
      const c = corners[4 * p + 2];
      const d = corners[4 * p + 3];
      let sum = 0;
      for (let k = Math.min(from[c], from[d]), end = Math.max(to[c], to[d]); k < end; k++) {
        sum += (images[a + k] - images[b + k]) * (entries[c * n + k] - entries[d * n + k]);
      }
      out[owner[p]] += weight[p] * sum;
    }
    this.columns.forEach(({ rows, weights }, index) => {
      for (let k = 0; k < rows.length; k++) out[rows[k]] += weights[k] * v[index];
    });
    return out;
  }

  /** Z ← A*(y) and z ← Bᵀy. */
  adjoint(y: Vector, Z: Matrix, z: Vector): void {
    const { table, owner, weight, corners, images } = this;
    const { entries, from, to, dimension: n } = table;
    for (const left of this.lefts) images.fill(0, left * n, (left + 1) * n);
    for (let p = 0; p < owner.length; p++) {
      const a = corners[4 * p] * n;
      const b = corners[4 * p + 1] * n;
      const c = corners[4 * p + 2];
      const d = corners[4 * p + 3];
      const factor = weight[p] * y[owner[p]];
      for (let k = Math.min(from[c], from[d]), end = Math.max(to[c], to[d]); k < end; k++) {
        const term = factor * (entries[c * n + k] - entries[d * n + k]);
        if (a !== ZERO) images[a + k] += term;
        if (b !== ZERO) images[b + k] -= term;
      }
    }
    for (let i = 0; i < n; i++) {
      for (const left of this.lefts) this.sum.add(entries[left * n + i], left * n);
      this.sum.write(images, n, Z, i * n);
    }
    symmetrize(Z, n);
    this.columns.forEach(({ rows, weights }, index) => {
      let sum = 0;
      for (let k = 0; k < rows.length; k++) sum += weights[k] * y[rows[k]];
      z[index] = sum;
    });
  }

  /**
   * The lower triangle of M ← [tr(A_r X A_s W)] + B·diag(ratios)·Bᵀ, given the vectors' inner products under X and
   * under W. Each A is a symmetrised outer product, so an entry costs a few look-ups.
   */
  schur(underX: Matrix, underW: Matrix, ratios: Vector, M: Matrix): void {
    const { owner, weight, corners, size } = this;
    const q = this.table.count;
    const sides = freshVector(4 * q);
    M.fill(0, 0, size * size);
    for (let p = 0, end = 0; p < owner.length; p++) {
      const a = corners[4 * p] * q;
      const b = corners[4 * p + 1] * q;
      const c = corners[4 * p + 2] * q;
      const d = corners[4 * p + 3] * q;
      for (let k = 0; k < q; k++) {
        sides[4 * k] = underX[a + k] - underX[b + k];
        sides[4 * k + 1] = underX[c + k] - underX[d + k];
        sides[4 * k + 2] = underW[a + k] - underW[b + k];
        sides[4 * k + 3] = underW[c + k] - underW[d + k];
      }
      while (end < owner.length && owner[end] <= owner[p]) end++;
      const row = owner[p] * size;
      const factor = weight[p] / 4;
      for (let s = 0; s < end; s++) {
        const e = 4 * corners[4 * s];
        const f = 4 * corners[4 * s + 1];
        const g = 4 * corners[4 * s + 2];
        const h = 4 * corners[4 * s + 3];
        const trace =
          (sides[e] - sides[f]) * (sides[g + 3] - sides[h + 3]) +
          (sides[g] - sides[h]) * (sides[e + 3] - sides[f + 3]) +
          (sides[e + 1] - sides[f + 1]) * (sides[g + 2] - sides[h + 2]) +
          (sides[g + 1] - sides[h + 1]) * (sides[e + 2] - sides[f + 2]);
        M[row + owner[s]] += factor * weight[s] * trace;
      }
    }
    this.columns.forEach(({ rows, weights }, index) => {
      for (let i = 0; i < rows.length; i++) {
        for (let j = 0; j <= i; j++) M[rows[i] * size + rows[j]] += ratios[index] * weights[i] * weights[j];
      }
    });
  }
}
