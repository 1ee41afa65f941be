import { type Program, requireConvex, squared, times, ZERO } from "../../math/program.js";
import { addScaled, scale, type Vector } from "../../math/vector.js";
import type { Interpolation, Sample } from "./interpolation.js";

/**
 * 1-smooth, μ-strongly convex functions (Taylor, Hendrickx and Glineur 2017). With w = x − ∇f(x) and
 * c = (1 − μ)(f − f* − μ‖x‖²/2) − ‖u‖²/2, samples come from one exactly when c_i ≥ c_j + ⟨u_j, w_i − w_j⟩ for all
 * pairs, the minimiser (where all are zero) included. Unless `anchored`, the minimiser may be anywhere.
 */
export function smoothConvex(program: Program, samples: Sample[], mu: number, anchored: boolean): Interpolation {
  const points = samples.map(({ name, x, u }) => ({
    name,
    u: program.vector(u),
    w: program.vector(x, times(-mu, x), times(-1, u)),
    c: program.newValue(),
  }));
  requireConvex(
    program,
    points.map(({ name, u, w, c }) => ({ name, x: w, g: u, f: c })),
    anchored,
  );
  return {
    values: points.map(({ c }) => c),
    gap(sample) {
      const { u, c } = points[sample];
      if (mu === 0) return { products: [squared(0.5, u)], values: [[1, c]] };
      const [x, muX] = [program.vector(samples[sample].x), program.vector(times(mu, samples[sample].x))];
      return { products: [squared(0.5, u), [mu / 2, x, ZERO, x, muX]], values: [[1, c]] };
    },
    witness(solved, x0) {
      const corners = points.map(({ w }) => scale(solved.vector(w), 1 / (1 - mu)));
      const heights = points.map(({ c }) => solved.value(c) / (1 - mu));
      // With no minimiser among the samples, the lowest corner becomes one, and is moved to the origin.
      const floor = anchored ? 0 : Math.min(...heights);
      const origin = anchored ? new Float64Array(x0.length) : corners[heights.indexOf(floor)].slice();
      const moved = (x: Vector): number[] => [...addScaled(x, -1, origin)];
      return { x0: moved(x0), envelope: { points: corners.map(moved), heights: heights.map((c) => c - floor) } };
    },
  };
}
