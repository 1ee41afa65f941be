import type { MatrixOperation } from "../operations.js";
import { type Shape, withAxesOf } from "../shapes.js";
import type { Axis, Line, Term } from "./shader.js";

/**
 * The axes of a loop over `shape`, for contiguous operands that repeat along any side of 1. `kept` is the shape of its
 * reductions, if it has any. Neighbouring axes that everything treats alike become one.
 */
export function axesOfLoop(shape: Shape, operands: readonly Shape[], kept?: Shape): Axis[] {
  const spans = (own: Shape, k: number): boolean => own.length > 0 && withAxesOf(own, shape)?.[k] !== 1;
  const axes: Axis[] = [];
  const next = operands.map(() => 1);
  for (const [k, length] of [...shape.entries()].reverse()) {
    if (length === 1) continue;
    const strides = operands.map((own, i) => (spans(own, k) ? next[i] : 0));
    for (const [i, stride] of strides.entries()) if (stride > 0) next[i] *= length;
    const reduced = kept !== undefined && !spans(kept, k);
    const [inner] = axes;
    if (inner?.reduced === reduced && strides.every((stride, i) => stride === inner.strides[i] * inner.length))
      inner.length *= length;
    else axes.unshift({ length, strides, reduced });
  }
  return axes;
}

/** Operand 0 is the target, and the others are those of the operation. */
interface MatrixWork {
  lines: Line[];
  axes: Axis[];
}

const operand = (index: number): Term => ({ kind: "operand", index });
const along = (length: number, ...strides: number[]): Axis => ({ length, strides });
const summed = (length: number, ...strides: number[]): Axis => ({ length, strides, reduced: true });

/** The lines that copy operand 1 to operand 0. */
export const COPY: Line[] = [{ target: 0, term: operand(1) }];
const PRODUCT: Line[] = [
  { target: 0, term: { kind: "apply", name: "multiply", operands: [operand(1), operand(2)] }, combine: "sum" },
];

/**
 * Each function takes the sides that the kernel lists for it. `gram` is given its operand twice, and `identity` is
 * given a 1.
 */
export const MATRIX_WORK: Partial<Record<MatrixOperation, (...sides: number[]) => MatrixWork>> = {
  transpose: (rows, columns) => ({ lines: COPY, axes: [along(columns, rows, 1), along(rows, 1, columns)] }),
  diagonal: (n) => ({ lines: COPY, axes: [along(n, 1, n + 1)] }),
  // Nothing else writes to its target, so the zeros off the diagonal are those that the memory starts with.
  identity: (n) => ({ lines: [{ target: 0, term: { kind: "given" } }], axes: [along(n, n + 1)] }),
  matmul: (rows, inner, columns) => ({
    lines: PRODUCT,
    axes: [along(rows, 0, inner, 0), along(columns, 0, 0, 1), summed(inner, 0, 1, columns)],
  }),
  gram: (before, n, after) => ({
    lines: PRODUCT,
    axes: [
      along(n, 0, after, 0),
      along(n, 0, 0, after),
      summed(before, 0, n * after, n * after),
      summed(after, 0, 1, 1),
    ],
  }),
  alongAxis: (before, n, after) => ({
    lines: PRODUCT,
    axes: [along(before, 0, 0, n * after), along(n, 0, n, 0), along(after, 0, 0, 1), summed(n, 0, 1, after)],
  }),
};
