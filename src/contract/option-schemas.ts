import * as z from "zod";
import { hyperSchema } from "./claim-schema.js";
import type { OptionSpec, OptionTable, OptionValues } from "./options.js";

const SCHEMAS: { [Kind in keyof OptionValues]: (option: OptionSpec) => z.ZodType<OptionValues[Kind]> } = {
  flag: () => z.boolean(),
  text: () => z.string(),
  numberOrText: () => z.union([z.number(), z.string()]),
  list: () => z.array(z.string()),
  integer: () => z.int(),
  number: () => z.number(),
  count: ({ most = Number.MAX_SAFE_INTEGER }) => z.int().min(1).max(most),
  seconds: () => z.number().positive(),
  hyper: () => hyperSchema,
  shard: () =>
    z
      .object({ index: z.int().min(1), count: z.int().min(1) })
      .refine(({ index, count }) => index <= count, "its index is above its count"),
};

/** The fields of an object's schema, for these options. */
export function optionSchemas(table: OptionTable): z.ZodRawShape {
  return Object.fromEntries(
    Object.entries(table).map(([name, option]) => [name, SCHEMAS[option.kind](option).optional()]),
  );
}
