import type { Vector } from "../../math/vector.js";
import { packedLength } from "./program.js";

// Small symmetric matrices, packed. A Gram matrix lists its entries, and a quadratic form its coefficients, which are
// doubled off the diagonal, so that the inner product of the two is a plain dot product. `offDiagonal` is what turns a
// stored number into an entry: 1 for a Gram matrix, and 1/2 for a form.

export const MAX_ORDER = 32;
export const GRAM = 1;
export const FORM = 0.5;

const [factor, left, right, middle, product] = Array.from({ length: 5 }, () => new Float64Array(MAX_ORDER ** 2));

function unpack(packed: Vector, at: number, n: number, offDiagonal: number, out: Vector): void {
  for (let p = 0; p < n; p++) {
    for (let q = 0; q < p; q++) out[p * n + q] = out[q * n + p] = offDiagonal * packed[at++];
    out[p * n + p] = packed[at++];
  }
}

/** Whether S + step·D is positive definite. If so, `factor` holds its Cholesky factor, packed, with reciprocal pivots. */
export function isInside(S: Vector, step: number, D: Vector, at: number, n: number, offDiagonal: number): boolean {
  for (let p = 0, row = 0; p < n; row += ++p) {
    let pivot = S[at + row + p] + step * D[at + row + p];
    for (let q = 0, other = 0; q < p; other += ++q) {
      let rest = offDiagonal * (S[at + row + q] + step * D[at + row + q]);
      for (let k = 0; k < q; k++) rest -= factor[row + k] * factor[other + k];
      rest *= factor[other + q];
      factor[row + q] = rest;
      pivot -= rest * rest;
    }
    if (!(pivot > 0)) return false;
    factor[row + p] = 1 / Math.sqrt(pivot);
  }
  return true;
}

/** W ← Z⁻¹, from a form to a Gram matrix. The result is false if Z is not positive definite. */
export function invert(Z: Vector, W: Vector, at: number, n: number): boolean {
  if (!isInside(Z, 0, Z, at, n, FORM)) return false;
  W.fill(0, at, at + packedLength(n));
  for (let p = 0, row = 0; p < n; row += ++p) {
    // Row p of the factor's inverse, whose outer product is one term of W.
    const reciprocal = factor[row + p];
    for (let q = 0; q < p; q++) {
      let sum = 0;
      for (let k = q; k < p; k++) sum -= factor[row + k] * left[k * n + q];
      left[p * n + q] = sum * reciprocal;
    }
    left[p * n + p] = reciprocal;
    for (let i = 0, cell = at; i <= p; i++) for (let j = 0; j <= i; j++) W[cell++] += left[p * n + i] * left[p * n + j];
  }
  return true;
}

/** Writes the matrix of the map from a form F to the symmetric part of X·F·W, at `to`. */
export function kronecker(X: Vector, W: Vector, at: number, n: number, K: Vector, to: number): void {
  unpack(X, at, n, GRAM, left);
  unpack(W, at, n, GRAM, right);
  const m = packedLength(n);
  for (let p = 0, i = 0; p < n; p++) {
    for (let q = 0; q <= p; q++, i++) {
      const pn = p * n;
      const qn = q * n;
      for (let r = 0, j = 0; j <= i; r++) {
        const xp = 0.25 * left[pn + r];
        const xq = 0.25 * left[qn + r];
        const wp = 0.25 * right[pn + r];
        const wq = 0.25 * right[qn + r];
        for (let s = 0; s <= r && j <= i; s++, j++) {
          K[to + i * m + j] = K[to + j * m + i] =
            xp * right[qn + s] + xq * right[pn + s] + wq * left[pn + s] + wp * left[qn + s];
        }
      }
    }
  }
}

/** out ← out − the symmetric part of X·F·W. */
export function subtractProduct(X: Vector, F: Vector, W: Vector, at: number, n: number, out: Vector): void {
  unpack(X, at, n, GRAM, left);
  unpack(F, at, n, FORM, middle);
  unpack(W, at, n, GRAM, right);
  for (let p = 0; p < n; p++) {
    for (let q = 0; q < n; q++) {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += left[p * n + k] * middle[q * n + k];
      product[p * n + q] = sum;
    }
  }
  for (let p = 0; p < n; p++) {
    for (let q = 0; q <= p; q++) {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += product[p * n + k] * right[q * n + k] + product[q * n + k] * right[p * n + k];
      out[at++] -= 0.5 * sum;
    }
  }
}
