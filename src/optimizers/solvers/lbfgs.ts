import type { Subject } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";
import { addScaled, combine, dot, scale } from "../../math/vector.js";
import { between } from "../line-searches/conditions.js";
import { bfgs, hasCurvature } from "./bfgs.js";
import { choose, descend, type Step, searchOf } from "./descent.js";

export const lbfgs: Subject = {
  name: "lbfgs",
  description: "L-BFGS: BFGS from H₀ = (s·y/y·y)I on the last `memory` steps, by the two-loop recursion",
  hyper: { ...bfgs.hyper, memory: { min: 2, max: 8, integer: true } },
  supports: bfgs.supports,
  invariances: bfgs.invariances,
  method(x0, f, _known, hyper) {
    const memory = between(hyper, "memory", 10, 0, Infinity);
    if (!Number.isInteger(memory)) throw new InputError(`memory must be a whole number, but is ${memory}.`);
    const isScaled = choose(hyper, "initialInverse", "scaled", ["scaled", "identity"]) === "scaled";
    const pairs: Step[] = []; // The newest comes first.
    return descend(x0, f, searchOf(hyper, "wolfe"), (g, last) => {
      if (last && hasCurvature(last.s, last.y) && pairs.unshift(last) > memory) pairs.pop();
      const p = combine(-1, g);
      const alphas = pairs.map(({ s, y }) => {
        const alpha = dot(s, p) / dot(s, y);
        addScaled(p, -alpha, y);
        return alpha;
      });
      if (isScaled && pairs.length > 0) scale(p, dot(pairs[0].s, pairs[0].y) / dot(pairs[0].y, pairs[0].y));
      for (let i = pairs.length - 1; i >= 0; i--) {
        const { s, y } = pairs[i];
        addScaled(p, alphas[i] - dot(y, p) / dot(s, y), s);
      }
      return p;
    });
  },
};
