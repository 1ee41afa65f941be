import { EigenvalueDecomposition, Matrix, QrDecomposition } from "ml-matrix";
import { allFinite, type Vector } from "../math/vector.js";
import type { MatrixOperation } from "./operations.js";

// Matrices are flat and row-major. Each function writes to `out`, which is none of its operands.

/** out ← ab, where `out` and b are the blocks that begin at `from`. */
function multiply(out: Vector, a: Vector, b: Vector, rows: number, inner: number, columns: number, from = 0): void {
  out.fill(0, from, from + rows * columns);
  for (let i = 0; i < rows; i++) {
    const row = from + i * columns;
    let k = 0;
    // Four rows of b are taken at a time, so that `out` is read and written a quarter as often.
    for (; k + 4 <= inner; k += 4) {
      const at = i * inner + k;
      const a0 = a[at];
      const a1 = a[at + 1];
      const a2 = a[at + 2];
      const a3 = a[at + 3];
      for (let j = 0, p = from + k * columns; j < columns; j++, p++) {
        out[row + j] += a0 * b[p] + a1 * b[p + columns] + a2 * b[p + 2 * columns] + a3 * b[p + 3 * columns];
      }
    }
    for (; k < inner; k++) {
      const factor = a[i * inner + k];
      for (let j = 0, p = from + k * columns; j < columns; j++, p++) out[row + j] += factor * b[p];
    }
  }
}

/**
 * The eigenvalues and eigenvectors of the symmetric part of a, the largest eigenvalue first. The matrix is scaled
 * first, so that no square overflows.
 */
function eigensystem(a: Vector, n: number): { values: number[]; vectors: Matrix } {
  const scale = a.reduce((most, entry) => Math.max(most, Math.abs(entry)), 0) || 1;
  const symmetric = new Matrix(n, n);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) symmetric.set(i, j, (a[i * n + j] / scale + a[j * n + i] / scale) / 2);
  }
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(symmetric, { assumeSymmetric: true });
  return { values: realEigenvalues.map((value) => value * scale).reverse(), vectors: eigenvectorMatrix.flipRows() };
}

/** An iteration on entries that are not finite might never end, and its result would be NaN. */
function ifFinite<Rest extends unknown[]>(factorize: (out: Vector, a: Vector, ...rest: Rest) => void) {
  return (out: Vector, a: Vector, ...rest: Rest): void => {
    if (allFinite(a)) factorize(out, a, ...rest);
    else out.fill(Number.NaN);
  };
}

/** Each function takes its target, then its operands, and then the sides that the kernel lists for it. */
export const MATRIX_FUNCTIONS = {
  matmul: multiply,

  transpose(out: Vector, a: Vector, rows: number, columns: number): void {
    for (let i = 0; i < rows; i++) for (let j = 0; j < columns; j++) out[j * rows + i] = a[i * columns + j];
  },

  identity(out: Vector, n: number): void {
    out.fill(0);
    for (let i = 0; i < n; i++) out[i * n + i] = 1;
  },

  diagonal(out: Vector, a: Vector, n: number): void {
    for (let i = 0; i < n; i++) out[i] = a[i * n + i];
  },

  /** An eigenvalue that is lost in the rounding of the largest counts as 0, and stays 0 as in a pseudo-inverse. */
  matrixPower: ifFinite((out, a, exponent: number, n: number) => {
    const { values, vectors } = eigensystem(a, n);
    const noise = n * Number.EPSILON * Math.max(values[0], -values[n - 1]);
    const powers = values.map((value) => (Math.abs(value) > noise ? value ** exponent : 0));
    for (let i = 0; i < n; i++) {
      for (let j = 0; j <= i; j++) {
        let sum = 0;
        for (let k = 0; k < n; k++) sum += vectors.get(i, k) * powers[k] * vectors.get(j, k);
        out[i * n + j] = sum;
        out[j * n + i] = sum;
      }
    }
  }),

  eigenvectors: ifFinite((out, a, n: number) => out.set(eigensystem(a, n).vectors.to1DArray())),

  /** The Q of a QR decomposition. */
  orthonormalize: ifFinite((out, a, n: number) => {
    out.set(new QrDecomposition(Matrix.from1DArray(n, n, a)).orthogonalMatrix.to1DArray());
  }),

  /** The permutation P for which the diagonal of P'AP falls. */
  diagonalOrder(out: Vector, a: Vector, n: number): void {
    const order = Array.from({ length: n }, (_, i) => i).sort((i, j) => a[j * n + j] - a[i * n + i]);
    out.fill(0);
    for (const [place, i] of order.entries()) out[i * n + place] = 1;
  },

  /** The inner products of the slices of a tensor along one axis: for a matrix G, GG' or G'G. */
  gram(out: Vector, a: Vector, before: number, n: number, after: number): void {
    for (let i = 0; i < n; i++) {
      for (let j = 0; j <= i; j++) {
        let sum = 0;
        for (let block = 0; block < before * n; block += n) {
          for (let k = 0; k < after; k++) sum += a[(block + i) * after + k] * a[(block + j) * after + k];
        }
        out[i * n + j] = sum;
        out[j * n + i] = sum;
      }
    }
  },

  /** The matrix a applied along one axis of the tensor b: for a matrix, ab or ba'. */
  alongAxis(out: Vector, a: Vector, b: Vector, before: number, n: number, after: number): void {
    for (let block = 0; block < before; block++) multiply(out, a, b, n, n, after, block * n * after);
  },
} satisfies Record<MatrixOperation, unknown>;
