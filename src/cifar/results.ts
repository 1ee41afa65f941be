import * as z from "zod";
import { type Finding, VERDICTS } from "../contract/finding.js";
import type { StoredFormat } from "../contract/stored.js";
import { InputError } from "../math/input-error.js";
import { judgeRuns } from "./conclusions.js";
import type { DataLabel } from "./data/dataset.js";
import { type RunResult, runResultSchema } from "./run.js";

export interface CifarResults {
  /** The arguments that reproduce the whole experiment, after "ratecheck". */
  command: string[];
  versions: { ratecheck: string; node: string };
  data: DataLabel;
  /** Whatever else a reader should know, such as that the machine was shared. */
  note?: string;
  runs: RunResult[];
  /** Empty in a shard. */
  findings: Finding[];
  /** Shard `index` of `count`, from 1, has runs index, index + count, … of the experiment's `total`. */
  shard?: { index: number; count: number; total: number; experiment: string };
}

export const CIFAR_FORMAT: StoredFormat<CifarResults> = {
  kind: "cifar",
  version: 1,
  schema: z.object({
    command: z.array(z.string()),
    versions: z.object({ ratecheck: z.string(), node: z.string() }),
    data: z.object({ kind: z.string(), fingerprint: z.string(), train: z.number(), test: z.number() }),
    note: z.string().optional(),
    runs: z.array(runResultSchema),
    findings: z.array(
      z.object({
        subject: z.string(),
        check: z.string(),
        id: z.string(),
        verdict: z.enum(VERDICTS),
        statement: z.string(),
        details: z.array(z.string()),
      }),
    ),
    shard: z
      .object({
        index: z.int().positive(),
        count: z.int().positive(),
        total: z.int().positive(),
        experiment: z.string(),
      })
      .optional(),
  }),
};

const LISTED = 10;

/** Joins every shard of one experiment into the results that a single command would have given. */
export function mergeCifarResults(parts: readonly { path: string; results: CifarResults }[]): CifarResults {
  if (parts.length === 0) throw new InputError("There are no results to merge.");
  const first = parts[0].results.shard;
  const byIndex = new Map<number, (typeof parts)[number]>();
  for (const part of parts) {
    const { path, results } = part;
    const { shard } = results;
    if (!shard || !first) throw new InputError(`${path} is not a shard: it was written without --shard.`);
    if (shard.experiment !== first.experiment || shard.count !== first.count || shard.total !== first.total) {
      throw new InputError(
        `${path} and ${parts[0].path} are shards of different experiments: ` +
          "their options, images, optimizer code or number of shards differ.",
      );
    }
    const earlier = byIndex.get(shard.index);
    if (earlier) throw new InputError(`${earlier.path} and ${path} are both shard ${shard.index}/${shard.count}.`);
    const expected = Math.ceil((shard.total - shard.index + 1) / shard.count);
    if (shard.index > shard.count || results.runs.length !== expected) {
      throw new InputError(`${path} is damaged: its runs are not those of shard ${shard.index}/${shard.count}.`);
    }
    byIndex.set(shard.index, part);
  }
  const { count, total } = first as NonNullable<typeof first>;
  if (byIndex.size < count) {
    const missing: string[] = [];
    for (let i = 1; i <= count && missing.length < LISTED; i++) if (!byIndex.has(i)) missing.push(`${i}/${count}`);
    const more = count - byIndex.size > LISTED ? ", …" : "";
    throw new InputError(`Missing shards: ${missing.join(", ")}${more}. Run each with --shard, and merge them all.`);
  }
  const runs = Array.from(
    { length: total },
    (_, i) => byIndex.get((i % count) + 1)?.results.runs[Math.floor(i / count)] as RunResult,
  );
  const { shard: _, ...whole } = parts[0].results;
  return { ...whole, runs, findings: judgeRuns(runs) };
}
