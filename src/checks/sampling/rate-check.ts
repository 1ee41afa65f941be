import * as z from "zod";
import { claimSchema } from "../../contract/claim-schema.js";
import type { Outcome } from "../../contract/finding.js";
import { parseData } from "../../contract/stored.js";
import type { OwnProblem } from "../../contract/subject.js";
import { formatCount } from "../../math/format.js";
import { belongsTo } from "../../problems/own.js";
import type { Problem } from "../../problems/problem.js";
import { excuseOf } from "../../subjects/excuses.js";
import { isInherited } from "../../subjects/inheritance.js";
import { resolveClaim } from "../../subjects/plain-claims.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import { rateOwed } from "../../subjects/self-tuning.js";
import { type Certification, withCertification } from "../certify/certification.js";
import { isWitnessCounterexample, replayWitness } from "../certify/witness.js";
import type { Check, Effort } from "../check.js";
import { findOwnProblem, ownProblemOf, reasonToSkip } from "./claims.js";
import { describeError, describeSettings } from "./describe.js";
import { Memory } from "./memory.js";
import { rangeDraws } from "./ranges.js";
import { searchWithSurrogate } from "./surrogate.js";
import { type ClaimTrial, positionsSchema, type SampledSubject, type Surrogate, stepsSchema } from "./trial.js";

/** One fit of a rate. All of it but the subject is the counterexample. */
export type RateInput<Spending = { budget: number }> = Spending & {
  subject: SampledSubject;
  claim: ResolvedClaim;
  positions: ClaimTrial["positions"];
  /** The longest horizon, where the user has said. */
  steps?: number;
};

export type RateResult = Pick<Outcome, "verdict" | "details" | "rate" | "plots">;

/** What differs between the checks of rates. */
interface RateKind<Spending> {
  name: string;
  applies(claim: Pick<ResolvedClaim, "class" | "rate" | "kappaExponent">): boolean;
  describe(claim: ResolvedClaim): string;
  spending(subject: ResolvedSubject, effort: Effort): Spending;
  spendingSchema: z.ZodType<Spending>;
  fit(input: RateInput<Spending>): RateResult;
  /** Judges the rate on a single problem, which can break it but never establish it. */
  fitOn?(input: RateInput<Spending>, problem: Problem): RateResult;
  /** A better outcome than that of the fits, where something else establishes the rate. */
  vouch?(subject: ResolvedSubject, claim: ResolvedClaim, outcome: Outcome, effort: Effort): Outcome | undefined;
  /** Proves or breaks a claim whose fits all hold, where that can be tried. */
  certify?(subject: ResolvedSubject, claim: ResolvedClaim): Certification | undefined;
}

export function describeRate(claim: ResolvedClaim, tight = claim.tight): string {
  const { rate, factor } = claim;
  const speed = rate === "linear" ? `falls linearly${factor ? `, by the factor ${factor},` : ""}` : `= O(t^${rate})`;
  return `${describeError(claim)} ${speed} on ${claim.class}${tight ? ", tight" : ""}`;
}

/** Fits a rate at each draw of the claim's settings, and reports the least favourable. */
export function rateCheckOf<Spending>(kind: RateKind<Spending>): Check {
  const fits = new Memory<[RateResult, Surrogate | undefined]>();
  const fitOf = (input: RateInput<Spending>): [RateResult, Surrogate | undefined] => {
    const { subject, ...data } = input;
    return fits.recall([subject], data, () =>
      searchWithSurrogate(subject, input.claim, (code) => [kind.fit({ ...input, subject: code }), code.surrogate]),
    );
  };

  const fitAt = (input: RateInput<Spending>): Outcome => {
    const { subject: _, ...counterexample } = input;
    const [result, surrogate] = fitOf(input);
    return {
      ...result,
      statement: kind.describe(input.claim),
      claim: input.claim,
      details: [...result.details, ...(surrogate?.describe() ?? []), ...describeSettings(input.claim.hyper)],
      ...(result.verdict === "refuted" && { counterexample }),
    };
  };

  /** The same on one of the subject's own problems. */
  const fitOnOwn = async (input: RateInput<Spending>, own: OwnProblem): Promise<Outcome> => {
    const { subject, ...counterexample } = input;
    const problem = await ownProblemOf(subject, own, input.claim.class);
    const result = kind.fitOn?.(input, problem) ?? { verdict: "holds", details: [] };
    return {
      ...result,
      statement: kind.describe(input.claim),
      claim: input.claim,
      ...(result.verdict === "refuted" && { counterexample: { ...counterexample, ownProblem: own.name } }),
    };
  };

  const fitOverRanges = async (subject: ResolvedSubject, claim: ResolvedClaim, effort: Effort): Promise<Outcome> => {
    const problems = kind.fitOn ? (subject.problems ?? []).filter((own) => belongsTo(own, claim.class)) : [];
    const outcomes: Outcome[] = [];
    const shared = { subject, claim, ...kind.spending(subject, effort), steps: effort.steps };
    const inputs = rangeDraws(claim, effort.seed).map((positions) => ({ ...shared, positions }));
    for (const input of inputs) {
      outcomes.push(fitAt(input));
      for (const own of problems) outcomes.push(await fitOnOwn(input, own));
      const refutation = outcomes.find(({ verdict }) => verdict === "refuted");
      if (refutation) return refutation;
    }
    const undecided = outcomes.find(({ verdict }) => verdict !== "holds");
    if (undecided) return undecided;
    const [first] = outcomes;
    if (problems.length > 0)
      first.details.push(`It was also tried on ${formatCount(problems.length, "problem")} of your own.`);
    // A proof of the built-in's own theorem could only turn `holds` into `certified`, which a gate treats alike.
    const isBuiltIns = isInherited(subject, claim) && inputs.every((input) => fitOf(input)[1]?.builtIn);
    const certification = effort.gating && isBuiltIns ? undefined : kind.certify?.(subject, claim);
    return certification ? withCertification(first, certification) : first;
  };

  const checkRate = async (subject: ResolvedSubject, claim: ResolvedClaim, effort: Effort): Promise<Outcome> => {
    const reason = reasonToSkip(subject, claim);
    if (!reason) {
      const outcome = await fitOverRanges(subject, claim, effort);
      return outcome.verdict === "holds" || outcome.verdict === "certified"
        ? outcome
        : (kind.vouch?.(subject, claim, outcome, effort) ?? outcome);
    }
    const skipped: Outcome = { verdict: "skipped", statement: kind.describe(claim), claim, details: [reason] };
    const owed = reason === excuseOf(subject, claim) ? rateOwed(subject, claim) : undefined;
    if (!owed) return skipped;
    const outcome = await fitOverRanges(subject, owed, effort);
    if (outcome.verdict === "inconclusive") return { ...skipped, details: [reason, ...outcome.details] };
    const why = `This code tunes itself for ${claim.class}, so it owes that class's rate, though not the theorem's constants.`;
    return { ...outcome, details: [...outcome.details, why] };
  };

  const counterexampleSchema = z
    .object({
      claim: claimSchema.refine(kind.applies, "it claims no such rate"),
      positions: positionsSchema,
      steps: stepsSchema.optional(),
      ownProblem: z.string().optional(),
    })
    .and(kind.spendingSchema);

  return {
    name: kind.name,
    plan: (subject) =>
      subject.claims
        .filter(kind.applies)
        .map((claim) => ({ id: claim.id, run: (effort) => checkRate(subject, claim, effort) })),
    replay(subject, counterexample) {
      if (kind.certify && isWitnessCounterexample(counterexample)) return replayWitness(subject, counterexample);
      const stored = parseData("The counterexample", counterexampleSchema, counterexample);
      const input = { ...stored, subject, claim: resolveClaim(subject, stored.claim) };
      return stored.ownProblem === undefined
        ? fitAt(input)
        : fitOnOwn(input, findOwnProblem(subject, stored.ownProblem));
    },
  };
}
