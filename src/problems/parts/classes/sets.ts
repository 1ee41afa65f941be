import { formOf, ZERO } from "../../../math/program.js";
import { logUniform } from "../../../math/random.js";
import { mixRows } from "../../../math/rows.js";
import { addScaled, copyOf, dot, freshVector, norm, scale, squaredDistance } from "../../../math/vector.js";
import { drawVectors } from "../members/random.js";
import { ball, convexHull } from "../members/sets.js";
import { type PartClass, pieces } from "../part-class.js";

/** A set's answer is an outward normal n, so ⟨n_j, x_i − x_j⟩ ≤ 0 for all pairs. With a diameter, ‖x_i − x_j‖ ≤ D too. */
export const convexSet: PartClass = {
  kind: "set",
  summary: "a closed convex set",
  constants: [],
  oracles: ["resolvent"],
  multivalued: true,
  conditions(program, samples, { D }, tilt) {
    if (samples.length === 0) return [];
    const points = [{ name: "*", x: [], g: tilt.length > 0 ? [] : undefined }, ...samples].map(
      ({ name, x, g }, order) => ({
        name,
        order: order || Number.POSITIVE_INFINITY,
        x: order === 0 ? ZERO : program.vector(formOf(x)),
        normal: g && program.vector(formOf(mixRows(1, g, 1, tilt))),
      }),
    );
    program.requireOfPairs("normal", points, (p, q) =>
      q.normal === undefined ? undefined : { products: [[1, q.normal, ZERO, p.x, q.x]], values: [] },
    );
    if (D === undefined) return [];
    program.requireOfPairs("diameter", points, (p, q) =>
      p.order > q.order ? { products: [[1, p.x, q.x, p.x, q.x]], values: [], limit: [D * D] } : undefined,
    );
    return [];
  },
  witness: (samples) => ({ form: "piecewise", vectors: samples.map(({ x }) => [...x]), numbers: [] }),
  member({ form, vectors, numbers }, { D = Number.POSITIVE_INFINITY }, tilt) {
    const pressure = dot(tilt, tilt);
    if (form === "simple") {
      // A tilt is the outward normal at x*, which then lies on the boundary.
      const radius = Math.min(Math.abs(numbers[0] ?? 1), D / 2);
      const inward = pressure > 0 ? scale(copyOf(tilt), -1) : copyOf(vectors[0] ?? tilt);
      return ball(scale(inward, radius / (pressure > 0 ? norm(inward) : Math.max(1, norm(inward)))), radius);
    }
    const behind = vectors.map((v) => addScaled(copyOf(v), dot(tilt, v) > 0 ? -dot(tilt, v) / pressure : 0, tilt));
    const vertices = [freshVector(tilt.length), ...behind];
    const diameter = Math.sqrt(
      Math.max(...vertices.map((a) => Math.max(...vertices.map((b) => squaredDistance(a, b))))),
    );
    return convexHull(vertices.map((vertex) => scale(vertex, Math.min(1, D / diameter))));
  },
  draw(random, dimension) {
    const size = logUniform(random, 0.2, 10);
    const vectors = drawVectors(random, dimension, size);
    if (random.uniform() < 0.25) return { form: "simple", vectors: vectors.slice(0, 1), numbers: [size] };
    // Without the vertex opposite the first, x* is often a corner.
    return { form: "piecewise", vectors: vectors.slice(random.integer(0, 1)), numbers: [] };
  },
  // A wide ball around x* leaves the other parts' own hard members as hard as they are alone.
  hard: (slope) => [
    { form: "simple", vectors: [[0, 0]], numbers: [8] },
    pieces(0, [4, 4 * slope], [-4, -4 * slope]),
    pieces(0, [4, 0], [0, 4 * slope], [-2, -4]),
  ],
};

export const compactSet: PartClass = {
  ...convexSet,
  summary: "a closed convex set of diameter at most D, which holds x₀",
  constants: ["D"],
  oracles: ["resolvent", "linearMinimizer"],
};
