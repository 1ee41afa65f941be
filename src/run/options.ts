import * as z from "zod";
import { MAX_STEPS } from "../checks/sampling/trial.js";
import type { Claim } from "../contract/claim.js";
import { claimSchema, exactObject, hyperSchema, parseInput } from "../contract/claim-schema.js";
import type { Finding } from "../contract/finding.js";
import type { HyperSpec } from "../contract/hyper.js";
import type { Gating } from "../gate/baseline-check.js";
import { DEFAULT_SEED } from "../math/random.js";
import { MAX_DIMENSION } from "../problems/spec.js";
import { type ExecutorOptions, splitOptions } from "./executor/options.js";
import type { Shard } from "./shards.js";

/** The options that decide what is found. */
export interface Campaign {
  /** The default is 1. */
  seed?: number;
  /** Repeat every check with this many consecutive seeds. */
  seeds?: number;
  /** Random problems for each claim. The default is 100. */
  runs?: number;
  /** The horizon of every random problem, instead of a mix of up to 4,096 steps. */
  steps?: number;
  /** The dimension of every random problem, instead of a mix of up to 200. */
  dimension?: number;
  /** Test this one claim, instead of every check that applies. */
  claim?: Claim;
  /** Settings that override those of every claim. */
  hyper?: HyperSpec;
  /** Only the subject with this name. */
  subject?: string;
  /** Only these kinds of check. */
  only?: readonly string[];
}

/** A campaign as it travels with each job. */
export interface Work extends Campaign {
  gating?: Gating;
}

/** The options that decide only how the work is done. */
export interface Execution extends ExecutorOptions {
  shard?: Shard;
  /** Aborting returns the findings so far, marked `partial`. */
  signal?: AbortSignal;
  onProgress?(done: number, total: number, finding: Finding): void;
}

export interface CheckOptions extends Campaign, Execution {}

const count = (max: number): z.ZodOptional<z.ZodInt> => z.int().min(1).max(max).optional();
const optionsSchema = exactObject({
  seed: z.int().optional(),
  seeds: count(10_000),
  runs: count(10_000_000),
  steps: count(MAX_STEPS),
  dimension: count(MAX_DIMENSION),
  claim: claimSchema.optional(),
  hyper: hyperSchema.optional(),
  subject: z.string().optional(),
  only: z.array(z.string()).optional(),
  shard: z
    .object({ index: z.int().min(1), count: z.int().min(1) })
    .refine(({ index, count }) => index <= count, "its index is above its count")
    .optional(),
  onProgress: z.unknown().optional(),
});

export function campaignOf(options: CheckOptions): Campaign {
  parseInput("Options", optionsSchema, splitOptions(options)[0]);
  const { seed = DEFAULT_SEED, seeds, runs, steps, dimension, claim, hyper, subject, only } = options;
  return { seed, seeds, runs, steps, dimension, claim, hyper, subject, only };
}
