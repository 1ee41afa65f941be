import type { Subject } from "../../contract/subject.js";
import { combine } from "../../math/vector.js";
import { descend, searchOf } from "./descent.js";

export const steepestDescent: Subject = {
  name: "steepest-descent",
  description: "Steepest descent: a line search along p = −g",
  hyper: { lineSearch: { oneOf: ["exact", "backtracking", "armijo", "wolfe"] }, c1: { min: 1e-4, max: 0.4 }, c2: 0.5 },
  supports: ["exactLineSearch", "backtrackingLineSearch", "armijoLineSearch", "wolfeLineSearch"],
  invariances: ["translation", "rotation"],
  method: (x0, f, _known, hyper) => descend(x0, f, searchOf(hyper, "exact"), (g) => combine(-1, g)),
};
