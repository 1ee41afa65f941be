import { isAtLastIterate } from "../../contract/claim.js";
import { isHalf } from "../../contract/subject.js";
import { CLOSED } from "../bounds.js";
import {
  type BoundedClaim,
  DOES_NOT_RESCALE,
  isOneStep,
  normalizeClaim,
  normalizeFactor,
  OFF_CLAIM,
  type ProvableClaim,
  questionOfClaim,
  readsStep,
} from "../claim.js";
import { TOO_COARSE } from "../identify.js";
import { MAX_POLYNOMIAL_STEPS, maximaOfSystem } from "../polynomial/bounds.js";
import { verifyContractions } from "../potential/contraction.js";
import { linksOf } from "../potential/links.js";
import { verifyStationary } from "../potential/stationary.js";
import { verifyChain } from "../potential/verify.js";
import type { Layout } from "../potential/window.js";
import { hasProjection, isSplit, type Question, sameQuestion } from "../question.js";
import { repeated } from "../system/settle.js";
import { stateSize } from "../system/system.js";
import { restsUnderTilt } from "../system/tilt.js";
import { Unprovable } from "../unprovable.js";
import { isEndless, type LongProof } from "./proof.js";
import { allowsAnyHorizon, firstStepOf } from "./range.js";

/** A proved bound may pass the claimed one by this share. For a linear rate it is a share of the factor's logarithm. */
export const CERTIFIED_SLACK = 1e-3;

/** A proof, and what it was found to prove. */
export interface Verified {
  proof: LongProof;
  /** At each step from 0, the proved bound as a share of the claimed one. It is 0 where nothing is claimed. */
  ratios: number[];
  /** The ratio that a step may have and still count as proved. */
  mostRatio: number;
  /** For one potential, the K of metric(x_t) ≤ K·factor^t. */
  constant?: number;
}

export function layoutOf({ question, system, argument }: LongProof): Layout {
  const [memory, lead] = ["memory" in argument ? argument.memory : 1, "lead" in argument ? argument.lead : 0];
  return { question, system, memory, lead };
}

/** Throws `Unprovable` unless the proof's system is a method of the kind that its argument assumes. */
export function requireSoundSystem(proof: LongProof): void {
  const { question, coverage } = proof;
  const system = repeated(proof.system, question.steps);
  const steps = system.flatMap(({ calls }) => calls.flatMap(({ step }) => step ?? []));
  if (isHalf(coverage.precision)) throw new Unprovable(`its code ${TOO_COARSE}`);
  const last = proof.system.length - 1;
  const canRepeat = proof.anyHorizon && stateSize(system, last) === system[last].state.length;
  if (isEndless(proof) && !canRepeat) throw new Unprovable("its last step cannot be repeated");
  if (isSplit(question) ? !restsUnderTilt(system) : steps.some((step) => step > 0 || !hasProjection(question))) {
    throw new Unprovable(
      isSplit(question) ? "its method would move away from a minimiser" : "its class has no such prox",
    );
  }
}

/** The question that one potential answers for a claim of a linear rate. The distance bounds every other smooth metric. */
export function rateQuestionOf(claim: ProvableClaim, steps: number, mu: number): Question {
  const metric = isSplit(claim) && claim.metric !== "distance-squared" ? "gap" : "distance-squared";
  return questionOfClaim({ class: claim.class, count: claim.count, metric }, steps, mu);
}

/** The largest factor that counts as proving a claim of a linear rate, with this share of the slack used. */
export function allowedFactor(
  claim: ProvableClaim,
  proof: Pick<LongProof, "question" | "hyper" | "position" | "positions">,
  share = 1,
): number {
  const question = { ...proof.question, metric: claim.metric };
  const claimed = claim.factor === undefined ? 1 : normalizeFactor(claim.factor, proof, question);
  if (claimed === undefined) throw new Unprovable("the factor is not the same at every L, R and horizon");
  return claimed ** (1 - share * CERTIFIED_SLACK);
}

export function isRateProvable(claim: ProvableClaim): boolean {
  return claim.rate === "linear" && ["last", "best"].includes(claim.iterate ?? "last");
}

/** Compares one potential with a claim of a linear rate. `constant` is what verifying that potential gave. */
export function compareRate(
  claim: ProvableClaim | undefined,
  proof: LongProof,
  factor: number,
  constant: number,
): Verified {
  const { question } = proof;
  if (claim && !(isRateProvable(claim) && sameQuestion(question, rateQuestionOf(claim, question.steps, question.mu)))) {
    throw new Unprovable(OFF_CLAIM);
  }
  return { proof, constant, mostRatio: 1, ratios: [0, claim ? factor / allowedFactor(claim, proof) : 1] };
}

function provedLogarithms(claim: BoundedClaim, proof: LongProof, wanted: (t: number) => boolean): number[] {
  const { argument, question, system } = proof;
  const isLast = isAtLastIterate(question);
  if (argument.kind === "contraction" && isOneStep(claim) && isLast) {
    verifyContractions(layoutOf(proof), argument.steps);
    // The repeats of a step start from a state that its own link covers, since that allows any.
    const factors = Array.from(
      { length: question.steps },
      (_, t) => argument.steps[Math.min(t, system.length - 1)].factor,
    );
    return [Number.POSITIVE_INFINITY, ...factors.map((factor) => Math.log2(Math.max(0, factor)))];
  }
  if (argument.kind === "chain" && !isOneStep(claim))
    return verifyChain(linksOf(layoutOf(proof)), argument.potentials, system.length);
  const isPolynomial = question.class === "quadratic" && isLast && system.length <= MAX_POLYNOMIAL_STEPS;
  if (argument.kind === "polynomial" && !isOneStep(claim) && isPolynomial)
    return maximaOfSystem(question, system, wanted);
  throw new Unprovable(OFF_CLAIM);
}

/**
 * Verifies a proof without the solver, and compares it with the claim's own formula. Without a claim it must be of a
 * linear rate. Throws `Unprovable` if it proves nothing.
 */
export function verifyProof(claim: ProvableClaim | undefined, proof: LongProof): Verified {
  const { question, anyHorizon, argument } = proof;
  requireSoundSystem(proof);
  if (claim && (claim.class !== question.class || (anyHorizon && !allowsAnyHorizon(claim, proof.hyper)))) {
    throw new Unprovable(OFF_CLAIM);
  }
  if (claim?.bound === undefined) {
    if (argument.kind !== "stationary") throw new Unprovable(OFF_CLAIM);
    return compareRate(claim, proof, argument.factor, verifyStationary(layoutOf(proof), argument));
  }
  const bounded = claim as BoundedClaim;
  const first = firstStepOf(claim, question.steps, anyHorizon);
  const normal =
    first <= question.steps ? normalizeClaim(bounded, proof, question.steps, question.mu, first) : undefined;
  if (!normal) throw new Unprovable(DOES_NOT_RESCALE);
  if (!sameQuestion(question, normal.question) || (isEndless(proof) && readsStep(bounded.bound))) {
    throw new Unprovable(OFF_CLAIM);
  }
  const { logBounds } = normal;
  const proved = provedLogarithms(bounded, proof, (t) => Number.isFinite(logBounds[t]));
  const ratios = logBounds.map((logBound, t) => (Number.isFinite(logBound) ? 2 ** (proved[t] - logBound) : 0));
  // A slack on one step's factor would compound, so that has only the slack of an exact worst case.
  return { proof, ratios, mostRatio: 1 + (argument.kind === "contraction" ? CLOSED : CERTIFIED_SLACK) };
}
