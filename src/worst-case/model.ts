import * as z from "zod";
import { MAX_STEPS } from "./question.js";

/**
 * A point as coefficients, with trailing zeros left off. With x* at the origin, coefficient 0 multiplies x₀ and
 * coefficient k + 1 multiplies the answer to call k: ∇f(x) − μx for a gradient, and the result for a prox.
 */
export type Coefficients = number[];

export interface Call {
  at: Coefficients;
  /** Present for a prox or a projection. A projection's step is the weight of the gradients in its argument. */
  step?: number;
}

/** A fixed-step method: each point that it visits is a fixed linear combination of what it has seen. */
export interface Model {
  calls: Call[];
  /** x_0 … x_N. */
  iterates: Coefficients[];
}

/** A gradient and a prox at each step of the longest horizon, and one more of each. */
export const MAX_MODEL_CALLS = 2 * MAX_STEPS + 2;

const coefficients = z.array(z.number()).refine((row) => row.at(-1) !== 0, "it ends in a zero");

export const modelSchema: z.ZodType<Model> = z
  .object({
    calls: z.array(z.object({ at: coefficients, step: z.number().min(0).optional() })).max(MAX_MODEL_CALLS),
    iterates: z.array(coefficients),
  })
  .refine(
    ({ calls, iterates }) =>
      calls.every(({ at }, k) => at.length <= k + 1) && iterates.every(({ length }) => length <= calls.length + 1),
    "a point depends on a later call",
  );

export function trimmed(x: ArrayLike<number>): Coefficients {
  let length = x.length;
  while (length > 0 && x[length - 1] === 0) length--;
  const row = new Array<number>(length);
  for (let i = 0; i < length; i++) row[i] = x[i];
  return row;
}

export function sameCoefficients(a: Coefficients, b: Coefficients): boolean {
  return a.length === b.length && a.every((value, i) => value === b[i]);
}
