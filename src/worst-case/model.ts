import * as z from "zod";
import type { Row } from "../math/rows.js";
import { MAX_STEPS } from "./question.js";

export interface Call {
  at: Row;
  /**
   * The step is present for a prox or a projection. A projection's step is the weight of the gradients in its argument.
   */
  step?: number;
}

/**
 * A fixed-step method: each point that it visits is a fixed linear combination of what it has seen. With x* at the
 * origin, entry 0 of a point's row multiplies x₀, and entry k + 1 multiplies the answer to call k. That answer is
 * ∇f(x) − μx for a gradient, and the result for a prox. No row ends in a zero.
 */
export interface Model {
  calls: Call[];
  /** x_0 … x_N. */
  iterates: Row[];
}

/** This allows a gradient and a prox at each step of the longest horizon, and one more of each. */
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
