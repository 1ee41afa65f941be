import type { Oracle, Point, Subject } from "../../contract/subject.js";
import { createRandom } from "../../math/random.js";
import { copyOf, squaredDistance, type Vector } from "../../math/vector.js";
import { oracleOf, type Problem } from "../../problems/problem.js";
import type { RandomProblem } from "../../problems/stochastic/oracles.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import { metricOf } from "./measure.js";
import { type Recording, replayedPoints } from "./replayed.js";
import { roundingAllowance } from "./rounding.js";
import { type ClaimTrial, type MeasuredRun, measuredRun } from "./trial.js";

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

/** A run of its own is as quick as a recording up to this many steps. */
const SHORTEST_RECORDING = 32;

/** Whether a rule in another program, handed its model's gradients, takes the same steps and has the same errors. */
function agreesOnRecording(
  subject: ResolvedSubject,
  modelled: Subject,
  { metric }: ResolvedClaim,
  problem: Problem,
  run: MeasuredRun,
  until: number,
): boolean {
  const isPlain = !("oracle" in problem || problem.project || problem.prox);
  const fits = until > SHORTEST_RECORDING && until * problem.x0.length <= MAX_RECORDED;
  if (!(subject.remote && subject.create && isPlain && fits)) return false;
  const recording: Recording = { points: [], gradients: [] };
  const oracle = tapped(oracleOf(problem, 0), (_, g) => {
    recording.gradients.push(copyOf(g));
    return g;
  });
  run.start((_, __, x) => recording.points.push(copyOf(x)) > until, oracle, modelled);
  const errorAt = metricOf(problem, metric);
  const isSameError = (x: Vector, t: number): boolean => {
    const expected = errorAt(recording.points[t]);
    return Math.abs(errorAt(x) - expected) <= run.allowance(expected, t);
  };
  return replayedPoints(subject, run.conditions, recording)?.every(isSameError) ?? false;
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
  if (agreesOnRecording(subject, modelled, claim, problem, run, until)) return true;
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
