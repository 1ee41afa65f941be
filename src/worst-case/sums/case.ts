import * as z from "zod";
import type { Program } from "../../math/program.js";
import { type Instance, instanceSchema } from "../../problems/parts/instance.js";
import { type SumQuestion, sumQuestionSchema } from "../../problems/parts/question.js";
import { prove } from "../proof.js";
import { MAX_STEPS } from "../question.js";
import type { Framing } from "./formulate.js";
import { type SumModel, sumModelSchema } from "./model.js";

/** The proof that one model's worst case is at most `upper`. */
export interface SumCase extends Framing {
  question: SumQuestion;
  model: SumModel;
  upper: number;
  /**
   * The multipliers, each under the name of the inequality that it multiplies. If the inequality on size has one, only
   * runs that meet it are covered.
   */
  multipliers: Record<string, number>;
  witness?: Instance;
}

export const sumCaseSchema: z.ZodType<SumCase> = z.object({
  question: sumQuestionSchema(MAX_STEPS),
  model: sumModelSchema,
  upper: z.number(),
  multipliers: z.record(z.string(), z.number()),
  size: z.number().min(1),
  offset: z.number().min(0),
  paired: z.boolean().optional(),
  witness: instanceSchema.optional(),
});

/** A program's coefficients are rounded to doubles as it is formed. The bound is raised by this share for that. */
const FORMING_ERROR = 1e-10;

/** The bound on the measure that the multipliers prove, or else their flaw. */
export function upperBy(program: Program, multipliers: Record<string, number>, offset: number): number | string {
  const proof = prove(program, multipliers);
  return "flaw" in proof ? proof.flaw : proof.bound * (1 + FORMING_ERROR) - offset;
}
