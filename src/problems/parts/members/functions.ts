import { formatCount, formatVector } from "../../../math/format.js";
import { blend } from "../../../math/simplex.js";
import {
  addScaled,
  copyOf,
  dot,
  freshVector,
  norm,
  scale,
  squaredDistance,
  type Vector,
} from "../../../math/vector.js";
import type { Member } from "../part-class.js";

/** A member that is a function with every oracle. Its minimum is 0, at the origin. */
export type FunctionMember = Required<Pick<Member, "value" | "image" | "resolvent">> & Member;

export function quadratic(curvatures: number[]): FunctionMember {
  const scaled = (x: Vector, factor: (curvature: number) => number): Vector => {
    const out = freshVector(x.length);
    for (let i = 0; i < x.length; i++) out[i] = factor(curvatures[i]) * x[i];
    return out;
  };
  const image = (x: Vector): Vector => scaled(x, (curvature) => curvature);
  return {
    description: `quadratic of curvature ${formatVector(curvatures)}`,
    curvature: Math.max(...curvatures),
    value: (x) => dot(x, image(x)) / 2,
    image,
    resolvent: (z, step) => scaled(z, (curvature) => 1 / (1 + step * curvature)),
  };
}

/**
 * μ‖x‖²/2 + min over α in the simplex of (L − μ)(‖x − Σ αᵢpᵢ‖²/2 + Σ αᵢcᵢ), whose curvature lies from μ to L. The
 * first point must be the origin, with the cost 0.
 */
export function envelope(points: Vector[], costs: number[], mu: number, L: number): FunctionMember {
  const width = L - mu;
  return {
    description: `piecewise quadratic through ${formatCount(points.length, "point")}`,
    curvature: L,
    value(x) {
      const { point, cost } = blend(points, costs, x);
      return (mu / 2) * dot(x, x) + width * (squaredDistance(x, point) / 2 + cost);
    },
    image: (x) => addScaled(scale(copyOf(x), L), -width, blend(points, costs, x).point),
    resolvent(z, step) {
      // Minimising over x first leaves a blend of the same points, with less curvature.
      const shrunk = 1 + step * mu;
      const softer = 1 + (step * width) / shrunk;
      const higher = costs.map((cost) => cost * softer);
      const { point } = blend(points, higher, scale(copyOf(z), 1 / shrunk));
      return scale(addScaled(copyOf(z), step * width, point), 1 / (1 + step * L));
    },
  };
}

/** μ‖x‖²/2 + max over i of ⟨slopeᵢ, x⟩ − dropᵢ. The first slope and drop must be zero. */
export function maximum(slopes: Vector[], drops: number[], mu: number): FunctionMember {
  const highest = (x: Vector): [index: number, value: number] => {
    let best: [number, number] = [0, 0];
    for (let i = 1; i < slopes.length; i++) {
      const value = dot(slopes[i], x) - drops[i];
      if (!(value <= best[1])) best = [i, value];
    }
    return best;
  };
  return {
    description: `maximum of ${formatCount(slopes.length, "affine function")}${mu > 0 ? ", plus μ‖x‖²/2" : ""}`,
    curvature: mu,
    jump: Math.max(...slopes.map(norm)),
    value: (x) => highest(x)[1] + (mu > 0 ? (mu / 2) * dot(x, x) : 0),
    image: (x) => (mu > 0 ? addScaled(copyOf(slopes[highest(x)[0]]), mu, x) : copyOf(slopes[highest(x)[0]])),
    resolvent(z, step) {
      // The dual of the prox is a blend of the slopes.
      const costs = drops.map((drop) => (drop * (1 + step * mu)) / step);
      const { point } = blend(slopes, costs, scale(copyOf(z), 1 / step));
      return scale(addScaled(copyOf(z), -step, point), 1 / (1 + step * mu));
    },
  };
}
