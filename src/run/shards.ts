import { createHash } from "node:crypto";
import type { Shard } from "../contract/options.js";
import { VERSION } from "../contract/package.js";
import type { ShardLabel } from "../contract/shards.js";
import { isBuiltInTarget, isFileTarget, type Target } from "../subjects/target.js";
import { hashSources, type SourceOptions } from "./sources/hash.js";

/** A run as one shard, whose label identifies the run however it is split. */
export const WHOLE: Shard = { index: 1, count: 1 };

/** The order in which options were typed changes nothing. */
function sortKeys(_: string, value: unknown): unknown {
  const isRecord = typeof value === "object" && value !== null && !Array.isArray(value);
  return isRecord ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/**
 * Deals jobs out in turn, so that every shard gets some of each cost. `settings` is all that decides the findings,
 * apart from the jobs and the target's code; the hash of the three lets `merge` refuse a shard of another run.
 */
export async function takeShard<T>(
  jobs: readonly T[],
  shard: Shard | undefined,
  target: Target,
  settings: object,
  options: SourceOptions,
): Promise<{ jobs: readonly T[]; shard?: ShardLabel }> {
  if (!shard) return { jobs };
  const { index, count } = shard;
  const name = typeof target === "string" ? target : undefined;
  const code = isFileTarget(target) ? await hashSources(target, options) : name;
  const run = createHash("sha256")
    .update(JSON.stringify([VERSION, code, settings], sortKeys))
    .update(JSON.stringify(jobs))
    .digest("hex")
    .slice(0, 16);
  return {
    jobs: jobs.filter((_, position) => position % count === index - 1),
    shard: { index, count, run, total: jobs.length, target: name, builtIn: isBuiltInTarget(target) },
  };
}
