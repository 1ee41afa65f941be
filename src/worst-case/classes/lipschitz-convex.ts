import { type Program, requireConvex, squared, times } from "../../math/program.js";
import { dot } from "../../math/vector.js";
import type { Interpolation, Sample } from "./interpolation.js";

/** The slope of a long ramp down to a distant minimiser. It changes a run by its square. */
const RAMP = 2 ** -17;

/**
 * μ-strongly convex functions with subgradients of norm at most 1: ‖u_j + μx_j‖² ≤ 1, and the convex inequalities for
 * f − μ‖x‖²/2. With μ > 0 these are necessary but not sufficient, so the worst case may be lower than is proved.
 */
export function lipschitzConvex(program: Program, samples: Sample[], mu: number, anchored: boolean): Interpolation {
  const points = samples.map(({ name, x, u }) => ({
    name,
    x: program.vector(x),
    g: program.vector(u),
    f: program.newValue(),
  }));
  for (const [i, { name, x, u, isOutside }] of samples.entries()) {
    const gradient = mu > 0 ? program.vector(u, times(mu, x)) : points[i].g;
    if (!isOutside) program.require(`G ${name}`, { products: [squared(1, gradient)], values: [] }, [1]);
  }
  requireConvex(program, points, anchored);
  return {
    values: points.map(({ f }) => f),
    gap: (sample) => ({ products: mu > 0 ? [squared(mu / 2, points[sample].x)] : [], values: [[1, points[sample].f]] }),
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
