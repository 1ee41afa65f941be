import type { Hyper } from "../../contract/hyper.js";
import { UNIT_ROUNDOFF } from "../../contract/subject.js";
import { Crash, tryRunning } from "../../execute/blame.js";
import { InputError } from "../../math/input-error.js";
import { norm, squaredDistance, type Vector } from "../../math/vector.js";
import type { Scenario } from "../../scenarios/solver.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { LINE_ROUNDINGS, type Limits, offLine, record, type Setup, setupOf } from "./history.js";

// What a few short runs show of a solver: whether it runs at all, what it reads, and how it guards its steps.

const PLAIN: Omit<Scenario, "hyper"> = {
  profile: "quadratic",
  axes: [
    [0.8, 0.6, 0],
    [-0.6, 0.8, 0],
    [0, 0, 1],
  ],
  curvatures: [1.3, 0.4, 0.7],
  minimizer: [1.1, -2.3, 0.7],
  width: 1,
  x0: [4.3, 3.1, -2.9],
};

/** What to say of a run that threw. Code that cannot take a step on the plainest problem is an error, not a finding. */
export function describeThrow(subject: ResolvedSubject, hyper: Hyper, error: string): string {
  const plain = record(subject, setupOf({ ...PLAIN, hyper }), { calls: 8, steps: 1 });
  if (plain.error !== undefined) throw new InputError(`${subject.name} threw on a plain quadratic: ${plain.error}`);
  return `It threw on a problem that it should solve: ${error.replace(/([^.])$/, "$1.")}`;
}

/** The judgement of a run that threw. The search goes on, so that it hides no other fault. */
export function judgeThrow(subject: ResolvedSubject, hyper: Hyper, error: string): { fault: string[]; crash: Crash } {
  return { fault: [describeThrow(subject, hyper, error)], crash: new Crash(subject, "on another problem", error) };
}

/** The settings without which its run would begin otherwise. We give others only in case the code should read them. */
export function settingsUsed(subject: ResolvedSubject, setup: Setup): Hyper {
  const course = (hyper: Partial<Hyper>): string | undefined =>
    tryRunning(() =>
      record(subject, { ...setup, hyper }, { calls: 100 })
        .visits.map(({ x }) => norm(x))
        .join(),
    );
  const whole = course(setup.hyper);
  // Code that promises a kind of search owes its constants, and ignoring them may be the fault.
  const isOwed = (key: string): boolean =>
    ["c1", "c2"].includes(key) && Boolean(subject.supports?.some((option) => option.endsWith("LineSearch")));
  const used = Object.entries(setup.hyper).filter(([key]) => {
    const { [key]: _, ...others } = setup.hyper;
    return isOwed(key) || course(others) !== whole;
  });
  return Object.fromEntries(used) as Hyper;
}

const START = Float64Array.from(PLAIN.x0);
/** No finite difference goes this far from the start. */
const NEAR_START = 1e-5;

/** The other points at which the subject asks for f, when that is high everywhere but at the start. */
function trialsUphill(subject: ResolvedSubject, hyper: Hyper, limits: Limits): Vector[] {
  const setup = setupOf({ ...PLAIN, hyper });
  const isStart = (x: Vector): boolean => squaredDistance(x, START) < NEAR_START ** 2;
  const value = (x: Vector): number => setup.objective.value(x) + (isStart(x) ? 0 : 100);
  const { visits } = record(subject, { ...setup, objective: { ...setup.objective, value } }, limits);
  return visits.filter(({ x, kind }) => kind === "value" && !isStart(x)).map(({ x }) => x);
}

/**
 * Whether the subject has a line search, which is to say that it tries a second point along its first direction when
 * f is high at the first. One that has none owes no descent, and may assume that f is quadratic.
 */
export function searches(subject: ResolvedSubject, hyper: Hyper): boolean {
  const [first, ...others] = trialsUphill(subject, hyper, { calls: 30, steps: 1 });
  const second = others.find((x) => squaredDistance(x, first) > 0);
  return second !== undefined && offLine(START, first, second, UNIT_ROUNDOFF.float32) < LINE_ROUNDINGS;
}

/** Whether it refuses a step that raises f, as a line search, a trust region and Levenberg's damping all do. */
export function isSafeguarded(subject: ResolvedSubject, hyper: Hyper): boolean {
  const [first, ...others] = trialsUphill(subject, hyper, { calls: 100, steps: 30 });
  return others.some((x) => squaredDistance(x, START) < squaredDistance(first, START) / 4);
}

export function asksForHessian(subject: ResolvedSubject, hyper: Hyper): boolean {
  const { visits } = record(subject, setupOf({ ...PLAIN, hyper }), { calls: 30, steps: 2 });
  return visits.some(({ kind }) => kind === "hessian");
}
