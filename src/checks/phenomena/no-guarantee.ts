import type { ClassName } from "../../contract/classes.js";
import { formatNumber } from "../../math/format.js";
import { createRandom } from "../../math/random.js";
import { plainSpec, type TermFamily } from "../../problems/spec.js";
import { buildRandomProblem } from "../../problems/stochastic/build.js";
import { metricOf } from "../sampling/measure.js";
import type { FixedProblemRunner } from "./fixed-problem-runner.js";
import type { Phenomenon } from "./phenomenon.js";

const STEPS = 2000;
const NOISE = 0.01;

/** How far one run at mid-range settings gets, as a clause. */
function progress(
  runner: FixedProblemRunner,
  name: ClassName,
  family: TermFamily,
  metric: "gap" | "gradient-squared",
): string {
  const terms = [{ family, strength: 1, spread: 10, width: 0.25 }];
  const spec = plainSpec(name, family, { dimension: 8, terms, rotated: true });
  const problem = buildRandomProblem({ ...spec, sampling: { noise: NOISE, law: "gaussian", terms: 2 } });
  const scene = { x0: problem.x0, known: problem.constants, oracle: problem.oracle(createRandom(1)) };
  const values = runner.path({}, scene, STEPS).map(metricOf(problem, metric));
  const shareAt = (t: number): string => `${formatNumber(values[t] / values[0], 2)} at step ${t}`;
  return `${shareAt(STEPS / 10)} and ${shareAt(STEPS)}, as a share of the first (L = R = 1, σ = ${NOISE}, mid-range settings)`;
}

export const noConvexGuarantee: Phenomenon = {
  id: "no-convex-guarantee",
  statement: "convergence on convex problems",
  subjects: ["adadelta", "adam", "rmsprop"],
  observe(runner) {
    const reason =
      runner.subject.algorithm === "adadelta"
        ? "no guarantee is claimed for Adadelta"
        : "it can fail (see adam-counterexample)";
    const seen = progress(runner, "stochastic-smooth-convex", "quadratic", "gap");
    return { skipped: [`Theory promises nothing: ${reason}. Observed on one quadratic: the gap is ${seen}.`] };
  },
};

export const adaptiveNonconvex: Phenomenon = {
  id: "adaptive-nonconvex",
  statement: "‖∇f‖² tends to 0 on non-convex problems",
  subjects: ["adagrad", "adam", "rmsprop"],
  observe(runner) {
    const seen = progress(runner, "stochastic-smooth", "well", "gradient-squared");
    return {
      skipped: [
        `The quoted rates come with no constants, so nothing is asserted. Observed on one non-convex well: ‖∇f‖² is ${seen}.`,
      ],
    };
  },
};
