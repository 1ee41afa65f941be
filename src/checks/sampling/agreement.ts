import type { Oracle, Point, Subject } from "../../contract/subject.js";
import { createRandom } from "../../math/random.js";
import { copyOf, squaredDistance, type Vector } from "../../math/vector.js";
import { oracleOf, type Problem } from "../../problems/problem.js";
import type { RandomProblem } from "../../problems/stochastic/oracles.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import { roundingAllowance } from "./rounding.js";
import { type ClaimTrial, measuredRun } from "./trial.js";

/** Subgradients are kept for no more coordinates than this in all, which is 64 MB with their points. */
const MAX_RECORDED = 2 ** 22;

/** Sees each gradient, and gives the one that the code is to get. */
type Tap = (x: Point, g: Vector) => Vector;

export function tapped(oracle: Oracle, tap: Tap): Oracle {
  const { sample, term } = oracle;
  return {
    ...oracle,
    gradient: (x) => tap(x, oracle.gradient(x)),
    ...(sample && { sample: (size) => tapped(sample(size), tap) }),
    ...(term && { term: (index) => tapped(term(index), tap) }),
  };
}

/**
 * At a kink, rounding alone chooses the subgradient. So where the second run asks within rounding of where the first
 * did, it gets the same answer.
 */
function sharedSubgradients(subject: ResolvedSubject, problem: Problem): [Tap, Tap] {
  const allowance = roundingAllowance(problem, precisionOf(subject), "distance-squared");
  const recorded: { x: Vector; g: Vector }[] = [];
  let calls = 0;
  return [
    (x, g) => {
      if (recorded.length * x.length < MAX_RECORDED) recorded.push({ x: copyOf(x), g: copyOf(g) });
      return g;
    },
    (x, g) => {
      const first = recorded[calls++];
      return first && squaredDistance(x, first.x) <= allowance(0, calls, false) ? first.g : g;
    },
  ];
}

/**
 * Whether the code and its model have the same error at every iterate of one run, up to step `until`, to within the
 * rounding that a verdict allows. Both see the same noise.
 */
export function agrees(
  subject: ResolvedSubject,
  modelled: Subject,
  claim: ResolvedClaim,
  problem: Problem | RandomProblem,
  trial: Omit<ClaimTrial, "problem">,
  until: number,
): boolean {
  const run = measuredRun(subject, { ...claim, iterate: "last" }, problem, trial);
  const taps = problem.constants.L === undefined ? sharedSubgradients(subject, problem) : [];
  const errorsOf = (code: Subject, tap?: Tap): { t: number; error: number }[] => {
    const oracle =
      "oracle" in problem
        ? problem.oracle(createRandom(trial.steps), Boolean(run.hyper.reshuffle))
        : oracleOf(problem, trial.steps);
    const errors: { t: number; error: number }[] = [];
    const watch = (error: number, t: number): boolean => {
      errors.push({ t, error });
      return t >= until || !Number.isFinite(error);
    };
    run.start(watch, tap ? tapped(oracle, tap) : oracle, code);
    return errors;
  };
  const [real, expected] = [errorsOf(subject, taps[0]), errorsOf(modelled, taps[1])];
  return (
    real.length === expected.length &&
    real.every(({ t, error }, k) => {
      if (t !== expected[k].t) return false;
      if (!Number.isFinite(expected[k].error)) return !Number.isFinite(error);
      return Math.abs(error - expected[k].error) <= run.allowance(expected[k].error, t);
    })
  );
}
