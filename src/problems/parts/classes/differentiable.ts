import { logUniform } from "../../../math/random.js";
import { type Constants, type MemberData, type PartClass, pieces, simpleMember } from "../part-class.js";
import { convex } from "./convex.js";
import { smoothStronglyConvex } from "./smooth-convex.js";

/** The largest curvature of a member, less μ, lies in this range. A wider one would make mirror steps slow to solve. */
const STEEPEST = { least: 0.1, most: 10 };
/** A kernel's least curvature is this share of its largest, so that each mirror step has one answer. */
const KERNEL_FLOOR = 0.1;

/**
 * Convex and differentiable, with no bound on the curvature. The inequalities are those of a convex function, whose
 * samples these functions can only approach. A member is smooth, and its last number is its largest curvature.
 */
function differentiable(floor: number): Omit<PartClass, "summary" | "constants"> {
  const curvatures = (last = 1, { mu = 0 }: Constants): Constants => {
    const steepest = Math.min(STEEPEST.most, Math.max(STEEPEST.least, last));
    return { mu: mu + floor * steepest, L: mu + steepest };
  };
  const withLast = (data: MemberData, last: number): MemberData => ({ ...data, numbers: [...data.numbers, last] });
  const euclidean: MemberData = simpleMember();
  return {
    kind: "function",
    oracles: ["image", "resolvent"],
    inexact: true,
    shift: convex.shift,
    conditions: convex.conditions,
    witness: () => euclidean,
    member: (data, k, tilt) => smoothStronglyConvex.member(data, curvatures(data.numbers.at(-1), k), tilt),
    draw(random, dimension, k) {
      const last = logUniform(random, STEEPEST.least, STEEPEST.most);
      return withLast(smoothStronglyConvex.draw(random, dimension, curvatures(last, k)), last);
    },
    hard: (slope) => [slope > 0 ? withLast(pieces(4 * slope, [4, 0], [-4, 0]), 1) : euclidean],
  };
}

/** f(x) ≥ f(y) + ⟨∇f(y), x − y⟩. */
export const differentiableConvex: PartClass = {
  ...differentiable(0),
  summary: "convex and differentiable, with no bound on its curvature",
  constants: [],
};

/** h(x) > h(y) + ⟨∇h(y), x − y⟩ for x ≠ y. The difference is the Bregman divergence of x from y. */
export const kernel: PartClass = {
  ...differentiable(KERNEL_FLOOR),
  summary: "strictly convex and differentiable, as the kernel of a Bregman divergence is",
  constants: [],
};

/** h(x) ≥ h(y) + ⟨∇h(y), x − y⟩ + μ‖x − y‖²/2. */
export const stronglyConvexKernel: PartClass = {
  ...kernel,
  summary: "mu-strongly convex and differentiable",
  constants: ["mu"],
};
