import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { InputError, suggest } from "../math/input-error.js";
import { type Claim, HARD_INSTANCES, ITERATES, METRICS, type StatedClaim, WINDOWS } from "./claim.js";
import { CLASS_NAMES } from "./classes.js";
import type { HyperSpec } from "./hyper.js";

/** An object whose misspelt keys are refused, with the nearest right one. */
export function exactObject<Fields extends z.ZodRawShape>(fields: Fields): z.ZodObject<Fields, z.core.$strict> {
  return z.strictObject(fields, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `unknown key "${issue.keys[0]}". ${suggest(issue.keys[0], Object.keys(fields))}`
        : undefined,
  });
}

export function choice<const Name extends string>(names: readonly Name[]): z.ZodType<Name> {
  return z.enum(names, {
    error: ({ input }) =>
      input === undefined
        ? `missing. ${suggest("", names)}`
        : `unknown value "${input}". ${suggest(`${input}`, names)}`,
  });
}

/** Validates what a user wrote, naming `owner` and the first field that is wrong. */
export function parseInput<T>(owner: string, schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const { issues } = result.error;
  // A misspelt key also leaves the right one missing; the misspelling is the cause.
  const { path, message } = issues.find((issue) => issue.code === "unrecognized_keys") ?? issues[0];
  const where = path.length > 0 ? `${toDotPath(path)}: ` : "";
  throw new InputError(`${owner}: ${where}${message.replace(/([^.?])$/, "$1.")}`);
}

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
  metric: choice(METRICS).optional(),
  iterate: choice(ITERATES).optional(),
  window: choice(WINDOWS).optional(),
  count: choice(["gradients", "iterations"]).optional(),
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
