import {
  type ClassName,
  formulaScope,
  grantedConstants,
  isRandomClass,
  type Known,
  splitClass,
} from "../contract/classes.js";
import { type HyperSpec, resolveHyper } from "../contract/hyper.js";
import type { Subject } from "../contract/subject.js";
import type { Run } from "../execute/drive.js";
import { execute } from "../execute/execute.js";
import type { Vector } from "../math/vector.js";
import { buildProblem } from "../problems/build.js";
import { oracleOf } from "../problems/problem.js";
import { plainSpec } from "../problems/spec.js";

/**
 * A short run on an unremarkable quadratic, for seeing how a subject responds to its inputs. `nudge` stretches the
 * problem and moves each hyperparameter along its range, by that share.
 */
export function probeRun(name: ClassName, settings: HyperSpec, steps: number, nudge = 0): Run {
  const [scale, radius] = [1.37 * (1 + nudge), 0.83 * (1 + nudge)];
  const terms = [{ family: "quadratic" as const, strength: 0.9, spread: 7, width: 1 }];
  const problem = buildProblem(
    plainSpec("quadratic", "quadratic", { dimension: 5, scale, radius, terms, rotated: true }),
  );
  const all: Known = {
    ...(problem.constants as Known),
    lipschitz: scale * radius,
    noise: 0.1,
    terms: 1,
    horizon: steps,
  };
  const known = Object.fromEntries(grantedConstants(name).map((key) => [key, all[key]]));
  const oracle = oracleOf(problem, 0);
  const { base, setting } = splitClass(name);
  if (setting === "constrained" || base === "lipschitz-strongly-convex") oracle.project = (x) => Float64Array.from(x);
  if (setting === "composite") oracle.prox = (x) => Float64Array.from(x);
  const batch = { ...oracle };
  if (isRandomClass(name)) {
    // The batch size shows in the gradient, so that code which ignores it can be told from code which does not.
    oracle.sample = (size = 1) => ({ ...batch, gradient: (x) => batch.gradient(x).map((g) => g * (0.9 + 0.1 / size)) });
  }
  if (setting === "finite-sum") oracle.term = () => batch;
  return { x0: problem.x0, oracle, known, steps, ...resolveHyper(settings, formulaScope(known), () => 0.37 + nudge) };
}

/** The path is empty if the code throws, as it may on a class that lacks something it uses. A real fault shows in the checks. */
export function probePath(subject: Subject, run: Run): Vector[] {
  try {
    return execute(subject, run).rows;
  } catch {
    return [];
  }
}
