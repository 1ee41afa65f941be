import type { StatedClaim } from "../../contract/claim.js";
import { questionFrom, type Stated } from "../../problems/parts/question.js";
import { describeSum } from "../../worst-case/sums/explain.js";

/** A bound or a start that uses T, where the bound does not use t, speaks of the last step alone. */
export function isAboutHorizon({ bound = "", start = "" }: Stated): boolean {
  const usesHorizon = (text: string): boolean => /(?:\b|_)T\b(?!\s*\()/.test(text);
  return usesHorizon(start) || (/\bT\b/.test(bound) && !/\bt\b/.test(bound));
}

export function describeSumBound(claim: StatedClaim): string {
  const { at, bound } = claim;
  const step = isAboutHorizon(claim) ? "T" : at ? `t = ${typeof at === "string" ? at : at.join(", ")}` : "t";
  return describeSum(questionFrom(claim, 1), `≤ ${bound}`, step, "R²");
}

function speedOf({ rate, factor }: StatedClaim): string {
  return rate === "linear" ? `linearly${factor ? `, by the factor ${factor},` : ""}` : `as O(t^${rate})`;
}

export function describeSumRate(claim: StatedClaim): string {
  return describeSum(questionFrom(claim, 1), `falls ${speedOf(claim)}`, "t", "R²");
}

/** All that a claim on a sum of parts asserts, in one line. */
export function describeSumClaim(claim: StatedClaim): string {
  if (claim.bound === undefined) return describeSumRate(claim);
  return `${describeSumBound(claim)}${claim.rate === undefined ? "" : `; it falls ${speedOf(claim).replace(/,$/, "")}`}`;
}
