import type { Precision } from "../../contract/subject.js";
import { createRandom } from "../../math/random.js";
import { largestEntry, type Row } from "../../math/rows.js";
import { addScaled, copyOf, freshVector, type Vector } from "../../math/vector.js";
import { allowance } from "../confirm.js";
import { NotFixedStep, runScript, type Script } from "../probe.js";
import { type Question, UNIT } from "../question.js";
import { type Code, iteratesOf } from "../run.js";
import { type Trial, TrialInputs } from "../trials.js";
import { repeated } from "./settle.js";
import { type Answer, rowsOfStep, type System, simulate } from "./system.js";

interface Seen {
  at: Vector;
  /** The answer as it would be with the minimiser at the origin, no gradient there, and L = 1. */
  answer: Vector;
  isProx: boolean;
  /** The step that the code gave its prox. */
  step?: number;
}

function largestWeightOf(system: System): number {
  return [...new Set(system)].flatMap(rowsOfStep).reduce((most, row) => Math.max(most, largestEntry(row)), 1);
}

/**
 * The allowance is multiplied by this, because a system's weights are themselves fitted, and their errors add to the
 * code's own rounding.
 */
const FITTED = 4;

/** Throws `NotFixedStep` unless the code does what the system predicts, at every call and iterate of each trial. */
export function requireFollowing(
  code: Code,
  question: Question,
  system: System,
  precision: Precision,
  trials: readonly Trial[],
): void {
  const largestWeight = largestWeightOf(system);
  for (const trial of trials) follow(code, question, system, precision, largestWeight, trial);
}

function follow(
  code: Code,
  question: Question,
  system: System,
  precision: Precision,
  largestWeight: number,
  trial: Trial,
): void {
  const inputs = new TrialInputs(trial, question, code.seed);
  const { dimension, units = UNIT } = trial;
  const { minimizer, tilt, start } = inputs;
  const seen: Seen[] = [];
  const { points } = runScript(
    {
      bare: trial.bare,
      gradient(x) {
        const drawn = inputs.draw(x, false, seen.length === 0);
        const answer = addScaled(copyOf(drawn), question.mu, inputs.centred(x));
        seen.push({ at: copyOf(x), answer, isProx: false });
        return inputs.gradientOf(x, drawn);
      },
      prox(x, step) {
        const answer = inputs.draw(x, true, false);
        seen.push({ at: copyOf(x), answer, isProx: true, step });
        return addScaled(copyOf(minimizer), 1, answer);
      },
    },
    question,
    (oracle) => iteratesOf(code, question, addScaled(copyOf(minimizer), 1, start), oracle, units),
  );

  // Rounding in one coordinate never reaches another, so each is judged against the largest that it has been itself.
  const magnitudes = freshVector(dimension).fill(inputs.leastMagnitude);
  const overflow = precision === "float64" ? 1e290 : 1e30;
  let made = 0;
  let overflowed = false;
  const depart = (): never => {
    throw new NotFixedStep(inputs.describeDeparture(made));
  };
  const compare = (actual: Vector, predicted: Vector, row: Row, terms: readonly Vector[], tilted = 0): void => {
    const tolerance = FITTED * allowance(precision, made, largestWeight);
    for (let i = 0; i < dimension; i++) {
      let size = Math.max(Math.abs(predicted[i]), Math.abs(start[i]));
      for (let k = 0; k < row.length; k++) size += Math.abs(row[k] * terms[k][i]);
      if (size > magnitudes[i]) magnitudes[i] = size;
      // A run that diverges until it overflows says nothing more.
      overflowed ||= size > overflow;
      const miss = Math.abs(actual[i] - (minimizer[i] - tilted * tilt[i]) - predicted[i]);
      if (!(miss <= tolerance * magnitudes[i]) && !overflowed) depart();
    }
  };
  let t = 0;
  const run = simulate(system, start, (point, step, row, terms) => {
    const call = seen[made++];
    if (!call || call.isProx !== (step !== undefined)) depart();
    compare(call.at, point, row, terms, step);
    if (step !== undefined && call.step !== undefined) {
      const miss = Math.abs(call.step * units.curvature - step);
      if (!(miss <= FITTED * allowance(precision, made, largestWeight) * Math.max(1, step))) depart();
    }
    return call.answer;
  });
  for (const { x, terms } of run) compare(points[t + 1], x, system[t++].move, terms);
}

/** A rule that is said to repeat for ever is tested this far, which is past the usual milestones of a schedule. */
export const FAR_STEPS = 16_384;
/** A run that converges forgets its rounding, so only about this many steps of it add up. */
const REMEMBERED_STEPS = 64;

/**
 * Throws `NotFixedStep` unless the code and a system that converges keep together on one noisy quadratic. Each gets the
 * gradients at its own points, so rounding dies away, and a slow change of the rule stands out even in float32.
 */
export function requireFollowingFar(code: Code, question: Question, system: System, precision: Precision): void {
  const noisy = (): Answer => {
    const random = createRandom(code.seed);
    return ([x], step) =>
      freshVector(1).fill(random.uniform() - 0.5 + (step === undefined ? ((1 + question.mu) / 2) * x : 0));
  };
  const [answer, start] = [noisy(), Float64Array.of(1)];
  const script: Script = { gradient: (x) => answer(x, undefined, [], []), prox: (x) => answer(x, 0, [], []) };
  const far = { ...question, steps: FAR_STEPS };
  const { points } = runScript(script, far, (oracle) => iteratesOf(code, far, start, oracle));
  const tolerance = FITTED * allowance(precision, REMEMBERED_STEPS, largestWeightOf(system));
  let [t, size] = [0, 1];
  for (const { x } of simulate(repeated(system, FAR_STEPS), start, noisy())) {
    size = Math.max(size, Math.abs(x[0]));
    if (!(Math.abs(points[++t][0] - x[0]) <= tolerance * size)) throw new NotFixedStep(`changes its rule by step ${t}`);
  }
}
