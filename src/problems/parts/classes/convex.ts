import { logUniform } from "../../../math/random.js";
import { mixRows } from "../../../math/rows.js";
import { copyOf, dot, freshVector, type Vector } from "../../../math/vector.js";
import { maximum, quadratic } from "../members/functions.js";
import { drawLevels, drawVectors } from "../members/random.js";
import { type Member, type MemberData, type PartClass, pieces, simpleMember } from "../part-class.js";
import { requireCurvature } from "./curvature.js";

export function maximumOf({ vectors, numbers }: Omit<MemberData, "form">, mu: number, { length }: Vector): Member {
  const drops = vectors.map((_, i) => Math.max(0, numbers[i] ?? 0));
  return maximum([freshVector(length), ...vectors.map(copyOf)], [0, ...drops], mu);
}

/** Closed and convex, and perhaps infinite: f_i ≥ f_j + ⟨g_j, x_i − x_j⟩ + μ‖x_i − x_j‖²/2 for all pairs. */
export const convex: PartClass = {
  kind: "function",
  summary: "closed and convex, with no bound on its subgradients",
  constants: [],
  oracles: ["resolvent"],
  multivalued: true,
  shift: ({ mu = 0 }) => mu,
  conditions: (program, samples, { mu = 0 }) => requireCurvature(program, samples, mu, Number.POSITIVE_INFINITY),
  witness(samples, values, { mu = 0 }) {
    const vectors = samples.map(({ x, g = [] }) => mixRows(1, g, -mu, x));
    const numbers = samples.map(({ x }, i) => dot(vectors[i], x) + (mu / 2) * dot(x, x) - values[i]);
    return { form: "piecewise", vectors, numbers };
  },
  member(data, { mu = 0 }, tilt) {
    if (data.form === "piecewise") return maximumOf(data, mu, tilt);
    return quadratic(Array.from(tilt, (_, i) => Math.max(mu, data.numbers[i] ?? 0)));
  },
  draw(random, dimension) {
    const steepness = logUniform(random, 1e-4, 1e3);
    if (random.uniform() < 0.2) {
      const numbers = Array.from({ length: dimension }, () => steepness * logUniform(random, 1e-3, 1));
      return simpleMember(numbers);
    }
    const vectors = drawVectors(random, dimension, steepness);
    return { form: "piecewise", vectors, numbers: drawLevels(random, vectors.length, steepness / 3) };
  },
  hard: (slope) => [
    pieces(0, [slope, 0], [-slope, 0]),
    // A steep valley at a small angle to the first axis.
    pieces(0, [1e3 * slope, 1e3], [-1e3 * slope, -1e3]),
  ],
};

export const stronglyConvex: PartClass = {
  ...convex,
  summary: "closed and mu-strongly convex, with no bound on its subgradients",
  constants: ["mu"],
};
