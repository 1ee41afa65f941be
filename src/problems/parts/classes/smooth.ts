import { type Expression, formOf, type Program, requireConvex, scaled, squared, sumOf } from "../../../math/program.js";
import { logUniform } from "../../../math/random.js";
import { mixRows, type Row } from "../../../math/rows.js";
import { copyOf, dot, freshVector, type Vector } from "../../../math/vector.js";
import { envelope, quadratic } from "../members/functions.js";
import { drawLevels, drawVectors } from "../members/random.js";
import type { Constants, MemberData, PartClass, Sample } from "../part-class.js";

/**
 * Functions whose curvature lies from μ to L (Taylor, Hendrickx and Glineur 2017). With u = g − μx, w = x − u/(L − μ) and
 * c = f − μ‖x‖²/2 − ‖u‖²/(2(L − μ)), samples come from one exactly when c_i ≥ c_j + ⟨u_j, w_i − w_j⟩ for all pairs.
 * L may be infinite. The result is f at each sample.
 */
export function requireCurvature(program: Program, samples: readonly Sample[], mu: number, L: number): Expression[] {
  const vector = (row: Row): number => program.vector(formOf(row));
  const points = samples.map(({ name, x, g = [] }) => {
    const u = mixRows(1, g, -mu, x);
    return { name, x: vector(mixRows(1, x, -1 / (L - mu), u)), g: vector(u), f: program.newValue() };
  });
  requireConvex(program, points, true);
  return points.map(({ g, f }, i) => ({
    products: [
      ...(Number.isFinite(L) ? [squared(0.5 / (L - mu), g)] : []),
      ...(mu === 0 ? [] : [squared(mu / 2, vector(samples[i].x))]),
    ],
    values: [[1, f]],
  }));
}

/** States weight·‖g‖² + level·f ≤ 0 at each sample. */
export function requireOfGradients(
  program: Program,
  label: string,
  samples: readonly Sample[],
  values: readonly Expression[],
  [weight, level]: readonly [number, number],
): void {
  for (const [i, { name, g = [] }] of samples.entries()) {
    const square = { products: [squared(weight, program.vector(formOf(g)))], values: [] };
    program.require(`${label} ${name}`, sumOf([square, scaled(level, values[i])]));
  }
}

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

function curvatureFrom(least: (k: Constants) => number): Omit<PartClass, "summary" | "constants"> {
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
        return { form: "simple", vectors: [], numbers: Array.from({ length: dimension }, curvature) };
      }
      const vectors = drawVectors(random, dimension, logUniform(random, 0.3, 4));
      const lift = least(k) < 0 ? k.L : 0;
      const numbers = drawLevels(random, vectors.length, k.L).map(
        (level, i) => level + lift * dot(vectors[i], vectors[i]),
      );
      return { form: "piecewise", vectors, numbers };
    },
    hard: (slope, k) => [
      { form: "simple", vectors: [], numbers: [Math.max(0, least(k)) + slope * k.L, k.L] },
      // This is Huber's function along the first axis.
      {
        form: "piecewise",
        vectors: [
          [4, 0],
          [-4, 0],
        ],
        numbers: [4 * slope * k.L, 4 * slope * k.L],
      },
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

/** Its inequalities are those of the larger class above. */
export const quadraticClass: PartClass = {
  ...smoothStronglyConvex,
  summary: "quadratic, with curvatures from mu to L",
  inexact: true,
  member: (data, k, tilt) => smoothStronglyConvex.member({ ...data, form: "simple" }, k, tilt),
};

/** f* is the global minimum, so f − f* ≥ ‖g‖²/(2L). */
export const smooth: PartClass = {
  ...curvatureFrom(({ L }) => -L),
  summary: "an L-Lipschitz gradient, convex or not",
  constants: ["L"],
  oracles: ["image"],
  alone: true,
  start: "gap",
  conditions(program, samples, { L }) {
    const values = requireCurvature(program, samples, -L, L);
    requireOfGradients(program, "minimum", samples, values, [0.5 / L, -1]);
    return values;
  },
};
