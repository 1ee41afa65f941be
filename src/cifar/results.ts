import * as z from "zod";
import { type Finding, VERDICTS } from "../contract/finding.js";
import { joinShards } from "../contract/shards.js";
import type { StoredFormat } from "../contract/stored.js";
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
  /** A shard has no findings. */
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
        error: z.literal(true).optional(),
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

/** Joins every shard of one experiment into the results that a single command would have given. */
export function mergeCifarResults(parts: readonly { path: string; results: CifarResults }[]): CifarResults {
  const runs = joinShards(
    parts.map(({ path, results: { shard, runs } }) => ({
      path,
      shard: shard && { ...shard, run: shard.experiment },
      items: runs,
    })),
  );
  const { shard: _, ...whole } = parts[0].results;
  return { ...whole, runs, findings: judgeRuns(runs) };
}
