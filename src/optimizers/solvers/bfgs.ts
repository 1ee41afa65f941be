import type { Subject } from "../../contract/subject.js";
import { addScaled, dot, norm, type Vector } from "../../math/vector.js";
import { descend, searchOf } from "./descent.js";

/** Below this cosine between s and y, rounding decides the sign of s·y. */
const LEAST_COSINE = 1e-10;

/** Whether s·y > 0, and by enough that the update keeps H positive definite and finite. */
export function hasCurvature(s: Vector, y: Vector): boolean {
  const sy = dot(s, y);
  return sy > LEAST_COSINE * norm(s) * norm(y) && Math.min(sy, dot(y, y)) > 1e-300;
}

export function identity(dimension: number): Vector[] {
  return Array.from({ length: dimension }, (_, i) => new Float64Array(dimension).fill(1, i, i + 1));
}

/** H ← (I − r·syᵀ)H(I − r·ysᵀ) + r·ssᵀ with r = 1/(s·y), in place. Afterwards Hy = s. */
export function updateInverse(H: Vector[], s: Vector, y: Vector): void {
  const r = 1 / dot(s, y);
  const Hy = y.map((_, i) => dot(H[i], y));
  const weight = 1 + r * dot(y, Hy);
  for (const [i, row] of H.entries()) addScaled(addScaled(row, r * (weight * s[i] - Hy[i]), s), -r * s[i], Hy);
}

export const bfgs: Subject = {
  name: "bfgs",
  description: "BFGS: a line search along p = −Hg, where H estimates the inverse Hessian, starting from I",
  hyper: { lineSearch: { oneOf: ["wolfe", "armijo", "exact"] }, c1: { min: 1e-4, max: 0.4 }, c2: 0.9 },
  supports: ["exactLineSearch", "armijoLineSearch", "wolfeLineSearch"],
  invariances: ["translation", "rotation"],
  method(x0, f, _known, hyper) {
    const H = identity(x0.length);
    return descend(x0, f, searchOf(hyper, "wolfe"), (g, last) => {
      if (last && hasCurvature(last.s, last.y)) updateInverse(H, last.s, last.y);
      return g.map((_, i) => -dot(H[i], g));
    });
  },
};
