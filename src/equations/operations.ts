import { MATH_FUNCTIONS } from "../math/arithmetic.js";

// All that equations can do. A call whose name is in none of these tables does not get past the parser.

/** An operation on numbers, which acts on a tensor entry by entry. A condition is 1 or 0. */
export const ENTRYWISE = new Map<string, (...operands: number[]) => number>([
  ...MATH_FUNCTIONS.map((name) => [name, (a: number) => Math[name as "sqrt"](a)] as const),
  ["negate", (a) => -a],
  ["not", (a) => Number(a === 0)],
  ["add", (a, b) => a + b],
  ["subtract", (a, b) => a - b],
  ["multiply", (a, b) => a * b],
  ["divide", (a, b) => a / b],
  ["pow", (a, b) => a ** b],
  ["mod", (a, b) => a - b * Math.floor(a / b)],
  ["min", (a, b) => Math.min(a, b)],
  ["max", (a, b) => Math.max(a, b)],
  ["smaller", (a, b) => Number(a < b)],
  ["smallerEq", (a, b) => Number(a <= b)],
  ["larger", (a, b) => Number(a > b)],
  ["largerEq", (a, b) => Number(a >= b)],
  ["equal", (a, b) => Number(a === b)],
  ["unequal", (a, b) => Number(a !== b)],
  ["and", (a, b) => Number(a !== 0 && b !== 0)],
  ["or", (a, b) => Number(a !== 0 || b !== 0)],
  ["clip", (a, low, high) => Math.max(low, Math.min(high, a))],
  ["select", (condition, a, b) => (condition !== 0 ? a : b)],
]);

export const COMPARISONS = ["smaller", "smallerEq", "larger", "largerEq"];

export interface Reduction {
  of: "sum" | "mean" | "norm" | "rms" | "max" | "min";
  over: "tensor" | "row" | "column" | "all";
}

/** The reductions by name: `mean`, `rowMean`, `columnMean`, `meanAll`, and so on. */
export const REDUCTIONS = new Map<string, Reduction>(
  (["sum", "mean", "norm", "rms", "max", "min"] as const).flatMap((of): [string, Reduction][] => {
    const capital = of[0].toUpperCase() + of.slice(1);
    return [
      [of, { of, over: "tensor" }],
      [`row${capital}`, { of, over: "row" }],
      [`column${capital}`, { of, over: "column" }],
      [`${of}All`, { of, over: "all" }],
    ];
  }),
);

/** Each matrix operation, with its number of operands. */
export const MATRIX_OPERATIONS = {
  matmul: 2,
  transpose: 1,
  identity: 1,
  diagonal: 1,
  matrixPower: 2,
  eigenvectors: 1,
  orthonormalize: 1,
  diagonalOrder: 1,
  gram: 2,
  alongAxis: 3,
} as const;
export type MatrixOperation = keyof typeof MATRIX_OPERATIONS;

/** The operations whose time grows with the cube of a side. */
export const FACTORIZATIONS = ["matrixPower", "eigenvectors", "orthonormalize"];

export const SHAPE_FUNCTIONS = ["side", "longestAxis"];
export const SHAPE_NAMES = ["rank", "rows", "columns"];
export const CONSTANTS = new Map([
  ["pi", Math.PI],
  ["e", Math.E],
]);
/** What each step is given. The equations may assign x and g. */
export const INPUTS = ["x", "g", "t", "learningRate"];

/** The symbol and the precedence of each operator that is written between its operands. */
export const INFIX = new Map<string, [symbol: string, precedence: number]>([
  ["or", ["or", 2]],
  ["and", ["and", 3]],
  ["smaller", ["<", 4]],
  ["smallerEq", ["<=", 4]],
  ["larger", [">", 4]],
  ["largerEq", [">=", 4]],
  ["equal", ["==", 4]],
  ["unequal", ["!=", 4]],
  ["add", ["+", 5]],
  ["subtract", ["-", 5]],
  ["multiply", ["*", 6]],
  ["divide", ["/", 6]],
  ["matmul", ["@", 6]],
  ["pow", ["^", 8]],
]);

/** The fewest and the most operands of each function that can be called by name. */
export const FUNCTIONS = new Map<string, [least: number, most: number]>([
  ...[...MATH_FUNCTIONS, ...REDUCTIONS.keys(), ...SHAPE_FUNCTIONS, "ln", "gradient"].map((name) => arity(name, 1)),
  ...Object.entries(MATRIX_OPERATIONS).map(([name, count]) => arity(name, count)),
  ...["sum", "mean", "norm", "rms"].map((name) => arity(name, 1, 2)),
  ...["min", "max"].map((name) => arity(name, 1, Infinity)),
  ...["pow", "mod", "dot"].map((name) => arity(name, 2)),
  arity("clip", 3),
]);

function arity(name: string, least: number, most = least): [string, [number, number]] {
  return [name, [least, most]];
}

/** `max(a)` is a reduction, and `max(a, b)` is not. */
export function reductionOf(name: string, operands: number): Reduction | undefined {
  return ENTRYWISE.has(name) && operands > 1 ? undefined : REDUCTIONS.get(name);
}
