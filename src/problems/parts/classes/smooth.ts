import type { PartClass } from "../part-class.js";
import { requireCurvature, requireOfGradients } from "./curvature.js";
import { curvatureFrom } from "./smooth-convex.js";

/** ‖∇f(x) − ∇f(y)‖ ≤ L‖x − y‖. Also f* is the global minimum, so f − f* ≥ ‖g‖²/(2L). */
export const smooth: PartClass = {
  ...curvatureFrom(({ L }) => -L),
  summary: "an L-Lipschitz gradient, convex or not",
  constants: ["L"],
  oracles: ["image"],
  alone: true,
  start: "gap",
  conditions(program, samples, { L }) {
    const values = requireCurvature(program, samples, -L, L);
    requireOfGradients(program, "minimum", samples, values, [0.5 / L, -1]);
    return values;
  },
};
