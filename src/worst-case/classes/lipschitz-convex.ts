import { dot } from "../../math/vector.js";
import { type Program, squared } from "../program.js";
import { type Interpolation, requireConvex, type Sample } from "./interpolation.js";

/** The slope of a long ramp down to a distant minimiser. It changes a run by its square. */
const RAMP = 2 ** -17;

/** Convex functions with subgradients of norm at most 1: ‖g_j‖² ≤ 1 and f_i ≥ f_j + ⟨g_j, x_i − x_j⟩. */
export function lipschitzConvex(program: Program, samples: Sample[], anchored: boolean): Interpolation {
  const points = samples.map(({ name, x, u }) => ({
    name,
    x: program.vector(x),
    g: program.vector(u),
    f: program.newValue(),
  }));
  for (const { name, g } of points) program.require(`G ${name}`, { products: [squared(1, g)], values: [] }, [1]);
  requireConvex(program, points, anchored);
  return {
    gap: (sample) => ({ products: [], values: [[1, points[sample].f]] }),
    witness(solved, x0) {
      const slopes = points.map(({ g }) => [...solved.vector(g)]);
      const drops = points.map(({ x, f }, i) => dot(slopes[i], solved.vector(x)) - solved.value(f));
      if (anchored) return { x0: [...x0], pieces: { slopes, drops } };
      const rise = Math.max(0, ...drops.map((drop) => -drop));
      return {
        x0: [...x0, rise / RAMP],
        pieces: { slopes: slopes.map((slope) => [...slope, RAMP]), drops: drops.map((drop) => drop + rise) },
      };
    },
  };
}
