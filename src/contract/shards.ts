import * as z from "zod";
import { InputError } from "../math/input-error.js";

/** A bound is infinite where nothing is proved. */
const bound = z.custom<number>((value) => typeof value === "number");
const horizonSchema = z.object({ steps: z.int(), status: z.string(), upper: bound, lower: bound });
export type Horizon = z.infer<typeof horizonSchema>;

/** Which part of a split run a results file holds. */
export const shardSchema = z.object({
  /** The index counts from 1. */
  index: z.int().positive(),
  count: z.int().positive(),
  /** A hash of all that decides the findings, which every part of one run shares. */
  run: z.string(),
  /** How many findings all the parts hold. */
  total: z.int().nonnegative(),
  /**
   * The subject file or built-in, for replay commands. It is absent for the catalogue and for subjects given in code.
   */
  target: z.string().optional(),
  builtIn: z.boolean(),
  /** For `worst-case`: the figures behind each finding. */
  horizons: z.array(horizonSchema).optional(),
});
export type ShardLabel = z.infer<typeof shardSchema>;

/** What all the shards of a run have in common. */
export type RunIdentity = Pick<ShardLabel, "run" | "total">;

/** What is known of a file that is offered as a shard. */
export interface Part<T> {
  path: string;
  shard?: Pick<ShardLabel, "index" | "count" | "run" | "total">;
  partial?: boolean;
  /** Shard i of n holds items i, i + n, i + 2n, … of the whole. */
  items: readonly T[];
}

type Labelled<T> = Part<T> & Required<Pick<Part<T>, "shard">>;

const MOST_LISTED = 10;

const nameOf = ({ index, count }: { index: number; count: number }): string => `${index}/${count}`;

/** The run that most of the parts belong to, so that the odd one out is the one named. */
function commonest<T>(parts: readonly Labelled<T>[]): Labelled<T> {
  const keyOf = ({ shard }: Labelled<T>): string => `${shard.run}/${shard.count}`;
  const votes = new Map<string, number>();
  for (const part of parts) votes.set(keyOf(part), (votes.get(keyOf(part)) ?? 0) + 1);
  return parts.reduce((best, part) => ((votes.get(keyOf(part)) ?? 0) > (votes.get(keyOf(best)) ?? 0) ? part : best));
}

function byIndex<T>(offered: readonly Part<T>[]): Labelled<T>[] {
  if (offered.length === 0) throw new InputError("There are no results to merge.");
  const whole = offered.find(({ shard }) => !shard);
  if (whole) throw new InputError(`${whole.path} is not a shard: it was written without --shard.`);
  const parts = offered as readonly Labelled<T>[];
  const usual = commonest(parts);
  const { count, run } = usual.shard;
  const found = new Map<number, Labelled<T>>();
  for (const part of parts) {
    const { path, shard } = part;
    if (shard.run !== run) {
      throw new InputError(
        `${path} is from another run than ${usual.path}: their options, code, data or ratecheck versions differ.`,
      );
    }
    if (shard.count !== count) {
      throw new InputError(`${path} is shard ${nameOf(shard)}, but ${usual.path} is from a run split in ${count}.`);
    }
    if (shard.index > count) throw new InputError(`${path} is damaged: there is no shard ${nameOf(shard)}.`);
    const earlier = found.get(shard.index);
    if (earlier) throw new InputError(`${earlier.path} and ${path} are both shard ${nameOf(shard)}.`);
    if (part.partial) {
      throw new InputError(`${path} is partial: shard ${nameOf(shard)} was interrupted. Run that shard again.`);
    }
    found.set(shard.index, part);
  }
  if (found.size < count) {
    const missing: string[] = [];
    for (let index = 1; index <= count && missing.length < MOST_LISTED; index++) {
      if (!found.has(index)) missing.push(nameOf({ index, count }));
    }
    const more = count - found.size - missing.length;
    const list = `${missing.join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
    throw new InputError(`Missing shards: ${list}. Run each with --shard, and merge them all.`);
  }
  return [...found.values()].sort((a, b) => a.shard.index - b.shard.index);
}

/** The items of a split run in the order of a single run, if `parts` are all of its shards, once each and whole. */
export function joinShards<T>(parts: readonly Part<T>[]): T[] {
  const shards = byIndex(parts);
  const length = shards[0].shard.total;
  for (const { path, shard, items } of shards) {
    if (items.length !== Math.ceil((length - shard.index + 1) / shard.count)) {
      throw new InputError(`${path} is damaged: it does not hold the work of shard ${nameOf(shard)}.`);
    }
  }
  return Array.from({ length }, (_, i) => shards[i % shards.length].items[Math.floor(i / shards.length)]);
}
