import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { InputError, suggest } from "../math/input-error.js";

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
