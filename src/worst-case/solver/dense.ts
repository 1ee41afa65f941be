import type { Vector } from "../../math/vector.js";

/** A square matrix, stored row by row. */
export type Matrix = Float64Array;

const tile = new Float64Array(16);

/**
 * Sets `tile` to the inner products, over the first `length` columns, of rows i…i+3 of A with rows j…j+3 of B.
 * Sixteen products for eight loads is what makes plain JavaScript reach several GFLOP/s.
 */
function multiplyTile(A: Matrix, i: number, B: Matrix, j: number, n: number, length: number): void {
  const last = n - 1;
  const a0 = i * n;
  const a1 = Math.min(i + 1, last) * n;
  const a2 = Math.min(i + 2, last) * n;
  const a3 = Math.min(i + 3, last) * n;
  const b0 = j * n;
  const b1 = Math.min(j + 1, last) * n;
  const b2 = Math.min(j + 2, last) * n;
  const b3 = Math.min(j + 3, last) * n;
  // biome-ignore format: the layout is the tile's
  let s00 = 0, s01 = 0, s02 = 0, s03 = 0,
      s10 = 0, s11 = 0, s12 = 0, s13 = 0,
      s20 = 0, s21 = 0, s22 = 0, s23 = 0,
      s30 = 0, s31 = 0, s32 = 0, s33 = 0;
  // biome-ignore format: the layout is the tile's
  for (let k = 0; k < length; k++) {
    const y0 = B[(b0 + k) | 0], y1 = B[(b1 + k) | 0], y2 = B[(b2 + k) | 0], y3 = B[(b3 + k) | 0];
    let x = A[(a0 + k) | 0]; s00 += x * y0; s01 += x * y1; s02 += x * y2; s03 += x * y3;
    x = A[(a1 + k) | 0];     s10 += x * y0; s11 += x * y1; s12 += x * y2; s13 += x * y3;
    x = A[(a2 + k) | 0];     s20 += x * y0; s21 += x * y1; s22 += x * y2; s23 += x * y3;
    x = A[(a3 + k) | 0];     s30 += x * y0; s31 += x * y1; s32 += x * y2; s33 += x * y3;
  }
  tile[0] = s00;
  tile[1] = s01;
  tile[2] = s02;
  tile[3] = s03;
  tile[4] = s10;
  tile[5] = s11;
  tile[6] = s12;
  tile[7] = s13;
  tile[8] = s20;
  tile[9] = s21;
  tile[10] = s22;
  tile[11] = s23;
  tile[12] = s30;
  tile[13] = s31;
  tile[14] = s32;
  tile[15] = s33;
}

/** out ← A·Bᵀ. */
export function multiplyTransposed(A: Matrix, B: Matrix, n: number, out: Matrix): Matrix {
  for (let i = 0; i < n; i += 4) {
    for (let j = 0; j < n; j += 4) {
      multiplyTile(A, i, B, j, n, n);
      const rows = Math.min(4, n - i);
      const columns = Math.min(4, n - j);
      for (let r = 0; r < rows; r++) for (let c = 0; c < columns; c++) out[(i + r) * n + j + c] = tile[4 * r + c];
    }
  }
  return out;
}

/** Overwrites the lower triangle of A with R, where A = R·Rᵀ. The result is false if A is not positive definite. */
export function cholesky(A: Matrix, n: number): boolean {
  for (let i = 0; i < n; i += 4) {
    const rows = Math.min(4, n - i);
    for (let j = 0; j <= i; j += 4) {
      multiplyTile(A, i, A, j, n, j);
      for (let r = 0; r < rows; r++) {
        const row = (i + r) * n + j;
        const columns = j < i ? 4 : r + 1;
        for (let c = 0; c < columns; c++) {
          const pivotRow = (j + c) * n + j;
          let rest = A[row + c] - tile[4 * r + c];
          for (let k = 0; k < c; k++) rest -= A[row + k] * A[pivotRow + k];
          if (row !== pivotRow) A[row + c] = rest / A[pivotRow + c];
          else if (rest > 0 && rest < Number.POSITIVE_INFINITY) A[row + c] = Math.sqrt(rest);
          else return false;
        }
      }
    }
  }
  return true;
}

/** The Cholesky factor of a positive definite matrix, as a new matrix with zeros above its diagonal. */
export function factorOf(A: Matrix, n: number): Matrix {
  const R = A.slice();
  cholesky(R, n);
  for (let i = 0; i < n; i++) R.fill(0, i * n + i + 1, (i + 1) * n);
  return R;
}

/** Rᵀ·A·R, for a symmetric A. */
export function congruent(A: Matrix, R: Matrix, n: number): Matrix {
  const transposed = R.map((_, k) => R[(k % n) * n + Math.floor(k / n)]);
  const half = multiplyTransposed(transposed, A, n, new Float64Array(n * n));
  return symmetrize(multiplyTransposed(half, transposed, n, new Float64Array(n * n)), n);
}

/** b ← (R·Rᵀ)⁻¹b. Entries of b before `first` are zero on the way in, and are not computed. */
export function solveFactored(R: Matrix, n: number, b: Vector, first = 0): Vector {
  for (let i = first; i < n; i++) {
    let rest = b[i];
    for (let k = first, at = i * n + first; k < i; k++, at++) rest -= R[at] * b[k];
    b[i] = rest / R[i * n + i];
  }
  for (let i = n - 1; i >= first; i--) {
    const x = b[i] / R[i * n + i];
    b[i] = x;
    for (let k = first, at = i * n + first; k < i; k++, at++) b[k] -= R[at] * x;
  }
  return b;
}

/** out ← (R·Rᵀ)⁻¹. */
export function invertFactored(R: Matrix, n: number, out: Matrix): Matrix {
  const column = new Float64Array(n);
  for (let j = 0; j < n; j++) {
    column.fill(0)[j] = 1;
    solveFactored(R, n, column, j);
    for (let i = j; i < n; i++) out[i * n + j] = out[j * n + i] = column[i];
  }
  return out;
}

/** A ← (A + Aᵀ)/2. */
export function symmetrize(A: Matrix, n: number): Matrix {
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < i; j++) A[i * n + j] = A[j * n + i] = (A[i * n + j] + A[j * n + i]) / 2;
  }
  return A;
}
