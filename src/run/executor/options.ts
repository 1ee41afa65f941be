import * as z from "zod";
import { parseInput } from "../../contract/input.js";
import { optionSchemas } from "../../contract/option-schemas.js";
import { EXECUTOR_OPTIONS, type OptionsOf } from "../../contract/options.js";

export interface ExecutorOptions extends OptionsOf<typeof EXECUTOR_OPTIONS> {
  /** Aborting kills the workers. */
  signal?: AbortSignal;
}

const schema = z.object({ ...optionSchemas(EXECUTOR_OPTIONS), signal: z.instanceof(AbortSignal).optional() });

export function parseExecutorOptions(options: ExecutorOptions): ExecutorOptions {
  return parseInput("Options", schema, options);
}

export function withoutExecutorOptions<T extends ExecutorOptions>(options: T): Omit<T, keyof ExecutorOptions> {
  return Object.fromEntries(Object.entries(options).filter(([name]) => !(name in schema.shape))) as T;
}
