import { type Expression, formOf, sumOf, ZERO } from "../../../math/program.js";
import { copyOf, type Vector } from "../../../math/vector.js";
import type { FunctionMember } from "../members/functions.js";
import { blockOf, type PartClass, simpleMember } from "../part-class.js";
import { smoothConvex } from "./smooth-convex.js";

const UNIT = { L: 1 };

/**
 * Convex, and L_b-smooth along each block b. For all pairs and each block it is necessary that
 * f_i ≥ f_j + ⟨g_j, x_i − x_j⟩ + ‖block b of (g_i − g_j)‖²/(2 L_b). A member is a 1-smooth function of x, once each
 * block has been stretched by √L_b.
 */
export const blockSmoothConvex: PartClass = {
  kind: "function",
  summary: "convex, with a gradient that is L0-Lipschitz along block 0, L1-Lipschitz along block 1, and so on",
  constants: [],
  oracles: ["image"],
  alone: true,
  inexact: true,
  isByBlock: true,
  conditions(program, samples, k) {
    const vector = (row: number[] = []): number => program.vector(formOf(row));
    const points = samples.map(({ name, x, g, blocks = [] }) => {
      const f: Expression["values"] = [[1, program.newValue()]];
      return { name, x: vector(x), g: vector(g), blocks: blocks.map(vector), f };
    });
    const solution = { name: "*", x: ZERO, g: ZERO, blocks: [], f: [] };
    for (let b = 0; b < k.blocks; b++) {
      program.requireOfPairs(`block ${b}`, [solution, ...points], (p, q) => {
        const [u, v] = [p.blocks[b] ?? ZERO, q.blocks[b] ?? ZERO];
        return sumOf([
          { products: [[1, q.g, ZERO, p.x, q.x]], values: q.f },
          { products: [[0.5 / k[`L${b}`], u, v, u, v]], values: p.f.map(([, index]) => [-1, index]) },
        ]);
      });
    }
    return points.map(({ f }) => ({ products: [], values: f }));
  },
  witness: () => simpleMember(),
  member(data, k, tilt) {
    const inner = smoothConvex.member(data, UNIT, tilt) as FunctionMember;
    const curvatures = Array.from(tilt, (_, i) => k[`L${blockOf(i, k.blocks)}`]);
    const stretched = (x: Vector): Vector => copyOf(x).map((entry, i) => entry * Math.sqrt(curvatures[i]));
    return {
      description: `${inner.description}, with each block stretched by the root of its L`,
      curvature: Math.max(...curvatures),
      value: (x) => inner.value(stretched(x)),
      image: (x) => stretched(inner.image(stretched(x))),
    };
  },
  draw: (random, dimension) => smoothConvex.draw(random, dimension, UNIT),
  hard: (slope) => smoothConvex.hard(slope, UNIT),
};
