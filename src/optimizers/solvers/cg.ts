import type { Subject } from "../../contract/subject.js";
import { combine, dot, type Vector } from "../../math/vector.js";
import { choose, descend, type Step, searchOf } from "./descent.js";

/** Each formula gives the same β on a quadratic with exact line searches. */
export const BETAS = {
  "fletcher-reeves": (g: Vector, last: Step): number => dot(g, g) / dot(last.g, last.g),
  "polak-ribiere": (g: Vector, last: Step): number => dot(g, last.y) / dot(last.g, last.g),
  "hestenes-stiefel": (g: Vector, last: Step): number => dot(g, last.y) / dot(last.p, last.y),
  "dai-yuan": (g: Vector, last: Step): number => dot(g, g) / dot(last.p, last.y),
};
const FORMULAS = Object.keys(BETAS) as (keyof typeof BETAS)[];

/** p must have g·p ≤ −this·‖g‖², or the method restarts. */
const LEAST_DESCENT = 1e-3;

export const cg: Subject = {
  name: "cg",
  description: "Non-linear conjugate gradient: a line search along p ← −g + max(0, β)p",
  hyper: { formula: { oneOf: FORMULAS }, lineSearch: { oneOf: ["wolfe", "exact"] }, c1: 1e-4, c2: 0.1 },
  supports: ["exactLineSearch", "wolfeLineSearch"],
  invariances: ["translation", "rotation"],
  method(x0, f, _known, hyper) {
    const beta = BETAS[choose(hyper, "formula", "polak-ribiere", FORMULAS)];
    return descend(x0, f, searchOf({ ...hyper, c2: hyper.c2 ?? 0.1 }, "wolfe"), (g, last) => {
      const p = last && combine(-1, g, Math.max(0, beta(g, last)), last.p);
      const slope = p ? dot(g, p) : 0;
      return p && Number.isFinite(slope) && slope <= -LEAST_DESCENT * dot(g, g) ? p : combine(-1, g);
    });
  },
};
