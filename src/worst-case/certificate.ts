import * as z from "zod";
import type { Claim } from "../contract/claim.js";
import { claimSchema, hyperSchema } from "../contract/claim-schema.js";
import type { StoredFormat } from "../contract/stored.js";
import { PRECISIONS } from "../contract/subject.js";
import type { Coverage } from "./identify.js";
import { type Model, modelSchema } from "./model.js";
import { type Question, questionSchema } from "./question.js";
import type { Settings } from "./run.js";
import { type Witness, witnessSchema } from "./witness.js";

/** The proof that one model's worst case is at most `upper`. */
export interface ProvedCase extends Settings {
  question: Question;
  model: Model;
  upper: number;
  /** By the name of the inequality that each multiplies. */
  multipliers: Record<string, number>;
  coverage: Coverage;
  /** The worst function found, on which `replay` runs the code if it is given. */
  witness?: Witness;
}

/** It covers the coefficients that it lists. That the code follows them was tested, as far as `coverage` says. */
export interface Certificate {
  subject: string;
  /** If present, each case also proves this claim at its own horizon and settings. */
  claim?: Claim;
  cases: ProvedCase[];
}

const caseSchema: z.ZodType<ProvedCase> = z
  .object({
    question: questionSchema,
    hyper: hyperSchema,
    position: z.number().min(0).max(1),
    model: modelSchema,
    upper: z.number(),
    multipliers: z.record(z.string(), z.number()),
    coverage: z.object({
      horizons: z.array(z.int()),
      dimensions: z.array(z.int()),
      sizes: z.tuple([z.number(), z.number()]),
      precision: z.enum(PRECISIONS),
      rescales: z.boolean(),
    }),
    witness: witnessSchema.optional(),
  })
  .refine(({ question, model }) => model.iterates.length === question.steps + 1, "it needs one iterate for each step");

export const CERTIFICATE_FORMAT: StoredFormat<Certificate> = {
  kind: "certificate",
  version: 1,
  schema: z.object({ subject: z.string(), claim: claimSchema.optional(), cases: z.array(caseSchema).min(1).max(1000) }),
};
