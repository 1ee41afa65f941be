/** The coefficients of a vector in some basis. Trailing zeros may be left off, so rows differ in length. */
export type Row = number[];

export function unitRow(index: number): Row {
  const row = new Array<number>(index + 1).fill(0);
  row[index] = 1;
  return row;
}

/** a·u + b·v. */
export function mixRows(a: number, u: ArrayLike<number>, b = 0, v: ArrayLike<number> = []): Row {
  const row = new Array<number>(Math.max(u.length, v.length));
  for (let i = 0; i < row.length; i++) row[i] = (i < u.length ? a * u[i] : 0) + (i < v.length ? b * v[i] : 0);
  return row;
}

export function largestEntry(row: ArrayLike<number>): number {
  let largest = 0;
  for (let i = 0; i < row.length; i++) largest = Math.max(largest, Math.abs(row[i]));
  return largest;
}

/** Whether no coefficient differs by more than `tolerance` times the largest, or times 1 if that is more. */
export function isNearRow(u: ArrayLike<number>, v: ArrayLike<number>, tolerance: number): boolean {
  // Most rows that are compared differ plainly in their last entry, which spares a pass over them.
  const last = Math.max(u.length, v.length) - 1;
  if (Math.abs((u[last] ?? 0) - (v[last] ?? 0)) > 0.5) return false;
  const allowed = tolerance * Math.max(1, largestEntry(u));
  for (let i = last; i >= 0; i--) {
    if (!(Math.abs((i < u.length ? u[i] : 0) - (i < v.length ? v[i] : 0)) <= allowed)) return false;
  }
  return true;
}

/** A copy of the row without its trailing zeros. */
export function trimmed(x: ArrayLike<number>): Row {
  let length = x.length;
  while (length > 0 && x[length - 1] === 0) length--;
  const row = new Array<number>(length);
  for (let i = 0; i < length; i++) row[i] = x[i];
  return row;
}

export function isSameRow(a: Row, b: Row): boolean {
  return a.length === b.length && a.every((value, i) => value === b[i]);
}

/** Whether no coefficient differs from the reference's by more than `tolerance` times the reference's largest. */
export function agreesWithRow(row: Row, reference: Row, tolerance: number): boolean {
  return largestEntry(mixRows(1, row, -1, reference)) <= tolerance * largestEntry(reference);
}
