import { freshVector, type Vector } from "../../math/vector.js";

/** A pivot this small beside its diagonal entry is rounding, and its variable is left out of the step. */
const LOST_PIVOT = 1e-15;

/** A symmetric matrix whose row i is zero before column `first[i]`. Its Cholesky factor has the same outline. */
export class Skyline {
  readonly entries: Vector;
  /** Entry (i, j), for j ≤ i, is at `origins[i] + j`. */
  readonly origins: Int32Array;
  private readonly first: Int32Array;

  constructor(first: Int32Array) {
    this.first = first;
    this.origins = new Int32Array(first.length);
    let length = 0;
    for (let i = 0; i < first.length; i++) {
      this.origins[i] = length - first[i];
      length += i - first[i] + 1;
    }
    this.entries = freshVector(length);
  }

  /** Overwrites the matrix with its Cholesky factor, whose diagonal is stored as reciprocals. */
  factor(): void {
    const { entries, origins, first } = this;
    for (let i = 0; i < first.length; i++) {
      const row = origins[i];
      const from = first[i];
      let pivot = entries[row + i];
      for (let j = from; j < i; j++) {
        const other = origins[j];
        let rest = entries[row + j];
        for (let k = Math.max(first[j], from); k < j; k++) rest -= entries[(row + k) | 0] * entries[(other + k) | 0];
        rest *= entries[other + j];
        entries[row + j] = rest;
        pivot -= rest * rest;
      }
      entries[row + i] = pivot > LOST_PIVOT * entries[row + i] ? 1 / Math.sqrt(pivot) : 0;
    }
  }

  /** Overwrites b with the solution of the linear system. `factor` must have been called. */
  solve(b: Vector): void {
    const { entries, origins, first } = this;
    for (let i = 0; i < first.length; i++) {
      const row = origins[i];
      let rest = b[i];
      for (let k = first[i]; k < i; k++) rest -= entries[(row + k) | 0] * b[k];
      b[i] = rest * entries[row + i];
    }
    for (let i = first.length - 1; i >= 0; i--) {
      const row = origins[i];
      const x = b[i] * entries[row + i];
      b[i] = x;
      for (let k = first[i]; k < i; k++) b[k] -= entries[(row + k) | 0] * x;
    }
  }
}
