import { parseSum } from "../../problems/parts/sum.js";
import type { ResolvedSubject, SumClaim } from "../../subjects/resolved.js";
import { ownSettings } from "../../subjects/settings.js";
import { isInheritedSum, renamed } from "../../subjects/sum-claims.js";
import { formOf } from "./forms.js";
import { ownScenes } from "./scenes.js";

/**
 * A claim as the code owes it, or else why it does not. An inherited theorem is restated in the code's own step, order
 * of parts and names of points. This runs the subject, so planning must not call it.
 */
export function owedClaim(subject: ResolvedSubject, claim: SumClaim): SumClaim | string {
  if (!isInheritedSum(subject, claim)) return claim;
  const scene = ownScenes(subject).find((each) => each.class === claim.class);
  if (!scene) return `This code is not written for ${claim.class}.`;
  const { step: fixed, isSwapped, names } = formOf(subject, scene);
  // A formula of the user's says how they tune the method, and replaces the theorem's step as one in the code does.
  const own = ownSettings(subject).learningRate;
  const step = fixed ?? (typeof own === "string" && scene.hyper.learningRate === own ? own : undefined);
  const parts = parseSum(claim.class);
  const order = new Map(isSwapped ? parts.map(({ name }, i) => [name, parts[1 - i].name]) : []);
  const missing = (claim.measure?.match(/\b[xpz]\b/g) ?? ["x"]).find(
    (name) => !names.has(name) || (!claim.measure && names.get(name) !== name),
  );
  if (missing)
    return `The theorem is about the point ${missing} of ${subject.algorithm}, and this code yields another.`;
  return {
    ...claim,
    ...(claim.start && { start: renamed(claim.start, order) }),
    ...(claim.measure && { measure: renamed(claim.measure, new Map([...order, ...names])) }),
    hyper: { ...claim.hyper, ...(step !== undefined && { learningRate: step }) },
  };
}

/** The subject with only the claims on sums that it owes, as it owes them. */
export function withOwedClaims(subject: ResolvedSubject): ResolvedSubject {
  if (!subject.sumClaims.some((claim) => isInheritedSum(subject, claim))) return subject;
  const sumClaims = subject.sumClaims.map((claim) => owedClaim(subject, claim));
  // A formula that uses learningRate must see the step that the code takes.
  const { step } = formOf(subject, ownScenes(subject)[0]);
  const hyper = { ...subject.hyper, ...(step !== undefined && { learningRate: step }) };
  return { ...subject, hyper, sumClaims: sumClaims.filter((claim) => typeof claim !== "string") };
}
