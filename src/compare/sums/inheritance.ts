import type { HyperSetting } from "../../contract/hyper.js";
import { parseFormula } from "../../math/formula.js";
import { parseSum } from "../../problems/parts/sum.js";
import type { ResolvedSubject, SumClaim } from "../../subjects/resolved.js";
import { builtInOf, ownSettings } from "../../subjects/settings.js";
import { isInheritedSum, renamed, sumTheoremsOf } from "../../subjects/sum-claims.js";
import { formOf } from "./forms.js";
import { ownScenes } from "./scenes.js";

/** Whether a step is at most the theorem's own, at any L. */
function isAllowed(step: number | string, most: HyperSetting | undefined): boolean {
  if (most === undefined) return true;
  return [1e-4, 1e4].every((L) => {
    const [taken, limit] = [step, most].map((formula) => parseFormula(String(formula)).evaluate({ L, R: 1, T: 1 }));
    return taken <= limit * (1 + 1e-6);
  });
}

/**
 * A claim as the code owes it, or else why it does not. An inherited theorem is restated in the code's own step, order
 * of parts and names of points. This runs the subject, so planning must not call it.
 */
export function owedClaim(subject: ResolvedSubject, claim: SumClaim): SumClaim | string {
  if (!isInheritedSum(subject, claim)) return claim;
  const scene = ownScenes(subject).find((each) => each.class === claim.class);
  if (!scene) return `This code is not written for ${claim.class}.`;
  const { step: fixed, isSwapped, names } = formOf(subject, scene);
  const builtIn = builtInOf(subject) as ResolvedSubject;
  const own = ownSettings(subject).learningRate;
  const step = fixed ?? (typeof own === "string" && scene.hyper.learningRate === own ? own : undefined);
  // A method whose own step needs L converges only within the theorem's range, and any other merely owes no such bound.
  const needsShortStep = typeof builtIn.hyper?.learningRate === "string";
  const allowed = sumTheoremsOf(builtIn.name).find(({ id }) => id === claim.id)?.hyper?.learningRate;
  if (step !== undefined && !needsShortStep && !isAllowed(step, allowed))
    return `This code steps by ${step}, and the theorem is about shorter steps.`;
  const parts = parseSum(claim.class);
  if (isSwapped && parts[0].className !== parts[1].className)
    return "This code takes the parts in the other order, and the theorem is about the built-in's.";
  const order = new Map(isSwapped ? parts.map(({ name }, i) => [name, parts[1 - i].name]) : []);
  const missing = (claim.measure?.match(/\b[xpz]\b/g) ?? ["x"]).find(
    (name) => !names.has(name) || (!claim.measure && names.get(name) !== name),
  );
  if (missing) return `The theorem is about the point ${missing} of ${builtIn.name}, and this code yields another.`;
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
  return { ...subject, sumClaims: sumClaims.filter((claim) => typeof claim !== "string") };
}
