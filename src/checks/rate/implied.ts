import type { Outcome } from "../../contract/finding.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import { certifyBound } from "../certify/bound.js";
import type { Effort } from "../check.js";
import { boundImplying } from "../sampling/implied-rate.js";

/** A fit sees a few horizons, and may see only a transient. A proof of a bound that falls at the claimed rate outranks it. */
export function vouchByBound(
  subject: ResolvedSubject,
  claim: ResolvedClaim,
  outcome: Outcome,
  effort: Effort,
): Outcome | undefined {
  const bounded = boundImplying(subject, claim);
  // A tight claim can fail by being too slow, of which a bound says nothing.
  if (!bounded || claim.tight) return undefined;
  const certification = certifyBound(subject, bounded, effort.steps);
  if (certification.verdict === "refuted" || !certification.proved) return undefined;
  const isCertified = certification.verdict === "certified";
  if (!isCertified && outcome.verdict === "refuted") return undefined;
  const { counterexample: _, ...rest } = outcome;
  const reason = `The bound ${bounded.bound} falls at this rate, and is ${isCertified ? "certified" : "proved as far as it was tried"}.`;
  return { ...rest, verdict: "holds", details: [reason, `The fit alone did not show it. ${outcome.details[0]}`] };
}
