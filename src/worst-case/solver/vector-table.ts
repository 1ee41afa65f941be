import type { Program } from "../../math/program.js";
import type { Vector } from "../../math/vector.js";
import type { Matrix } from "./dense.js";

/** A program's vectors in floating point. Most have few non-zero coordinates, and only those are visited. */
export class VectorTable {
  readonly count: number;
  readonly dimension: number;
  readonly entries: Float64Array;
  /** Vector i is zero outside the coordinates from[i] ≤ k < to[i]. */
  readonly from: Int32Array;
  readonly to: Int32Array;
  private readonly image: Float64Array;

  constructor({ vectors, dimension }: Program) {
    this.count = vectors.length;
    this.dimension = dimension;
    this.entries = new Float64Array(this.count * dimension);
    this.image = new Float64Array(dimension);
    this.from = new Int32Array(this.count);
    this.to = new Int32Array(this.count);
    vectors.forEach((form, i) => {
      const vector = this.row(i);
      for (const { weight, row, offset } of form)
        for (let k = 0; k < row.length; k++) vector[offset + k] += weight * row[k];
      this.from[i] = Math.max(
        0,
        vector.findIndex((entry) => entry !== 0),
      );
      this.to[i] = vector.findLastIndex((entry) => entry !== 0) + 1;
    });
  }

  row(i: number): Vector {
    return this.entries.subarray(i * this.dimension, (i + 1) * this.dimension);
  }

  /** Writes Yᵀ·(vector i) into `out`, starting at `at`. */
  transform(Y: Matrix, i: number, out: Float64Array, at: number): void {
    const { dimension: n, entries } = this;
    const to = this.to[i];
    for (let c = 0; c < n; c++) out[at + c] = 0;
    let k = this.from[i];
    for (; k + 3 < to; k += 4) {
      const e = i * n + k;
      const w0 = entries[e];
      const w1 = entries[e + 1];
      const w2 = entries[e + 2];
      const w3 = entries[e + 3];
      for (let c = 0, y = k * n; c < n; c++, y++) {
        out[at + c] += w0 * Y[y] + w1 * Y[y + n] + w2 * Y[y + 2 * n] + w3 * Y[y + 3 * n];
      }
    }
    for (; k < to; k++) {
      const weight = entries[i * n + k];
      for (let c = 0; c < n; c++) out[at + c] += weight * Y[k * n + c];
    }
  }

  /** out[i][j] ← ⟨vector i, Y·vector j⟩, for a symmetric Y. */
  innerProducts(Y: Matrix, out: Matrix): Matrix {
    const { count, dimension: n, entries, from, to, image } = this;
    for (let i = 0; i < count; i++) {
      this.transform(Y, i, image, 0);
      for (let j = 0; j <= i; j++) {
        let sum = 0;
        for (let k = from[j], end = to[j], at = j * n; k < end; k++) sum += entries[at + k] * image[k];
        out[i * count + j] = out[j * count + i] = sum;
      }
    }
    return out;
  }
}
