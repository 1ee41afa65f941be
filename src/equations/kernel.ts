import { InputError } from "../math/input-error.js";
import type { MatrixOperation } from "./operations.js";
import { SCALAR, type Shape } from "./shapes.js";

// The typed form between equations and code: one tensor's step, with every choice that the settings decide made and
// every shape known. It assumes no target language: `javascript.ts` and `wgsl/` both write from it.

export interface Variable {
  /** The variable's place in `Kernel.variables`. Generated code knows it by this number alone. */
  id: number;
  /** An input is x, g, t, learningRate, size or first. State lasts from step to step, and a temporary does not. */
  role: "input" | "setting" | "constant" | "state" | "temporary";
  name: string;
  shape: Shape;
  /** The variable depends on this tensor's entries, so it stands still in a step without a gradient. */
  own: boolean;
  /** The value of a constant. Sides are kept out of the code, so that tensors of many shapes share it. */
  value?: number;
}

/** The inputs are the first variables of every kernel. `first` is 1 until the tensor has had a gradient. */
export const INPUT_IDS = { t: 0, learningRate: 1, size: 2, first: 3, x: 4, g: 5 } as const;

export type Value = { shape: Shape; own: boolean } & (
  | { kind: "number"; value: number }
  | { kind: "read"; variable: Variable }
  /** One of `ENTRYWISE`, or `divideOrZero`. */
  | { kind: "apply"; name: string; operands: Value[] }
);

export type Combination = "sum" | "max" | "min";

/** What a combination of no numbers is. */
export const NEUTRAL: Record<Combination, number> = { sum: 0, max: -Infinity, min: Infinity };

export interface Store {
  target: Variable;
  value: Value;
  /** The target starts each loop neutral, and gathers the entries along every axis that it lacks. */
  combine?: Combination;
}

/** A loop runs its stores, in order, at each entry of `shape`. It reads no scalar that it changes. */
export interface Loop {
  kind: "loop";
  shape: Shape;
  stores: Store[];
}

export type Instruction =
  | Loop
  | { kind: "scalar"; target: Variable; value: Value }
  /** `sides` are the lengths that the operation needs, in the order of its function in `matrix.ts`. */
  | { kind: "matrix"; name: MatrixOperation; target: Variable; operands: Variable[]; sides: number[] }
  | { kind: "if"; condition: Value; body: Instruction[]; otherwise: Instruction[] }
  | { kind: "repeat"; count: Value; body: Instruction[] };

/** A point that all tensors must reach before any goes on: a reduction over them all, or a new gradient. */
export interface Exchange {
  /** Exchanges happen in this order, and tensors that have reached the same one take part in it. */
  position: number;
  operation: Combination | "gradient";
  source: Variable;
  target: Variable;
}

export interface Phase {
  instructions: Instruction[];
  exchange?: Exchange;
}

export interface Kernel {
  variables: Variable[];
  phases: Phase[];
}

/**
 * This limit is far above the five or so steps of a Newton–Schulz iteration, and low enough that a step always ends.
 */
const MAX_REPEATS = 1000;

export function repeats(count: number): number {
  if (Number.isInteger(count) && count >= 0 && count <= MAX_REPEATS) return count;
  throw new InputError(`equations: a repeat needs a whole number from 0 to ${MAX_REPEATS}, but was given ${count}.`);
}

export function literal(value: number): Value {
  return { kind: "number", value, shape: SCALAR, own: false };
}

export function read(variable: Variable): Value {
  return { kind: "read", variable, shape: variable.shape, own: variable.own };
}

export function variablesIn(value: Value): Variable[] {
  return value.kind === "read" ? [value.variable] : value.kind === "apply" ? value.operands.flatMap(variablesIn) : [];
}
