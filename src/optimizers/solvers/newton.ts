import { CholeskyDecomposition, Matrix } from "ml-matrix";
import type { Subject } from "../../contract/subject.js";
import { formatVector } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { allFinite, combine, type Vector } from "../../math/vector.js";
import { descend, searchOf } from "./descent.js";

/** The first shift tried, as a share of the size of H. */
const LEAST_SHIFT = 1e-3;

/**
 * p = −H⁻¹g. A singular or indefinite H is replaced by H + τI, doubling τ until that is positive definite, so that
 * p descends. Where H = 0, p = −g.
 */
export function newtonDirection(hessian: Vector[], g: Vector): Vector {
  const given = new Matrix(hessian);
  const H = given.transpose().add(given).div(2);
  const least = LEAST_SHIFT * Math.max(H.max(), -H.min()) || 1;
  for (let shift = 0; ; shift = Math.max(least, 2 * shift)) {
    const cholesky = new CholeskyDecomposition(Matrix.eye(g.length, g.length, shift).add(H));
    if (!cholesky.isPositiveDefinite()) continue;
    const p = combine(-1, Float64Array.from(cholesky.solve(Matrix.columnVector(g)).to1DArray()));
    if (allFinite(p) || shift === Infinity) return p;
  }
}

export const newton: Subject = {
  name: "newton",
  description: "Newton's method: a line search along p = −H⁻¹g",
  hyper: { lineSearch: { oneOf: ["armijo", "wolfe"] }, c1: { min: 1e-4, max: 0.4 }, c2: 0.9 },
  supports: ["armijoLineSearch", "wolfeLineSearch", "unitSteps", "indefiniteHessian"],
  invariances: ["translation", "rotation", "gradient-scale"],
  method: (x0, f, _known, hyper) =>
    descend(x0, f, searchOf(hyper, "armijo"), (g, _last, x) => {
      const hessian = f.hessian?.(x);
      if (!hessian) throw new InputError("Newton's method needs a Hessian, and this problem has none.");
      if (!hessian.every(allFinite)) throw new InputError(`The Hessian is not finite at x = ${formatVector(x)}.`);
      return newtonDirection(hessian, g);
    }),
};
