import { createRandom } from "../../math/random.js";
import { addScaled, dot, type Vector } from "../../math/vector.js";
import type { Objective } from "../problem.js";
import { Rotation } from "../rotation.js";

/** A function of one variable, as its value and first two derivatives. */
type Profile = readonly [(u: number) => number, (u: number) => number, (u: number) => number];

/** This keeps the curvature of `skewed` between 0.7 and 1.3, so that even undamped Newton converges from anywhere. */
const SKEW = 0.2;
/** Ripples this fine and deep make every simplex meet a bump sooner or later. */
const [RIPPLE_RATE, RIPPLE_DEPTH] = [97, 0.3];

/** Each profile is 0 at 0, where it is least, and is computed there without cancellation. */
export const PROFILES = {
  quadratic: [(u) => (u * u) / 2, (u) => u, () => 1],
  /** Strongly convex, with a third derivative at the minimum. */
  skewed: [
    (u) => (u * u) / 2 + (SKEW * u ** 3) / (1 + u * u),
    (u) => u + (SKEW * u * u * (3 + u * u)) / (1 + u * u) ** 2,
    (u) => 1 + (2 * SKEW * u * (3 - u * u)) / (1 + u * u) ** 3,
  ],
  /** Strongly convex, but so much flatter away from the minimum that Newton's full step overshoots. */
  hyperbolic: [
    (u) => (0.95 * u * u) / (1 + Math.hypot(1, u)) + 0.025 * u * u,
    (u) => (0.95 * u) / Math.hypot(1, u) + 0.05 * u,
    (u) => 0.95 / Math.hypot(1, u) ** 3 + 0.05,
  ],
  /** Convex, with no curvature at the minimum. */
  quartic: [
    (u) => (0.4 * u ** 4) / (1 + u * u),
    (u) => (0.8 * u ** 3 * (2 + u * u)) / (1 + u * u) ** 2,
    (u) => (0.8 * u * u * (6 + 3 * u * u + u ** 4)) / (1 + u * u) ** 3,
  ],
  /** Concave from |u| = 1.1 to 6, yet with no stationary point but the minimum. */
  logarithmic: [
    (u) => Math.log1p(u * u) / 2 + 0.01 * u * u,
    (u) => u / (1 + u * u) + 0.02 * u,
    (u) => (1 - u * u) / (1 + u * u) ** 2 + 0.02,
  ],
  rippled: [
    (u) => (u * u) / 2 + RIPPLE_DEPTH * Math.sin(RIPPLE_RATE * u) ** 2,
    (u) => u + RIPPLE_DEPTH * RIPPLE_RATE * Math.sin(2 * RIPPLE_RATE * u),
    (u) => 1 + 2 * RIPPLE_DEPTH * RIPPLE_RATE ** 2 * Math.cos(2 * RIPPLE_RATE * u),
  ],
} satisfies Record<string, Profile>;

/** f(x) = width²·Σ_j curvature_j·profile(axis_j·(x − minimizer)/width), as plain data. The axes are orthonormal. */
export interface Ridges {
  profile: keyof typeof PROFILES;
  axes: number[][];
  /** In many dimensions `axes` is empty, and they are the rows of the `Rotation` with this seed. */
  rotation?: number;
  curvatures: number[];
  minimizer: number[];
  width: number;
}

function rotatedRidges({ profile, curvatures, minimizer, width }: Ridges, rotation: Rotation): Objective {
  const [value, slope, curvature] = PROFILES[profile] as Profile;
  const scratch = new Float64Array(minimizer.length);
  const along = (x: Vector): Vector => {
    for (let i = 0; i < x.length; i++) scratch[i] = (x[i] - minimizer[i]) / width;
    return rotation.apply(scratch);
  };
  return {
    value(x) {
      const u = along(x);
      let sum = 0;
      for (let j = 0; j < u.length; j++) sum += curvatures[j] * value(u[j]);
      return width * width * sum;
    },
    gradient(x, out) {
      const u = along(x);
      for (let j = 0; j < u.length; j++) out[j] = width * curvatures[j] * slope(u[j]);
      rotation.undo(out);
    },
    hessian(x) {
      const weights = along(x).map((u, j) => curvatures[j] * curvature(u));
      const rows = minimizer.map((_, i) => {
        const unit = new Float64Array(x.length).fill(1, i, i + 1);
        return rotation.undo(rotation.apply(unit).map((v, j) => v * weights[j]));
      });
      // A Cholesky routine may insist on exact symmetry.
      return rows.map((row, i) => row.map((v, k) => (k < i ? rows[k][i] : v)));
    },
  };
}

export function ridges(spec: Ridges): Objective {
  const { profile, axes, rotation, curvatures, minimizer, width } = spec;
  if (rotation !== undefined) return rotatedRidges(spec, new Rotation(minimizer.length, createRandom(rotation)));
  const [value, slope, curvature] = PROFILES[profile] as Profile;
  const along = (j: number, x: Vector): number => {
    const axis = axes[j];
    let u = 0;
    for (let i = 0; i < axis.length; i++) u += axis[i] * (x[i] - minimizer[i]);
    return u / width;
  };
  return {
    value(x) {
      let sum = 0;
      for (let j = 0; j < axes.length; j++) sum += curvatures[j] * value(along(j, x));
      return width * width * sum;
    },
    gradient(x, out) {
      out.fill(0);
      for (let j = 0; j < axes.length; j++) addScaled(out, width * curvatures[j] * slope(along(j, x)), axes[j]);
    },
    hessian(x) {
      const weights = axes.map((_, j) => curvatures[j] * curvature(along(j, x)));
      return minimizer.map((_, i) =>
        x.map((_, k) =>
          dot(
            weights,
            axes.map((axis) => axis[i] * axis[k]),
          ),
        ),
      );
    },
  };
}
