import * as z from "zod";
import { suggest } from "../math/input-error.js";
import { type Claim, COUNTS, HARD_INSTANCES, ITERATES, METRICS, type StatedClaim, WINDOWS } from "./claim.js";
import { CLASS_NAMES } from "./classes.js";
import type { HyperSpec } from "./hyper.js";
import { choice, exactObject } from "./input.js";

const hyperValue = z.union([z.number(), z.boolean(), z.string()]);
const end = z.union([z.number(), z.string()]);

export const hyperSchema: z.ZodType<HyperSpec> = z.record(
  z.string(),
  z.union(
    [
      hyperValue,
      exactObject({ min: end, max: end, scale: choice(["linear", "log"]).optional(), integer: z.boolean().optional() }),
      exactObject({ oneOf: z.array(hyperValue).min(1) }),
    ],
    "expected a finite number, a formula, { min, max } or { oneOf: [...] }",
  ),
);

export const measureShape = {
  metric: choice(METRICS).optional(),
  iterate: choice(ITERATES).optional(),
  window: choice(WINDOWS).optional(),
  count: choice(COUNTS).optional(),
};

const claimShape = {
  id: z.string().optional(),
  hyper: hyperSchema.optional(),
  bound: z.string().optional(),
  lowerBound: exactObject({ instance: choice(HARD_INSTANCES), bound: z.string() }).optional(),
  from: z.int().min(0).optional(),
  rate: z
    .union(
      [z.number().negative(), z.enum(["linear", "superlinear", "quadratic"])],
      'expected a negative exponent, "linear", "superlinear" or "quadratic"',
    )
    .optional(),
  factor: z.string().optional(),
  kappaExponent: z.number().positive().optional(),
  tight: z.boolean().optional(),
  ...measureShape,
  source: z.string().optional(),
};

export const claimSchema: z.ZodType<Claim> = exactObject({ ...claimShape, class: choice(CLASS_NAMES) });

export const formulasShape = {
  start: z.string().min(1).optional(),
  measure: z.string().min(1).optional(),
  sequences: z.record(z.string(), exactObject({ first: end, next: z.string() })).optional(),
  grants: z.array(choice(["optimum"])).optional(),
};

/** The text of a class is read later, since only the classes themselves know their constants. */
export const classSchema = z.string({ error: () => `missing. ${suggest("", CLASS_NAMES)}` });

export const statedClaimSchema: z.ZodType<StatedClaim> = exactObject({
  ...claimShape,
  ...formulasShape,
  class: classSchema,
  at: z
    .union([z.string().min(1), z.array(z.int().min(1)).min(1)], "expected a formula in k, or a list of steps")
    .optional(),
});
