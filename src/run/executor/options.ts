import * as z from "zod";
import { parseInput } from "../../contract/claim-schema.js";
import type { TargetOptions } from "../../subjects/target.js";

/** The options that decide only how a target is run, and never what is found. */
export interface ExecutorOptions extends TargetOptions {
  /** How many processes to start. By default one for each core, up to 8, as far as the work repays starting them. */
  workers?: number;
  /** Aborting kills the workers. */
  signal?: AbortSignal;
}

const EXECUTOR_OPTIONS = {
  python: z.string().optional(),
  timeout: z.number().positive().optional(),
  workers: z.int().min(1).max(256).optional(),
  signal: z.instanceof(AbortSignal).optional(),
};

/** Separates the options that decide what is found from the executor's, which it validates. */
export function splitOptions<T extends ExecutorOptions>(options: T): [Omit<T, keyof ExecutorOptions>, ExecutorOptions] {
  const { python, timeout, workers, signal, ...rest } = options;
  return [rest, parseInput("Options", z.object(EXECUTOR_OPTIONS), { python, timeout, workers, signal })];
}
