import * as z from "zod";
import { statedClaimSchema } from "./claim-schema.js";
import { CHANGES, type Finding, VERDICTS } from "./finding.js";
import { provedSchema } from "./proved.js";
import { type ShardLabel, shardSchema } from "./shards.js";
import type { StoredFormat } from "./stored.js";

/** All that one run found. Gates and reports read this and nothing else. */
export interface Results {
  /** The arguments that reproduce the run, after "ratecheck". */
  command: string[];
  seed: number;
  versions: { ratecheck: string; node: string };
  findings: Finding[];
  /** This label is present when the results are one part of a split run. */
  shard?: ShardLabel;
  /** The run was interrupted, so findings are missing. */
  partial?: true;
}

/** This schema accepts any double, since a diverged run measures NaN or infinity. */
export const anyNumber = z.custom<number>((value) => typeof value === "number", "expected a number");
const pair = z.tuple([anyNumber, anyNumber]);
const axis = z.object({ label: z.string(), scale: z.enum(["linear", "log"]) });

const plotSchema = z.object({
  title: z.string(),
  caption: z.string().optional(),
  x: axis,
  y: axis,
  series: z.array(
    z.object({
      label: z.string(),
      role: z.enum(["measured", "bound", "worst-case", "fit", "reference", "path", "points"]),
      x: z.array(anyNumber),
      y: z.array(anyNumber),
    }),
  ),
  field: z.object({ x: pair, y: pair, values: z.array(z.array(anyNumber)), levels: z.array(z.number()) }).optional(),
});

const findingSchema = z.object({
  subject: z.string(),
  check: z.string(),
  id: z.string(),
  verdict: z.enum(VERDICTS),
  statement: z.string(),
  details: z.array(z.string()),
  claim: statedClaimSchema.optional(),
  ratio: anyNumber.optional(),
  tried: z.number().optional(),
  rate: z
    .object({
      kind: z.enum(["exponent", "factor", "kappa-exponent", "order"]),
      estimate: anyNumber,
      interval: pair,
      claimed: anyNumber.optional(),
    })
    .optional(),
  plots: z.array(plotSchema).optional(),
  counterexample: z.unknown().optional(),
  proved: provedSchema.optional(),
  certificate: z.unknown().optional(),
  change: z.enum(CHANGES).optional(),
  script: z.string().optional(),
  identity: z.string().optional(),
  note: z.string().optional(),
  known: z.literal(true).optional(),
  waived: z.string().optional(),
  hygiene: z.literal(true).optional(),
  error: z.literal(true).optional(),
  equations: z.object({ of: z.string(), lines: z.array(z.string()) }).optional(),
  file: z.string().optional(),
});

export const RESULTS_FORMAT: StoredFormat<Results> = {
  kind: "results",
  version: 1,
  schema: z.object({
    command: z.array(z.string()),
    seed: z.number(),
    versions: z.object({ ratecheck: z.string(), node: z.string() }),
    findings: z.array(findingSchema),
    shard: shardSchema.optional(),
    partial: z.literal(true).optional(),
  }),
};
