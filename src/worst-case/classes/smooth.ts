import { type Program, squared, times, ZERO } from "../../math/program.js";
import { dot } from "../../math/vector.js";
import type { Interpolation, Sample } from "./interpolation.js";

/**
 * 1-smooth functions, convex or not, with a global minimum f*. With w = x − g and c = f − f* − ‖g‖²/2, samples come
 * from one exactly when c ≥ 0 and c_i ≥ c_j + ⟨g_j − (w_i − w_j)/4, w_i − w_j⟩ for all pairs. These are the convex
 * conditions for f + ‖x‖²/2, which is 2-smooth.
 */
export function smooth(program: Program, samples: Sample[], anchored: boolean): Interpolation {
  const points = samples.map(({ name, x, u }) => {
    const w = [...x, ...times(-1, u)];
    return {
      name,
      g: program.vector(u),
      w: program.vector(w),
      quarter: program.vector(times(0.25, w)),
      lead: program.vector(u, times(0.25, w)),
      c: program.newValue(),
    };
  });
  const minimizer = { name: "*", g: ZERO, w: ZERO, quarter: ZERO, lead: ZERO, c: -1 };
  program.requireOfPairs("f", anchored ? [minimizer, ...points] : points, (p, q) =>
    q === minimizer
      ? undefined // It follows from c ≥ 0.
      : {
          products: [[1, q.lead, p.quarter, p.w, q.w]],
          values:
            p === minimizer
              ? [[1, q.c]]
              : [
                  [1, q.c],
                  [-1, p.c],
                ],
        },
  );
  return {
    values: points.map(({ c }) => c),
    gap: (sample) => ({ products: [squared(0.5, points[sample].g)], values: [[1, points[sample].c]] }),
    witness(solved, x0) {
      const corners = points.map(({ w }) => [...solved.vector(w)]);
      const heights = points.map(({ c }) => solved.value(c));
      // With no minimiser among the samples, they move along a new axis until one at the origin fits them all.
      const excess = points.map(({ lead }, j) => heights[j] - dot(solved.vector(lead), corners[j]));
      const away = anchored ? [] : [1 + 2 * Math.sqrt(Math.max(0, ...excess))];
      return { x0: [...x0, ...away], envelope: { points: corners.map((w) => [...w, ...away]), heights } };
    },
  };
}
