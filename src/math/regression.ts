interface Regression {
  coefficients: number[];
  standardErrors: number[];
  residuals: number[];
}

/** Solves Rx = b in place, where `columns` are those of the upper triangular R. */
export function backSubstitute(columns: readonly number[][], b: number[]): number[] {
  for (let i = b.length - 1; i >= 0; i--) {
    for (let j = i + 1; j < b.length; j++) b[i] -= columns[j][i] * b[j];
    b[i] /= columns[i][i];
  }
  return b;
}

/** Least squares of y on the given columns, by modified Gram–Schmidt. Include a column of ones for an intercept. */
export function regress(columns: readonly ArrayLike<number>[], y: ArrayLike<number>): Regression {
  const p = columns.length;
  const q = [...columns, y].map((column) => Array.from(column));
  const r = q.map(() => new Array<number>(p + 1).fill(0));
  for (let i = 0; i < p; i++) {
    r[i][i] = Math.sqrt(q[i].reduce((sum, v) => sum + v * v, 0));
    q[i] = q[i].map((v) => v / r[i][i]);
    for (let j = i + 1; j <= p; j++) {
      r[j][i] = q[i].reduce((sum, v, k) => sum + v * q[j][k], 0);
      q[j] = q[j].map((v, k) => v - r[j][i] * q[i][k]);
    }
  }
  const residuals = q[p];
  const variance = residuals.reduce((sum, v) => sum + v * v, 0) / Math.max(1, y.length - p);
  const unitOf = (j: number): number[] => columns.map((_, i) => Number(i === j));
  const inverse = columns.map((_, j) => backSubstitute(r, unitOf(j)));
  return {
    coefficients: backSubstitute(r, r[p].slice(0, p)),
    standardErrors: columns.map((_, i) => Math.sqrt(variance * inverse.reduce((sum, c) => sum + c[i] ** 2, 0))),
    residuals,
  };
}
