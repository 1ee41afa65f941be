import { drawnKeys } from "../../contract/hyper.js";
import type { Precision } from "../../contract/subject.js";
import { createRandom, type Random } from "../../math/random.js";
import type { ResolvedClaim } from "../../subjects/resolved.js";
import type { Sizes } from "./horizon-sweep.js";
import type { ClaimTrial, SampledSubject } from "./trial.js";

// The constants and settings at which claims are tried.

/** Shifting further than this would leave no step that is evidence. */
export const MAX_SHIFT: Record<Precision, number> = { float64: 1000, float32: 1, bfloat16: 0, float16: 0 };
/** The problems of the plotted envelope. */
export const ENVELOPE_SIZES = { scale: 1, radius: 1, kappa: 100 };

export function drawPositions(claim: ResolvedClaim, random: Random): ClaimTrial["positions"] {
  // Bounds are most often broken at the ends of a range, so a fifth of the draws land on one.
  return Object.fromEntries(
    drawnKeys(claim.hyper).map((key) => [key, Math.min(1, Math.max(0, 1.25 * random.uniform() - 0.125))]),
  );
}

/** Ranges of hyperparameters are tried at the middle, at both ends and at one random point. */
export function rangeDraws(claim: ResolvedClaim, seed: number): ClaimTrial["positions"][] {
  const keys = drawnKeys(claim.hyper);
  const all = (position: number): ClaimTrial["positions"] => Object.fromEntries(keys.map((key) => [key, position]));
  return keys.length > 0 ? [all(0.5), all(1), all(0), drawPositions(claim, createRandom(seed))] : [{}];
}

export type Pose = Omit<Sizes, "kappa">;

/**
 * Rates are measured with L = R = 1, in one dimension, about the origin. Those are also where a misplaced L, a dropped
 * coordinate and a pull towards 0 do no harm, so each rate is tried in these poses too.
 */
export const AWKWARD_POSES: readonly Pose[] = [
  { scale: 37, radius: 0.3, dimension: 3, rotated: true, shift: 1 },
  { scale: 0.11, radius: 20, dimension: 2, rotated: true, shift: 1 },
];

/** A solver stops at its own absolute tolerance, so its problems are large enough to stay well above that. */
export function sizesFor(subject: SampledSubject, kappa: number, pose: Pose = { scale: 1, radius: 1 }): Sizes {
  const size = subject.solve ? 1e4 : 1;
  return { dimension: subject.dimension ?? 1, ...pose, scale: size * pose.scale, radius: size * pose.radius, kappa };
}
