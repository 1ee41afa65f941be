import type { Known } from "../../contract/classes.js";
import type { Hyper } from "../../contract/hyper.js";
import { UNIT_ROUNDOFF } from "../../contract/subject.js";
import { tryRunning } from "../../execute/blame.js";
import { execute } from "../../execute/execute.js";
import type { Visit, Visits } from "../../execute/plan.js";
import { combine, dot, norm, type Vector } from "../../math/vector.js";
import { type Objective, oracleOf } from "../../problems/problem.js";
import { knownOf, objectiveOf, type Scenario } from "../../scenarios/solver.js";
import { allFloat32, precisionOf } from "../../subjects/precision.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";

export interface History extends Visits {
  roundoff: number;
}

export interface Limits {
  calls: number;
  isEnough?(x: Vector): boolean;
  /** `steps` and `until` limit only a `method`. */
  steps?: number;
  until?(x: Vector): boolean;
}

export interface Setup {
  objective: Objective;
  x0: ArrayLike<number>;
  hyper: Partial<Hyper>;
  known?: Partial<Known>;
}

export function setupOf(scenario: Scenario): Setup {
  return { objective: objectiveOf(scenario), x0: scenario.x0, hyper: scenario.hyper, known: knownOf(scenario) };
}

/** The detector's probe needs gradients, so a run without them is judged by its points alone. */
function roundoffOf(subject: ResolvedSubject, visits: Visit[], x0: ArrayLike<number>): number {
  const moved = visits.map(({ x }) => x).filter((x) => x.every((v, i) => v !== x0[i]));
  const isSeen = subject.precision || allFloat32(moved) || visits.some(({ kind }) => kind === "gradient");
  // Whatever it throws will be seen again, on a problem that can be reported.
  return UNIT_ROUNDOFF[(isSeen && tryRunning(() => precisionOf(subject, moved))) || "float64"];
}

export function record(subject: ResolvedSubject, { objective, x0, hyper, known = {} }: Setup, limits: Limits): History {
  const { calls, until, isEnough } = limits;
  const steps = subject.solve ? calls : (limits.steps ?? calls);
  const run = { x0: Float64Array.from(x0), oracle: oracleOf(objective, 0), known, hyper: hyper as Hyper, steps };
  const seen = execute(subject, { ...run, count: "iterations", calls, until, isEnough });
  return { ...seen, roundoff: roundoffOf(subject, seen.visits, x0) };
}

/** The distance of x from the line through `base` and `far`, as a multiple of what rounding could explain. */
export function offLine(base: Vector, far: Vector, x: Vector, roundoff: number): number {
  const [along, offset] = [combine(1, far, -1, base), combine(1, x, -1, base)];
  const t = dot(along, offset) / dot(along, along);
  const rounding = roundoff * ((norm(base) + norm(far)) * (1 + Math.abs(t)) + 2 * norm(x));
  return norm(combine(1, offset, -t, along)) / rounding;
}

/** Points computed as x + a·p are within this many roundings of one line, even when a accumulates. */
export const LINE_ROUNDINGS = 64;
