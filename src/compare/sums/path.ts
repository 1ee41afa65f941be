import type { HyperSpec } from "../../contract/hyper.js";
import { type Subject, UNIT_ROUNDOFF } from "../../contract/subject.js";
import { createRandom } from "../../math/random.js";
import { copyOf, norm, squaredDistance, type Vector } from "../../math/vector.js";
import type { Instance } from "../../problems/parts/instance.js";
import type { Call } from "../../problems/parts/oracles.js";
import { Unanswerable } from "../../problems/parts/part-class.js";
import { DISTANCE, questionFrom, type Stated } from "../../problems/parts/question.js";
import { RealSum } from "../../problems/parts/real-sum.js";
import { type Setting, settingOf } from "../../problems/parts/setting.js";
import { coarsestPrecision } from "../../subjects/precision.js";
import { type Named, runPaths } from "../../worst-case/sums/paths.js";

/** A class, and the subject's settings on it. */
export type Scene = Pick<Stated, "class" | "start" | "grants"> & { hyper: HyperSpec };

/** The setting of a run whose iterates are wanted, and no measure of them. */
export function sceneAt(scene: Scene, steps: number, positions: Record<string, number> = {}): Setting {
  const { class: name, hyper, grants, start } = scene;
  const question = questionFrom({ class: name, hyper, grants, start, measure: DISTANCE }, steps);
  return settingOf({ ...question, positions });
}

interface Exchange {
  call: Call<Vector>;
  answer: Vector;
}

/** One run on a real problem. For code that makes random choices, the run follows one way for those choices to fall. */
export interface SumPath {
  /** The starts, and then each yield. */
  records: Named<Vector>[];
  exchanges: Exchange[];
  /** The length of the longest point that it handled, to which rounding is relative. */
  extent: number;
}

/** Roundings of a point in one step, counting those of a member's own small program. */
const ROUNDINGS_PER_STEP = 8;
const MEMBER_ROUNDOFF = 1e-13;
/** Code may ask this many questions of its own, such as tests for convergence, between two that a reference asks. */
const LOOK_AHEAD = 12;

/** How far two codes that differ only in their rounding can be apart after t steps, as a share of the extent. */
export function driftAfter(subject: Subject, t: number): number {
  return ROUNDINGS_PER_STEP * (t + 1) * Math.max(MEMBER_ROUNDOFF, UNIT_ROUNDOFF[coarsestPrecision(subject)]);
}

/**
 * Gives a question the answer that an earlier run got to the same one, up to rounding. Two closed loops would
 * otherwise part for good where an oracle jumps, as a linear minimiser does at a tie.
 */
function echoOf({ exchanges, extent }: SumPath, drift: number): (call: Call) => Vector | undefined {
  let next = 0;
  return ({ oracle, term, at, step = 1 }) => {
    let [found, least] = [-1, (drift * (oracle === "linearMinimizer" ? norm(at[0]) : extent)) ** 2];
    for (let i = Math.min(exchanges.length, next + LOOK_AHEAD) - 1; i >= next && at.length === 1; i--) {
      const { call } = exchanges[i];
      if (call.oracle !== oracle || call.term !== term || Math.abs((call.step ?? 1) - step) > drift * step) continue;
      const distance = squaredDistance(call.at[0], at[0]);
      if (distance <= least) [found, least] = [i, distance];
    }
    if (found < 0) return undefined;
    next = found + 1;
    return copyOf(exchanges[found].answer);
  };
}

/** There is no path if the problem cannot answer the code. With `echo`, the code hears that run's answers. */
export function pathOn(
  subject: Subject,
  setting: Setting,
  instance: Instance,
  echo?: readonly [path: SumPath, drift: number],
): SumPath | undefined {
  const problem = new RealSum(setting, instance);
  const heard = echo && echoOf(...echo);
  const exchanges: Exchange[] = [];
  let extent = norm(problem.solution) + problem.size;
  try {
    const paths = runPaths(subject, setting, {
      answer(call, key) {
        const answer = heard?.(call) ?? problem.answer(call, key);
        exchanges.push({ call: { ...call, at: call.at.map(copyOf) }, answer: copyOf(answer) });
        if (call.oracle !== "linearMinimizer") extent = Math.max(extent, norm(call.at[0] ?? answer) || 0);
        return answer;
      },
      value: (term, x) => problem.value(term, x) + problem.optimum,
      random: createRandom(1).uniform,
      optimum: () => problem.optimum,
      drawsSigns: true,
    });
    // The first and the last path make the same choice at every step, and one between them does not.
    return { records: paths[Math.floor(0.37 * paths.length)].runs[0], exchanges, extent };
  } catch (error) {
    if (error instanceof Unanswerable) return undefined;
    throw error;
  }
}

export interface Parting {
  t: number;
  /** The distance is a share of the path's extent. */
  distance: number;
}

/** Which point of one run is compared with which of another, whose step is `lead` ahead. */
export interface Pairing {
  own: string;
  other: string;
  lead: number;
}

export const ITERATES: Pairing = { own: "x", other: "x", lead: 0 };

/** The first step at which the subject's path is further from another than rounding explains. */
export function partingOf(subject: Subject, path: SumPath, other: SumPath, pairing = ITERATES): Parting | undefined {
  const { records } = path;
  // Code that has ended repeats its last record.
  for (let t = 1; t < records.length && (t === 1 || records[t] !== records[t - 1]); t++) {
    const [x, y] = [records[t][pairing.own], other.records[t + pairing.lead]?.[pairing.other]];
    if (typeof x !== "object" || typeof y !== "object") return { t, distance: Number.POSITIVE_INFINITY };
    // Past this, the other run has overflowed in single precision.
    if (!(norm(y) < 1e30)) return undefined;
    const distance = Math.sqrt(squaredDistance(x, y)) / Math.max(other.extent, norm(y));
    if (!(distance <= driftAfter(subject, t))) return { t, distance };
  }
  return undefined;
}
