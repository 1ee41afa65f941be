import type { Subject } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";
import { addScaled, combine, dot, scale } from "../../math/vector.js";

/** Below this, r·r is about to underflow. */
const SOLVED = 1e-280;

export const linearCg: Subject = {
  name: "linear-cg",
  description: "Linear conjugate gradient, for quadratics: α = r·r/(p·Ap); x += αp; r −= αAp; p ← r + βp",
  supports: ["exactLineSearch"],
  invariances: ["translation", "rotation", "gradient-scale"],
  *method(x0, f) {
    const A = f.hessian?.(x0);
    if (!A) throw new InputError("Linear CG needs a Hessian, and this problem has none.");
    const x = x0.slice();
    const r = combine(-1, f.gradient(x));
    const p = r.slice();
    let rr = dot(r, r);
    if (!Number.isFinite(rr)) throw new InputError("The gradient is not finite at the start.");
    while (rr > SOLVED) {
      const Ap = p.map((_, i) => dot(A[i], p));
      const curvature = dot(p, Ap);
      if (!(curvature > 0)) {
        throw new InputError(`Linear CG needs a positive definite Hessian, but p·Ap = ${curvature}.`);
      }
      const alpha = rr / curvature;
      addScaled(x, alpha, p);
      addScaled(r, -alpha, Ap);
      const previous = rr;
      rr = dot(r, r);
      addScaled(scale(p, rr / previous), 1, r);
      yield x;
    }
    for (;;) yield x;
  },
};
