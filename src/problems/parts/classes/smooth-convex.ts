import { logUniform } from "../../../math/random.js";
import { mixRows } from "../../../math/rows.js";
import { copyOf, dot, freshVector, type Vector } from "../../../math/vector.js";
import { envelope, quadratic } from "../members/functions.js";
import { drawLevels, drawVectors } from "../members/random.js";
import { type Constants, type MemberData, type PartClass, pieces, type Sample, simpleMember } from "../part-class.js";
import { requireCurvature } from "./curvature.js";

function throughSamples(
  samples: readonly Sample<Vector>[],
  values: readonly number[],
  mu: number,
  L: number,
): MemberData {
  const us = samples.map(({ x, g = [] }) => mixRows(1, g, -mu, x));
  return {
    form: "piecewise",
    vectors: samples.map(({ x }, i) => mixRows(1, x, -1 / (L - mu), us[i])),
    numbers: samples.map(({ x }, i) => values[i] - (mu / 2) * dot(x, x) - dot(us[i], us[i]) / (2 * (L - mu))),
  };
}

/** With μ = `least(k)`, which may be negative: μ‖x − y‖²/2 ≤ f(x) − f(y) − ⟨∇f(y), x − y⟩ ≤ L‖x − y‖²/2. */
export function curvatureFrom(least: (k: Constants) => number): Omit<PartClass, "summary" | "constants"> {
  return {
    kind: "function",
    oracles: ["image", "resolvent", "minimizeAlong"],
    fault: (k) => (least(k) < k.L ? undefined : "mu must be below L"),
    shift: (k) => Math.max(0, least(k)),
    conditions: (program, samples, k) => requireCurvature(program, samples, least(k), k.L),
    witness: (samples, values, k) => throughSamples(samples, values, least(k), k.L),
    member({ form, vectors, numbers }, k, { length }) {
      const mu = least(k);
      const clipped = (curvature = k.L): number => Math.min(k.L, Math.max(mu, 0, curvature));
      if (form === "simple") return quadratic(Array.from({ length }, (_, i) => clipped(numbers[i])));
      // Without convexity, a height of less than L‖p‖² would take the function below its minimum.
      const costs = vectors.map((p, i) => Math.max(numbers[i] ?? 0, mu < 0 ? k.L * dot(p, p) : 0) / (k.L - mu));
      return envelope([freshVector(length), ...vectors.map(copyOf)], [0, ...costs], mu, k.L);
    },
    draw(random, dimension, k) {
      if (random.uniform() < 0.3) {
        const curvature = (): number => k.L * logUniform(random, Math.max(1e-5, least(k) / k.L / 3), 3);
        return simpleMember(Array.from({ length: dimension }, curvature));
      }
      const vectors = drawVectors(random, dimension, logUniform(random, 0.3, 4));
      const lift = least(k) < 0 ? k.L : 0;
      const numbers = drawLevels(random, vectors.length, k.L).map(
        (level, i) => level + lift * dot(vectors[i], vectors[i]),
      );
      return { form: "piecewise", vectors, numbers };
    },
    hard: (slope, k) => [
      simpleMember([Math.max(0, least(k)) + slope * k.L, k.L]),
      // This is Huber's function along the first axis.
      pieces(4 * slope * k.L, [4, 0], [-4, 0]),
    ],
  };
}

export const smoothConvex: PartClass = {
  ...curvatureFrom(() => 0),
  summary: "convex, with an L-Lipschitz gradient",
  constants: ["L"],
};

export const smoothStronglyConvex: PartClass = {
  ...curvatureFrom(({ mu }) => mu),
  summary: "mu-strongly convex, with an L-Lipschitz gradient",
  constants: ["L", "mu"],
};

/** A quadratic is given the inequalities of the smooth and strongly convex class, which is larger. */
export const quadraticClass: PartClass = {
  ...smoothStronglyConvex,
  summary: "quadratic, with curvatures from mu to L",
  inexact: true,
  member: (data, k, tilt) => smoothStronglyConvex.member({ ...data, form: "simple" }, k, tilt),
};
