import * as z from "zod";
import type { Row } from "../../math/rows.js";
import { addScaled, copyOf, difference, freshVector, type Vector } from "../../math/vector.js";

/**
 * How a method goes from x_t to x_{t+1}. No term depends on where the origin is, so whatever the weights are, a method
 * that starts on a minimiser stays there. Each row holds weights on the step's terms, which are the vectors of the
 * state and then one for each call: the gradient, or the result of the prox less x_t. No row ends in a zero.
 */
export interface Step {
  /** The point of each call, less x_t. `step` is present for a prox or a projection. */
  calls: { at: Row; step?: number }[];
  /** x_{t+1} − x_t. */
  move: Row;
  /** The vectors that the method remembers besides x_{t+1}. */
  state: Row[];
}

/** A fixed-step method as a linear system with a small state, which is empty at the start. */
export type System = Step[];

export const MAX_STATE = 6;
export const MAX_CALLS_PER_STEP = 6;

/** Weights outside these sizes could overflow or underflow in the products that a proof keeps exact. */
export const WEIGHT_SIZES = { least: 1e-30, most: 1e30 };

const rowSchema = z
  .array(z.number())
  .refine((row) => row.at(-1) !== 0, "it ends in a zero")
  .refine(
    (row) => row.every((w) => w === 0 || (Math.abs(w) >= WEIGHT_SIZES.least && Math.abs(w) <= WEIGHT_SIZES.most)),
    "a weight is out of range",
  );

export function usesOnlyThePast(system: System): boolean {
  return system.every(({ calls, move, state }, t) => {
    const held = stateSize(system, t);
    return (
      calls.every(({ at }, k) => at.length <= held + k) &&
      [move, ...state].every(({ length }) => length <= held + calls.length)
    );
  });
}

export const systemSchema: z.ZodType<System> = z
  .array(
    z.object({
      calls: z.array(z.object({ at: rowSchema, step: z.number().min(0).optional() })).max(MAX_CALLS_PER_STEP),
      move: rowSchema,
      state: z.array(rowSchema).max(MAX_STATE),
    }),
  )
  .min(1)
  .refine(usesOnlyThePast, "a point depends on a later call");

export function rowsOfStep({ calls, move, state }: Step): Row[] {
  return [...calls.map(({ at }) => at), move, ...state];
}

/** How many vectors the method remembers besides x_t. */
export function stateSize(system: System, t: number): number {
  return t === 0 ? 0 : system[t - 1].state.length;
}

/** The call of this step whose prox gave x_{t+1}, or −1. */
export function proxBehindIterate(system: System, t: number): number {
  const { calls, move } = system[t];
  const call = move.length - 1 - stateSize(system, t);
  const isResult = calls[call]?.step !== undefined && move.every((w, i) => w === Number(i === move.length - 1));
  return isResult ? call : -1;
}

/** Adds the row's combination of the terms to `sum`. */
export function addRow(sum: Vector, row: Row, terms: readonly Vector[]): Vector {
  for (let i = 0; i < row.length; i++) if (row[i] !== 0) addScaled(sum, row[i], terms[i]);
  return sum;
}

/** Answers a call at `point` with a gradient or, given a `step`, with the result of a prox. */
export type Answer = (point: Vector, step: number | undefined, row: Row, terms: readonly Vector[]) => Vector;

/** Runs a system from x₀, and yields x_1, x_2, … with the terms that made each. */
export function* simulate(system: System, x0: Vector, answer: Answer): Generator<{ x: Vector; terms: Vector[] }> {
  let x = x0;
  let terms: Vector[] = [];
  for (const { calls, move, state } of system) {
    for (const { at, step } of calls) {
      const answered = answer(addRow(copyOf(x), at, terms), step, at, terms);
      terms.push(step === undefined ? answered : difference(answered, x));
    }
    x = addRow(copyOf(x), move, terms);
    yield { x, terms };
    const used = terms;
    terms = state.map((row) => addRow(freshVector(x.length), row, used));
  }
}
