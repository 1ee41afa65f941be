import type { Oracle, Point } from "../../contract/subject.js";
import { drive } from "../../execute/drive.js";
import { InputError } from "../../math/input-error.js";
import type { Vector } from "../../math/vector.js";
import type { Problem } from "../../problems/problem.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import { createRunningMeasure } from "../sampling/measure.js";
import type { Conditions } from "../sampling/trial.js";

/** The measure at each iterate of one run. */
export type Curve = { t: number; value: number }[];

/** Each copy of the problem has its own stretch of the coordinates, and its own oracle. */
function stackedOracle(oracles: Oracle[], width: number): Oracle {
  const each = (x: Point, answer: (oracle: Required<Oracle>, part: Vector) => Vector): Vector => {
    const whole = new Float64Array(x.length);
    for (const [k, oracle] of oracles.entries()) {
      whole.set(answer(oracle as Required<Oracle>, (x as Vector).subarray(k * width, (k + 1) * width)), k * width);
    }
    return whole;
  };
  const refuse = (): never => {
    throw new InputError("One number cannot serve every copy of the problem.");
  };
  const [{ project, prox, sample, term }] = oracles;
  return {
    value: refuse,
    random: refuse,
    gradient: (x) => each(x, (f, part) => f.gradient(part)),
    ...(project && { project: (x) => each(x, (f, part) => f.project(part)) }),
    ...(prox && { prox: (x, step) => each(x, (f, part) => f.prox(part, step)) }),
    ...(sample && {
      sample: (size) =>
        stackedOracle(
          oracles.map((f) => f.sample?.(size) as Oracle),
          width,
        ),
    }),
    ...(term && {
      term: (index) =>
        stackedOracle(
          oracles.map((f) => f.term?.(index) as Oracle),
          width,
        ),
    }),
  };
}

/**
 * Runs the code once on a copy of the problem for each oracle, side by side, up to step `until`. If it treats
 * coordinates alike, each curve is the one that a run of its own would give. There are none if the code throws.
 */
export function runStacked(
  subject: ResolvedSubject,
  claim: ResolvedClaim,
  problem: Problem,
  conditions: Conditions,
  oracles: Oracle[],
  until: number,
): Curve[] {
  const width = problem.x0.length;
  const x0 = new Float64Array(width * oracles.length).map((_, i) => problem.x0[i % width]);
  const measures = oracles.map(() => createRunningMeasure(problem, claim));
  const curves: Curve[] = oracles.map(() => []);
  const observe = (x: Vector, t: number): boolean => {
    for (const [k, measureAt] of measures.entries()) {
      const value = measureAt(x.subarray(k * width, (k + 1) * width), false);
      if (value !== undefined) curves[k].push({ t, value });
    }
    return t >= until;
  };
  try {
    if (!observe(x0, 0)) drive(subject, { ...conditions, x0, oracle: stackedOracle(oracles, width) }, observe);
    return curves;
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
