import * as z from "zod";
import { describeMeasure } from "../../contract/claim.js";
import { claimSchema } from "../../contract/claim-schema.js";
import { isRandomClass } from "../../contract/classes.js";
import type { Outcome } from "../../contract/finding.js";
import { parseData } from "../../contract/stored.js";
import { resolveClaim } from "../../subjects/resolve.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import { describeSettings } from "../bound/explain.js";
import { reasonToSkip } from "../bound/index.js";
import type { Check, Effort } from "../check.js";
import { rangeDraws } from "../rate/index.js";
import { budgetFor } from "./effort.js";
import { type ExpectedRateInput, positionsSchema, stepsSchema } from "./experiment.js";
import { fitExpectedExponent } from "./exponent.js";
import { fitExpectedFactor } from "./linear.js";

function applies({ class: name, rate }: Pick<ResolvedClaim, "class" | "rate">): boolean {
  return isRandomClass(name) && (typeof rate === "number" || rate === "linear");
}

function statementOf(claim: ResolvedClaim): string {
  const { rate, factor, tight } = claim;
  const speed = rate === "linear" ? `falls linearly${factor ? `, by the factor ${factor},` : ""}` : `= O(t^${rate})`;
  return `E[${describeMeasure(claim)}] ${speed} on ${claim.class}${tight && rate !== "linear" ? ", tight" : ""}`;
}

function fitAt(input: ExpectedRateInput): Outcome {
  const { subject: _, ...counterexample } = input;
  const { claim } = input;
  const result = claim.rate === "linear" ? fitExpectedFactor(input) : fitExpectedExponent(input, claim.rate as number);
  const untested = claim.rate === "linear" && (claim.tight || claim.kappaExponent !== undefined);
  return {
    ...result,
    statement: statementOf(claim),
    claim,
    details: [
      ...result.details,
      ...describeSettings(claim.hyper),
      ...(untested ? ["With random gradients, a linear rate's tight and kappaExponent are not tested."] : []),
    ],
    ...(result.verdict === "refuted" && { counterexample }),
  };
}

function checkRate(subject: ResolvedSubject, claim: ResolvedClaim, effort: Effort): Outcome {
  const reason = reasonToSkip(subject, claim);
  if (reason) return { verdict: "skipped", statement: statementOf(claim), claim, details: [reason] };
  const { seed, steps } = effort;
  const budget = budgetFor(subject, claim, effort);
  let shown: Outcome | undefined;
  for (const positions of rangeDraws(claim, seed)) {
    const outcome = fitAt({ subject, claim, positions, seed, budget, steps });
    if (outcome.verdict === "refuted") return outcome;
    if (!shown || outcome.verdict !== "holds") shown = outcome;
  }
  return shown as Outcome;
}

const amount = z.number().min(1).max(1e12);
const counterexampleSchema = z.object({
  claim: claimSchema.refine(applies, "it claims no such rate"),
  positions: positionsSchema,
  seed: z.int(),
  budget: z.object({ steps: amount, limit: amount }),
  steps: stepsSchema.optional(),
});

export const expectedRateCheck: Check = {
  name: "expected-rate",
  plan: (subject) =>
    subject.claims
      .filter(applies)
      .map((claim) => ({ id: claim.id, run: (effort) => checkRate(subject, claim, effort) })),
  replay(subject, counterexample) {
    const stored = parseData("The counterexample", counterexampleSchema, counterexample);
    return fitAt({ ...stored, subject, claim: resolveClaim(subject, stored.claim) });
  },
};
