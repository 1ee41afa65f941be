import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import { isBuiltIn, isInherited } from "../../subjects/settings.js";

// Effort is counted in steps and never in time, so that results do not depend on the machine.

const STEPS_PER_CLAIM = 200_000;
/** Shared among a subject's claims. float32 code is mostly a tensor library, at 30 µs a step; a pipe costs 150 µs. */
const STEPS_PER_SUBJECT = { float64: 1_600_000, float32: 32_000, remote: 9_000 };
const LEAST_STEPS_PER_CLAIM = 400;

export const LONGEST_HORIZON = 4096;
/** A search reaches a horizon in about this many times its steps. */
const SEARCH_COST = 24;

/** Whether a step is likely to cost a hundred times what plain JavaScript does. */
export function isCostly(subject: ResolvedSubject): boolean {
  return !isBuiltIn(subject) && (subject.remote === true || precisionOf(subject) !== "float64");
}

/** A costly subject's inherited claims get little effort, since conformance already ties it to its built-in. */
export function isSecondary(subject: ResolvedSubject, claim: ResolvedClaim): boolean {
  return isCostly(subject) && isInherited(subject, claim);
}

export function stepBudget(subject: ResolvedSubject, claim?: ResolvedClaim): number {
  if (subject.remote && claim && isSecondary(subject, claim)) return LEAST_STEPS_PER_CLAIM;
  const kind = subject.remote ? "remote" : isCostly(subject) ? "float32" : "float64";
  return Math.min(STEPS_PER_CLAIM, Math.max(LEAST_STEPS_PER_CLAIM, STEPS_PER_SUBJECT[kind] / subject.claims.length));
}

export function affordableHorizon(budget: number): number {
  return Math.min(LONGEST_HORIZON, 2 ** Math.round(Math.log2(budget / SEARCH_COST)));
}
