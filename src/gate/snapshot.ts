import * as z from "zod";
import { anyNumber } from "../contract/results.js";
import { PRECISIONS } from "../contract/subject.js";

export const SCORE_COUNT = 20;

/** What a baseline holds of one subject. It is made from fixed seeds, whatever the run's own seed is. */
export const snapshotSchema = z.object({
  name: z.string(),
  /** The subject's `like`, its invariances and its own claims, in words. */
  promises: z.array(z.string()),
  precision: z.enum(PRECISIONS),
  /** Each run on recorded inputs has a digest of its steps. An empty digest means that the subject gave no answer. */
  runs: z.record(z.string(), z.array(anyNumber)),
  /** Proved upper bounds, if the method is fixed-step. */
  worstCases: z.record(z.string(), z.number().positive()),
  /** A score is log₁₀ of the share of the gap that is left, on one of a fixed list of problems. */
  scores: z.array(z.number()).length(SCORE_COUNT),
  /** The same for each of a network's layers, by its shape, after a few steps. Version 0.1 did not record it. */
  layerScores: z.record(z.string(), z.number()).optional(),
});

export type Snapshot = z.infer<typeof snapshotSchema>;
