import * as z from "zod";
import { describeMeasure } from "../../contract/claim.js";
import { claimSchema } from "../../contract/claim-schema.js";
import { isRandomClass } from "../../contract/classes.js";
import type { Outcome } from "../../contract/finding.js";
import { drawnKeys } from "../../contract/hyper.js";
import { parseData } from "../../contract/stored.js";
import { createRandom } from "../../math/random.js";
import { resolveClaim } from "../../subjects/resolve.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import { describeSettings } from "../bound/explain.js";
import { reasonToSkip } from "../bound/index.js";
import { drawPositions } from "../bound/search.js";
import type { Check, Effort } from "../check.js";
import { isSecondary, stepBudget } from "../sampling/budget.js";
import { MAX_STEPS } from "../sampling/trial.js";
import { fitExponent } from "./exponent.js";
import { fitFactor, fitKappaExponent } from "./linear.js";
import type { RateInput, RateResult } from "./rate.js";

interface RateKind {
  name: string;
  applies(claim: ResolvedClaim): boolean;
  describe(claim: ResolvedClaim): string;
  fit(input: RateInput): RateResult;
}

const counterexampleSchema = z.object({
  claim: claimSchema,
  positions: z.record(z.string(), z.number().min(0).max(1)),
  budget: z.number().min(1).max(MAX_STEPS),
  steps: z.int().min(1).max(MAX_STEPS).optional(),
});

/** Ranges of hyperparameters are tried at the middle, at both ends and at one random point. */
export function rangeDraws(claim: ResolvedClaim, seed: number): RateInput["positions"][] {
  const keys = drawnKeys(claim.hyper);
  const all = (position: number): RateInput["positions"] => Object.fromEntries(keys.map((key) => [key, position]));
  return keys.length > 0 ? [all(0.5), all(1), all(0), drawPositions(claim, createRandom(seed))] : [{}];
}

function rateCheckOf(kind: RateKind): Check {
  const statementOf = (claim: ResolvedClaim): string =>
    `${kind.describe(claim)} on ${claim.class}${claim.tight ? ", tight" : ""}`;

  const fitAt = (input: RateInput): Outcome => {
    const { subject: _, ...counterexample } = input;
    const result = kind.fit(input);
    return {
      ...result,
      statement: statementOf(input.claim),
      claim: input.claim,
      details: [...result.details, ...describeSettings(input.claim.hyper)],
      ...(result.verdict === "refuted" && { counterexample }),
    };
  };

  const fitOverRanges = (subject: ResolvedSubject, claim: ResolvedClaim, { seed, steps }: Effort): Outcome => {
    const reason = reasonToSkip(subject, claim);
    if (reason) return { verdict: "skipped", statement: statementOf(claim), claim, details: [reason] };
    const outcomes: Outcome[] = [];
    for (const positions of rangeDraws(claim, seed)) {
      const outcome = fitAt({ subject, claim, positions, budget: stepBudget(subject, claim), steps });
      if (outcome.verdict === "refuted") return outcome;
      outcomes.push(outcome);
    }
    const undecided = outcomes.find(({ verdict }) => verdict === "inconclusive");
    // The user did not ask for this claim, and it is our own thrift that left it open.
    if (undecided && isSecondary(subject, claim)) return { ...undecided, verdict: "skipped" };
    return undecided ?? outcomes[0];
  };

  return {
    name: kind.name,
    plan: (subject) =>
      subject.claims
        .filter((claim) => kind.applies(claim) && !isRandomClass(claim.class))
        .map((claim) => ({ id: claim.id, run: (effort) => fitOverRanges(subject, claim, effort) })),
    replay(subject, counterexample) {
      const schema = counterexampleSchema.refine(
        ({ claim }) => kind.applies(claim as ResolvedClaim),
        "it claims no such rate",
      );
      const stored = parseData("The counterexample", schema, counterexample);
      return fitAt({ ...stored, subject, claim: resolveClaim(subject, stored.claim) });
    },
  };
}

export const rateCheck: Check = rateCheckOf({
  name: "rate",
  applies: ({ rate }) => typeof rate === "number" || rate === "linear",
  describe(claim) {
    if (claim.rate !== "linear") return `${describeMeasure(claim)} = O(t^${claim.rate})`;
    return `${describeMeasure(claim)} falls linearly${claim.factor ? `, by the factor ${claim.factor},` : ""}`;
  },
  fit: (input) => (input.claim.rate === "linear" ? fitFactor(input) : fitExponent(input, input.claim.rate as number)),
});

export const conditioningCheck: Check = rateCheckOf({
  name: "conditioning",
  applies: ({ kappaExponent }) => kappaExponent !== undefined,
  describe: ({ kappaExponent }) => `steps needed = O(κ^${kappaExponent})`,
  fit: (input) => fitKappaExponent(input, input.claim.kappaExponent as number),
});
