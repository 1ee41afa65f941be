import { createHash } from "node:crypto";
import { VERSION } from "../contract/package.js";
import type { Results } from "../contract/results.js";

/** Part `index` of `count`, from 1. */
export interface Shard {
  index: number;
  count: number;
}

/**
 * Deals jobs out in turn, so that every shard gets some of each cost. `identity` is all that decides the findings,
 * apart from the jobs themselves; its hash lets `merge` refuse a shard of another run.
 */
export function takeShard<T>(
  jobs: readonly T[],
  shard: Shard | undefined,
  identity: unknown,
): { jobs: readonly T[]; shard: Results["shard"] } {
  if (!shard) return { jobs, shard };
  const order = [...jobs.keys()].filter((position) => position % shard.count === shard.index - 1);
  const run = createHash("sha256")
    .update(JSON.stringify([VERSION, identity, jobs]))
    .digest("hex")
    .slice(0, 16);
  return { jobs: order.map((position) => jobs[position]), shard: { ...shard, run, order } };
}
