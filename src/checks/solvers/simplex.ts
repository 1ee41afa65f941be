import { judgeSimplex } from "../../compare/solvers/simplex.js";
import { drawScenario, type Scenario } from "../../scenarios/solver.js";
import { isKnownSolver } from "../../subjects/scope.js";
import type { Sampled } from "./sampled.js";

export const simplexSteps: Sampled<Scenario> = {
  id: "simplex",
  applies: (subject) => isKnownSolver(subject) && subject.algorithm === "nelder-mead",
  statement: "each step is the reflection, expansion, contraction or shrink that the values call for",
  runs: 26,
  unit: "step",
  unseen: "Its first simplex is too small to follow, or it stops at once.",
  draw(subject, random, index) {
    const dimension = [2, 3, 4, 11][Math.floor((index % 26) / 8)];
    if (index % 2 === 1)
      return drawScenario(subject, random, { profile: "rippled", dimension, curvature: 1, kappa: 10 });
    // Around the origin, coordinates differ in size, so that a reflection and its undoing round differently.
    const drawn = drawScenario(subject, random, { profile: "skewed", dimension, curvature: 5, kappa: 10 });
    return { ...drawn, minimizer: drawn.minimizer.map((v) => v / 1000) };
  },
  judge: judgeSimplex,
};
