import { formOf, squared } from "../../../math/program.js";
import { logUniform } from "../../../math/random.js";
import { mixRows } from "../../../math/rows.js";
import { norm } from "../../../math/vector.js";
import { drawLevels, drawVectors } from "../members/random.js";
import { type PartClass, pieces } from "../part-class.js";
import { convex, maximumOf } from "./convex.js";

/** Convex, with ‖g‖ ≤ G at each sample and at x*. */
export const lipschitzConvex: PartClass = {
  ...convex,
  summary: "convex, with subgradients of norm at most G",
  constants: ["G"],
  oracles: ["image", "resolvent"],
  maxTilt: ({ G }) => G,
  conditions(program, samples, k, tilt) {
    const atSolution = tilt.length > 0 && samples.length > 0 ? [{ name: `${samples[0].name}*`, g: [] }] : [];
    for (const { name, g = [] } of [...atSolution, ...samples]) {
      const whole = program.vector(formOf(mixRows(1, g, 1, tilt)));
      program.require(`G ${name}`, { products: [squared(1, whole)], values: [] }, [k.G * k.G]);
    }
    return convex.conditions(program, samples, k, tilt);
  },
  member({ vectors, numbers }, { G }, tilt) {
    const clipped = vectors.map((slope) => {
      const whole = mixRows(1, slope, 1, tilt);
      return norm(whole) > G ? mixRows(G / norm(whole), whole, -1, tilt) : slope;
    });
    return maximumOf({ vectors: clipped, numbers }, 0, tilt);
  },
  draw(random, dimension, { G }) {
    const vectors = drawVectors(random, dimension, G * logUniform(random, 0.03, 10));
    return { form: "piecewise", vectors, numbers: drawLevels(random, vectors.length, G / 3) };
  },
  hard: (slope, { G }) => [pieces(0, [slope * G, 0], [-G, 0]), pieces(0, [slope * G, G], [slope * G, -G])],
};
