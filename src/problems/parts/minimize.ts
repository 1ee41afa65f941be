import { addScaled, copyOf, dot, freshVector, norm, scale, squaredDistance, type Vector } from "../../math/vector.js";
import { type Member, Unanswerable } from "./part-class.js";

/** Σ weight·member(x) − ⟨linear, x⟩ + curvature·‖x‖²/2, in units in which the problem has size 1. Sets come first. */
export interface WeightedSum {
  members: readonly (readonly [Member, weight: number])[];
  linear: Vector;
  curvature: number;
}

const MAX_PASSES = { spectral: 60, splitting: 500 };
/** A spectral step is at most this many times the safe one, which matters where the function is flat. */
const LONGEST_STEP = 1e3;
/** The splitting converges with any relaxation below 2, and one near 2 is the fastest on strongly convex members. */
const RELAXATION = 1.7;
/** Two points agree if they differ by this share of their size, or of 1. */
const AGREED = 1e-13;
/** Such agreement leaves the minimiser right to about this share, on a problem that converges within the passes. */
export const MINIMIZER_ACCURACY = 1e-11;

function agree(a: Vector, b: Vector): boolean {
  return !(squaredDistance(a, b) > AGREED ** 2 * (1 + dot(a, a)));
}

/** Proximal gradient with Barzilai and Borwein's steps. It is quick, but takes one kinked member at most, and may cycle. */
function bySpectralSteps({ members, linear, curvature }: WeightedSum, guess: Vector): Vector | undefined {
  const smooth = members.filter(([{ image, jump }]) => image && !jump);
  const [kinked, another] = members.filter((entry) => !smooth.includes(entry));
  const steepest = smooth.reduce((sum, [member, weight]) => sum + weight * member.curvature, curvature);
  if (another || steepest === 0) return undefined;
  const gradientAt = (x: Vector): Vector =>
    smooth.reduce(
      (sum, [{ image }, weight]) => addScaled(sum, weight, image?.(x) as Vector),
      addScaled(scale(copyOf(x), curvature), -1, linear),
    );
  let [x, g, step] = [guess, gradientAt(guess), 1 / steepest];
  for (let pass = 0; pass < MAX_PASSES.spectral; pass++) {
    const aim = addScaled(copyOf(x), -step, g);
    const next = kinked?.[0].resolvent?.(aim, step * kinked[1]) ?? aim;
    if (agree(next, x)) return next;
    const [move, gNext] = [addScaled(copyOf(next), -1, x), gradientAt(next)];
    const along = dot(addScaled(g, -1, gNext), move) / -dot(move, move);
    [x, g, step] = [next, gNext, 1 / Math.min(steepest, Math.max(along, steepest / LONGEST_STEP))];
  }
  return undefined;
}

/** Douglas–Rachford splitting on one copy of x for each member. It gives the first member's prox. */
function bySplitting({ members, linear, curvature }: WeightedSum): Vector {
  const { length } = members;
  const steepness = members.reduce((sum, [{ curvature, jump = 0 }, weight]) => sum + weight * (curvature + jump), 0);
  const step = length / (steepness + curvature || norm(linear) || 1);
  const copies = members.map(() => freshVector(linear.length));
  for (let pass = 0; pass < MAX_PASSES.splitting; pass++) {
    const proxes = members.map(([member, weight], i) => member.resolvent?.(copies[i], step * weight) as Vector);
    const common = scale(copyOf(linear), step);
    for (let i = 0; i < length; i++) addScaled(addScaled(common, 2, proxes[i]), -1, copies[i]);
    scale(common, 1 / (length + step * curvature));
    if (proxes.every((x) => agree(common, x))) return proxes[0];
    for (let i = 0; i < length; i++) addScaled(addScaled(copies[i], RELAXATION, common), -RELAXATION, proxes[i]);
  }
  throw new Unanswerable();
}

export function minimizeSum(sum: WeightedSum, guess: Vector): Vector {
  return bySpectralSteps(sum, guess) ?? bySplitting(sum);
}
