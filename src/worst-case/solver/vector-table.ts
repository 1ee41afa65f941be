import { formOf, type Program } from "../../math/program.js";
import { trimmed } from "../../math/rows.js";
import type { Vector } from "../../math/vector.js";
import type { Matrix } from "./dense.js";
import { RowSum } from "./row-sum.js";

/** A program's vectors in floating point. Most have few non-zero coordinates, and only those are visited. */
export class VectorTable {
  readonly count: number;
  readonly dimension: number;
  readonly entries: Float64Array;
  /** Vector i is zero outside the coordinates from[i] ≤ k < to[i]. */
  readonly from: Int32Array;
  readonly to: Int32Array;
  private readonly image: Float64Array;
  /** Room for an image of each vector, as a column. */
  private images?: Float64Array;
  private readonly sum: RowSum;

  constructor({ vectors, dimension }: Pick<Program, "vectors" | "dimension">) {
    this.count = vectors.length;
    this.dimension = dimension;
    this.entries = new Float64Array(this.count * dimension);
    this.image = new Float64Array(dimension);
    this.sum = new RowSum(dimension);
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

  /** The same vectors in another basis. Row k of R is the k-th vector of this basis, written in that one. */
  inBasis(R: Matrix): VectorTable {
    const { count, dimension, image } = this;
    const vectors = Array.from({ length: count }, (_, i) => {
      this.transform(R, i, image, 0);
      return formOf(trimmed(image));
    });
    return new VectorTable({ vectors, dimension });
  }

  /** Writes Yᵀ·(vector i) into `out`, starting at `at`. */
  transform(Y: Matrix, i: number, out: Float64Array, at: number): void {
    const { dimension: n, entries, sum } = this;
    for (let k = this.from[i]; k < this.to[i]; k++) sum.add(entries[i * n + k], k * n);
    sum.write(Y, n, out, at);
  }

  /** out[i][j] ← ⟨vector i, Y·vector j⟩, for a symmetric Y. */
  innerProducts(Y: Matrix, out: Matrix): Matrix {
    const { count, dimension: n, entries, from, to, image, sum } = this;
    this.images ??= new Float64Array(entries.length);
    const { images } = this;
    for (let j = count - 1; j >= 0; j--) {
      this.transform(Y, j, image, 0);
      for (let k = 0; k < n; k++) images[k * count + j] = image[k];
      for (let k = from[j]; k < to[j]; k++) sum.add(entries[j * n + k], k * count + j);
      sum.write(images, count - j, out, j * count + j);
      for (let i = j + 1; i < count; i++) out[i * count + j] = out[j * count + i];
    }
    return out;
  }
}
