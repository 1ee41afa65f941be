import { formOf, squared, sumOf, ZERO } from "../../../math/program.js";
import { dot } from "../../../math/vector.js";
import type { PartClass } from "../part-class.js";
import { simpleMember } from "../part-class.js";
import { convex, maximumOf } from "./convex.js";
import { requireOfGradients } from "./curvature.js";
import { lipschitzConvex } from "./lipschitz-convex.js";
import { smooth } from "./smooth.js";
import { smoothConvex, smoothStronglyConvex } from "./smooth-convex.js";

// These conditions are weaker than smoothness or strong convexity, because they compare each point with x* alone.

/** Convex, with f* ≥ f + ⟨g, x* − x⟩ + ‖g‖²/(2L) at each sample (Goujaud, Taylor and Dieuleveut 2022). */
export const quadraticUpperBound: PartClass = {
  ...convex,
  summary: "convex, with f(x) − f* ≤ L‖x − x*‖²/2",
  constants: ["L"],
  oracles: ["image", "resolvent", "minimizeAlong"],
  alone: true,
  conditions(program, samples, k, tilt) {
    const values = convex.conditions(program, samples, k, tilt);
    for (const [i, sample] of samples.entries()) {
      const [x, g] = [sample.x, sample.g ?? []].map((row) => program.vector(formOf(row)));
      const products = [squared(0.5 / k.L, g), [-1, g, ZERO, x, ZERO] as const];
      program.require(`growth ${sample.name}`, sumOf([{ products, values: [] }, values[i]]));
    }
    return values;
  },
  member(data, k, tilt) {
    if (data.form === "simple") return smoothConvex.member(data, k, tilt);
    const numbers = data.vectors.map((slope, i) => Math.max(data.numbers[i] ?? 0, dot(slope, slope) / (2 * k.L)));
    return maximumOf({ ...data, numbers }, 0, tilt);
  },
  draw: (random, dimension, { L }) => lipschitzConvex.draw(random, dimension, { G: L / 4 }),
  hard: (slope, k) => [smoothConvex.hard(slope, k)[0], ...lipschitzConvex.hard(slope, { G: k.L })],
};

/** Smooth, with ‖g‖² ≥ 2μ(f − f*) at each sample. Its members here are strongly convex. */
export const lojasiewicz: PartClass = {
  ...smoothStronglyConvex,
  summary: "an L-Lipschitz gradient, with ‖∇f‖² ≥ 2 mu (f − f*)",
  oracles: ["image"],
  alone: true,
  inexact: true,
  start: "gap",
  conditions(program, samples, k, tilt) {
    const values = smooth.conditions(program, samples, k, tilt);
    requireOfGradients(program, "growth", samples, values, [-1, 2 * k.mu]);
    return values;
  },
};

/**
 * ⟨g, x − x*⟩ ≥ μ‖x − x*‖² and ‖g‖ ≤ L‖x − x*‖ at each sample (Guille-Escuret and others 2022). Nothing is said of values,
 * so the gradient is handled as an operator. Its members here are strongly convex.
 */
export const restrictedSecant: PartClass = {
  ...smoothStronglyConvex,
  kind: "operator",
  summary: "a gradient with ⟨∇f(x), x − x*⟩ ≥ mu‖x − x*‖² and ‖∇f(x)‖ ≤ L‖x − x*‖",
  oracles: ["image"],
  alone: true,
  inexact: true,
  conditions(program, samples, { mu, L }) {
    for (const sample of samples) {
      const [x, g] = [sample.x, sample.g ?? []].map((row) => program.vector(formOf(row)));
      program.require(`secant ${sample.name}`, { products: [squared(mu, x), [-1, g, ZERO, x, ZERO]], values: [] });
      program.require(`error bound ${sample.name}`, { products: [squared(1, g), squared(-L * L, x)], values: [] });
    }
    return [];
  },
  witness: () => simpleMember(),
};
