import { addScaled, copyOf, freshVector, norm, scale, squaredDistance, type Vector } from "../../math/vector.js";
import { type Member, Unanswerable } from "./part-class.js";

const MAX_PASSES = 500;
/** Any value below 2 converges, and one near 2 is the fastest on strongly convex members. */
const RELAXATION = 1.7;
/** The members' proxes must agree to this share of their size. */
const AGREED = 1e-13;
/** That leaves the minimiser right to about this share, on a problem that converges within the passes. */
export const MINIMIZER_ACCURACY = 1e-11;

/**
 * The minimiser of Σ weight·member(x) − ⟨linear, x⟩ + curvature·‖x‖²/2, by Douglas–Rachford splitting on one copy of x for
 * each member. It is the first member's prox, so it lies in that member if that is a set.
 */
export function minimizeSum(members: readonly [Member, weight: number][], linear: Vector, curvature: number): Vector {
  const { length } = members;
  const steepness = members.reduce(
    (sum, [member, weight]) => sum + weight * (member.curvature + (member.jump ?? 0)),
    0,
  );
  const step = length / (steepness + curvature || norm(linear) || 1);
  const copies = members.map(() => freshVector(linear.length));
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const proxes = members.map(([member, weight], i) => member.resolvent?.(copies[i], step * weight) as Vector);
    const common = scale(copyOf(linear), step);
    for (let i = 0; i < length; i++) addScaled(addScaled(common, 2, proxes[i]), -1, copies[i]);
    scale(common, 1 / (length + step * curvature));
    const enough = (AGREED * (norm(common) + step * norm(linear))) ** 2;
    if (proxes.every((x) => !(squaredDistance(x, common) > enough))) return proxes[0];
    for (let i = 0; i < length; i++) addScaled(addScaled(copies[i], RELAXATION, common), -RELAXATION, proxes[i]);
  }
  throw new Unanswerable();
}
