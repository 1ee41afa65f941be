import * as z from "zod";
import type { Auditing } from "../audit/checks.js";
import type { StatedClaim } from "../contract/claim.js";
import { statedClaimSchema } from "../contract/claim-schema.js";
import type { Finding } from "../contract/finding.js";
import { exactObject, parseInput } from "../contract/input.js";
import { optionSchemas } from "../contract/option-schemas.js";
import { CAMPAIGN_OPTIONS, EXECUTOR_OPTIONS, type OptionsOf, pickOptions, SHARD_OPTION } from "../contract/options.js";
import type { Gating } from "../gate/baseline-check.js";
import { DEFAULT_SEED } from "../math/random.js";
import type { ExecutorOptions } from "./executor/options.js";

/** The options that decide what is found. */
export interface Campaign extends OptionsOf<typeof CAMPAIGN_OPTIONS> {
  /** Test this one claim, instead of every check that applies. */
  claim?: StatedClaim;
}

/** A campaign as it travels to each worker. */
export interface Work extends Campaign {
  /** The only subjects to run, all of which the target is known to have. */
  among?: readonly string[];
  gating?: Gating;
  auditing?: Auditing;
}

/** The options that decide only how the work is done. */
export interface Execution extends ExecutorOptions, OptionsOf<typeof SHARD_OPTION> {
  /** Aborting returns the findings so far, marked `partial`. */
  signal?: AbortSignal;
  onProgress?(done: number, total: number, finding: Finding): void;
}

export interface CheckOptions extends Campaign, Execution {}

const optionsSchema = exactObject({
  ...optionSchemas({ ...CAMPAIGN_OPTIONS, ...EXECUTOR_OPTIONS, ...SHARD_OPTION }),
  claim: statedClaimSchema.optional(),
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: z.unknown().optional(),
});

export function campaignOf(options: CheckOptions): Campaign {
  parseInput("Options", optionsSchema, options);
  return { seed: DEFAULT_SEED, ...pickOptions(options, CAMPAIGN_OPTIONS), claim: options.claim };
}
