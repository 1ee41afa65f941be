import * as z from "zod";
import type { Claim } from "../contract/claim.js";
import { claimSchema } from "../contract/claim-schema.js";
import type { StoredFormat } from "../contract/stored.js";
import { type Coverage, coverageSchema } from "./identify.js";
import { type LongProof, longProofSchema } from "./long/proof.js";
import { type Model, modelSchema } from "./model.js";
import { MAX_STEPS, type Question, questionSchemaUpTo } from "./question.js";
import { type Settings, settingsShape } from "./run.js";
import { type SumCase, sumCaseSchema } from "./sums/case.js";
import { type SumChain, sumChainSchema } from "./sums/long/chain.js";
import { type Witness, witnessSchema } from "./witness.js";

/** The proof that one model's worst case is at most `upper`. */
export interface ProvedCase extends Settings {
  question: Question;
  model: Model;
  upper: number;
  /** The multipliers, each under the name of the inequality that it multiplies. */
  multipliers: Record<string, number>;
  coverage: Coverage;
  /** The worst function found, on which `replay` runs the code if it is given. */
  witness?: Witness;
}

/**
 * A certificate covers the coefficients that it lists. That the code follows them was tested, as far as `coverage`
 * says.
 */
export interface Certificate {
  subject: string;
  /** If present, each proof is also one of this claim, at its own steps and settings. */
  claim?: Claim;
  /** Exact worst cases, each at one horizon. */
  cases: ProvedCase[];
  /** Proofs for every step of a run. */
  proofs: LongProof[];
  /** Worst cases on sums of parts, each at one horizon. */
  sums?: SumCase[];
  /** Proofs for every step of a run on a sum of parts. */
  sumChains?: SumChain[];
}

const caseSchema: z.ZodType<ProvedCase> = z
  .object({
    question: questionSchemaUpTo(MAX_STEPS),
    ...settingsShape,
    model: modelSchema,
    upper: z.number(),
    multipliers: z.record(z.string(), z.number()),
    coverage: coverageSchema,
    witness: witnessSchema.optional(),
  })
  .refine(({ question, model }) => model.iterates.length === question.steps + 1, "it needs one iterate for each step");

/** Code that reads the horizon has some thirty proofs at each of its settings. */
const MOST_PROOFS = 10_000;

export const CERTIFICATE_FORMAT: StoredFormat<Certificate> = {
  kind: "certificate",
  version: 2,
  schema: z
    .object({
      subject: z.string(),
      claim: claimSchema.optional(),
      cases: z.array(caseSchema).max(MOST_PROOFS),
      proofs: z.array(longProofSchema).max(MOST_PROOFS),
      sums: z.array(sumCaseSchema).max(MOST_PROOFS).optional(),
      sumChains: z.array(sumChainSchema).max(MOST_PROOFS).optional(),
    })
    .refine(
      ({ cases, proofs, sums = [], sumChains = [] }) =>
        [cases, proofs, sums, sumChains].filter(({ length }) => length > 0).length === 1,
      "it must hold either cases or proofs",
    ),
  migrations: { 1: (content) => ({ ...content, proofs: [] }) },
};
