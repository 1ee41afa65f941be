import * as z from "zod";
import { claimSchema } from "../../contract/claim-schema.js";
import type { Outcome } from "../../contract/finding.js";
import { parseData } from "../../contract/stored.js";
import { resolveClaim } from "../../subjects/resolve.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import { type Certification, withCertification } from "../certify/certification.js";
import { isWitnessCounterexample, replayWitness } from "../certify/witness.js";
import type { Check, Effort } from "../check.js";
import { reasonToSkip } from "./claims.js";
import { describeError, describeSettings } from "./describe.js";
import { rangeDraws } from "./ranges.js";
import { searchWithSurrogate } from "./surrogate.js";
import { type ClaimTrial, positionsSchema, type SampledSubject, stepsSchema } from "./trial.js";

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
  const fitAt = (input: RateInput<Spending>): Outcome => {
    const { subject, ...counterexample } = input;
    const [result, surrogate] = searchWithSurrogate(
      subject,
      input.claim,
      (code) => [kind.fit({ ...input, subject: code }), code.surrogate] as const,
    );
    return {
      ...result,
      statement: kind.describe(input.claim),
      claim: input.claim,
      details: [...result.details, ...(surrogate?.describe() ?? []), ...describeSettings(input.claim.hyper)],
      ...(result.verdict === "refuted" && { counterexample }),
    };
  };

  const fitOverRanges = (subject: ResolvedSubject, claim: ResolvedClaim, effort: Effort): Outcome => {
    const reason = reasonToSkip(subject, claim);
    if (reason) return { verdict: "skipped", statement: kind.describe(claim), claim, details: [reason] };
    const outcomes: Outcome[] = [];
    for (const positions of rangeDraws(claim, effort.seed)) {
      const outcome = fitAt({
        subject,
        claim,
        positions,
        ...kind.spending(subject, effort),
        steps: effort.steps,
      });
      if (outcome.verdict === "refuted") return outcome;
      outcomes.push(outcome);
    }
    const undecided = outcomes.find(({ verdict }) => verdict !== "holds");
    const certification = undecided ? undefined : kind.certify?.(subject, claim);
    return certification ? withCertification(outcomes[0], certification) : (undecided ?? outcomes[0]);
  };

  const counterexampleSchema = z
    .object({
      claim: claimSchema.refine(kind.applies, "it claims no such rate"),
      positions: positionsSchema,
      steps: stepsSchema.optional(),
    })
    .and(kind.spendingSchema);

  return {
    name: kind.name,
    plan: (subject) =>
      subject.claims
        .filter(kind.applies)
        .map((claim) => ({ id: claim.id, run: (effort) => fitOverRanges(subject, claim, effort) })),
    replay(subject, counterexample) {
      if (kind.certify && isWitnessCounterexample(counterexample)) return replayWitness(subject, counterexample);
      const stored = parseData("The counterexample", counterexampleSchema, counterexample);
      return fitAt({ ...stored, subject, claim: resolveClaim(subject, stored.claim) });
    },
  };
}
