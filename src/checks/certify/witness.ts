import * as z from "zod";
import { describeBound, describeClaim } from "../../contract/claim.js";
import { claimSchema } from "../../contract/claim-schema.js";
import type { Outcome } from "../../contract/finding.js";
import { parseData } from "../../contract/stored.js";
import { formatNumber } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { norm } from "../../math/vector.js";
import { oracleOf } from "../../problems/problem.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { describeSwing, lastingSwing } from "../../worst-case/attack/cycles.js";
import { CLOSED } from "../../worst-case/bounds.js";
import { type BoundedClaim, evaluateClaim } from "../../worst-case/claim.js";
import { MAX_PROVED_STEPS } from "../../worst-case/long/proof.js";
import { isLipschitz, type Question, questionSchemaUpTo, UNIT, type Units } from "../../worst-case/question.js";
import { attain, type Code, describeSettings, iteratesOf, settingsShape } from "../../worst-case/run.js";
import { describeWitness, witnessSchema } from "../../worst-case/witness.js";
import { memberOf } from "../../worst-case/witness-function.js";

const counterexampleSchema = z.object({
  ...settingsShape,
  witness: witnessSchema,
  question: questionSchemaUpTo(MAX_PROVED_STEPS),
  claim: claimSchema.refine(({ bound, rate }) => bound !== undefined || rate === "linear", "it has no bound"),
  seed: z.int(),
  /** The relative excess that rounding could explain. */
  tolerance: z.number().min(CLOSED),
});
export type WitnessCounterexample = z.infer<typeof counterexampleSchema>;

/** Whether a counterexample came from the search for a worst case, and not from sampling. */
export function isWitnessCounterexample(counterexample: unknown): boolean {
  return typeof counterexample === "object" && counterexample !== null && "witness" in counterexample;
}

function describeProblem({ witness, ...settings }: WitnessCounterexample, question: Question, units: Units): string {
  const constants = [isLipschitz(question) ? "G = 1" : "L = 1", `R = ${formatNumber(units.length)}`];
  if (question.mu > 0) constants.push(`μ = ${formatNumber(question.mu)}`);
  const parts = [describeWitness(question, witness), ...constants, describeSettings(settings, question)];
  return `Worst problem found: ${parts.filter(Boolean).join(", ")}.`;
}

/** Runs the subject on a stored witness. A bound is compared with its own formula, and a linear rate must converge. */
export function replayWitness(subject: ResolvedSubject, input: unknown): Outcome {
  const counterexample = parseData("The counterexample", counterexampleSchema, input);
  const { witness, tolerance, claim } = counterexample;
  const { metric, iterate, window, count } = claim;
  const question = { ...counterexample.question, metric, iterate, window, count };
  if (question.class !== claim.class) throw new InputError("The counterexample is damaged: it names two classes.");
  const code: Code = { ...counterexample, subject };
  const member = memberOf(question, witness);
  const { x0, gap } = member;
  const units = question.start.distance === 1 ? UNIT : { length: norm(x0), curvature: 1 };
  const problem = describeProblem(counterexample, question, units);
  const judged = (broken: boolean, outcome: Omit<Outcome, "verdict">): Outcome =>
    broken ? { ...outcome, verdict: "refuted", counterexample } : { ...outcome, verdict: "holds" };

  if (claim.bound === undefined) {
    const swing = lastingSwing(code, question, witness);
    const fate = swing === undefined ? "It converges on this problem." : describeSwing(question, witness, swing);
    return judged(swing !== undefined, { statement: describeClaim(claim), details: [fate, problem], claim });
  }
  const bounded = claim as BoundedClaim;
  // A solver shows only its trial points, and is judged by the best of them, up to the step at which it returns.
  const judgedAt: Question = subject.solve ? { ...question, iterate: "best", window: "all" } : question;
  const ratio = attain(code, judgedAt, witness, units) / evaluateClaim(bounded, code, question, units, gap(x0));
  const hasReturned = subject.solve && !iteratesOf(code, question, x0, oracleOf(member, code.seed), units).regular;
  const broken = ratio > 1 + tolerance && !hasReturned;
  const fate = `${broken ? "Broken" : "Not broken"} at step ${question.steps}: the measure is ${formatNumber(ratio, 7)} times the bound.`;
  return judged(broken, { statement: describeBound(bounded), details: [fate, problem], claim, ratio });
}
