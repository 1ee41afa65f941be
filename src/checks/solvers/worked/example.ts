import { record, type Setup } from "../../../compare/solvers/history.js";
import type { Plot } from "../../../contract/plot.js";
import { InputError } from "../../../math/input-error.js";
import type { Vector } from "../../../math/vector.js";
import { identity } from "../../../optimizers/solvers/bfgs.js";
import type { Objective } from "../../../problems/problem.js";
import { type Ridges, ridges } from "../../../problems/test-functions/ridges.js";
import type { ResolvedSubject } from "../../../subjects/resolved.js";
import { isBuiltIn } from "../../../subjects/settings.js";
import type { Fact } from "../../facts.js";

/** A fixed problem with known figures. */
export interface WorkedExample {
  id: string;
  statement: string;
  applies(subject: ResolvedSubject): boolean;
  /** No facts, if the subject turns out not to owe any. */
  run(subject: ResolvedSubject): { facts: Fact[]; plots?: Plot[] };
}

export const isBuiltInNamed =
  (...names: string[]) =>
  (subject: ResolvedSubject): boolean =>
    isBuiltIn(subject) && names.includes(subject.name);

/** Gives x₀ and the iterates after it, for a subject that shows them. */
export function pathOf(
  subject: ResolvedSubject,
  setup: Setup,
  steps: number,
  until?: (x: Vector) => boolean,
): Vector[] {
  const { visits, error } = record(subject, setup, { calls: 1000 * steps, steps, until });
  if (error !== undefined) throw new InputError(`${subject.name} threw: ${error}`);
  return [Float64Array.from(setup.x0), ...visits.filter(({ kind }) => kind === "yield").map(({ x }) => x)];
}

/** The function Σ curvature_i·profile(x_i). */
export function diagonal(curvatures: number[], profile: Ridges["profile"] = "quadratic"): Objective {
  const axes = identity(curvatures.length).map((row) => [...row]);
  return ridges({ profile, axes, curvatures, minimizer: curvatures.map(() => 0), width: 1 });
}
