import { type Precision, UNIT_ROUNDOFF } from "../contract/subject.js";
import type { Row } from "../math/rows.js";
import { addScaled, freshVector, type Vector } from "../math/vector.js";
import { NotFixedStep, type Probed, runScript, type Script } from "./probe.js";
import { type Question, UNIT } from "./question.js";
import { type Code, iteratesOf } from "./run.js";
import { type Trial, TrialInputs } from "./trials.js";

/** The allowance needs no magnification for a step whose weight is up to this size. */
const USUAL_WEIGHT = 2;
/** Allowing for more magnification than this would hide real differences between methods. */
const MOST_MAGNIFICATION: Record<Precision, number> = { float64: 1e4, float32: 16, bfloat16: 1, float16: 1 };

/**
 * With momentum near 1, the rounding of k steps adds up like k^1.5. The factor is several times what is seen. Code that
 * extrapolates far, as triple momentum does, magnifies the rounding of its hidden state by the weight of one step.
 */
export function allowance(precision: Precision, calls: number, largestWeight = 1): number {
  const magnification = Math.min(MOST_MAGNIFICATION[precision], Math.max(1, largestWeight / USUAL_WEIGHT));
  return magnification * 8 * UNIT_ROUNDOFF[precision] * (calls + 4) * Math.sqrt(calls + 4);
}

/** Rounding the point cannot swallow a move of this many roundoffs of it, which is at least two units in its last place. */
const VISIBLE_MOVE = 4;
/** Where terms cancel, their rounding can land a point on the one before by chance, but a stopping test keeps it there. */
const STALLS_OF_A_STOP = 12;

/** The weight of a call's answer in the first point that uses it. */
function firstWeight({ calls, iterates }: Probed, index: number): number {
  const uses = (row: Row): boolean => Boolean(row[index + 1]);
  return Math.abs((calls.find(({ at }) => uses(at))?.at ?? iterates.find(uses))?.[index + 1] ?? 1);
}

/** Writes Σ row[k]·values[from + k], and the sum of its terms' sizes. */
function combine(row: Row, values: Vector, from: number, out: Vector): void {
  let sum = 0;
  let size = 0;
  for (let k = 0; k < row.length; k++) {
    const term = row[k] * values[from + k];
    sum += term;
    size += Math.abs(term);
  }
  out[0] = sum;
  out[1] = size;
}

/**
 * Throws `NotFixedStep` unless the code follows its coefficients on the trial. Returns the precision to which it did:
 * float32 if that is declared, or if every point that it computed is a float32. A faint trial needs the `roundoff`.
 */
export function confirm(code: Code, question: Question, model: Probed, trial: Trial, roundoff = 0): Precision {
  const { dimension, size, gradients, units = UNIT } = trial;
  const { curvature } = units;
  const inputs = new TrialInputs(trial, question, code.seed);
  const { minimizer, tilt, start, leastMagnitude } = inputs;
  const seen: Vector[] = [];
  // `history` holds the same vectors by coordinate, so that a prediction is one pass along a row.
  const stride = model.calls.length + 1;
  const history = new Float64Array(dimension * stride);
  const sums = freshVector(2);
  const remember = (vector: Vector): void => {
    for (let i = 0; i < dimension; i++) history[i * stride + seen.length] = vector[i];
    seen.push(vector);
  };
  remember(start);
  // Rounding in one coordinate never reaches another, so each is judged against the largest that it has been itself.
  const magnitudes = freshVector(dimension).fill(leastMagnitude);
  // A faint trial keeps its gradients here, each at the index of its coefficient.
  const faint: number[] = [];
  let last: { x: number; predicted: number; length: number } | undefined;
  let stalls = 0;
  const largestWeight = model.iterates.reduce((most, row) => Math.max(most, Math.abs(row.at(-1) ?? 0)), 1);
  let single = true;
  const coarsest = code.subject.precision ?? "float32";
  const errors: { error: number; calls: number }[] = [];
  const depart = (calls: number): never => {
    throw new NotFixedStep(inputs.describeDeparture(calls));
  };
  const requireMove = (x: number, predicted: number, row: Row): void => {
    const { length } = row;
    if (last && length > last.length) {
      const move = Math.min(Math.abs(predicted - last.predicted), Math.abs(row[length - 1] * (faint[length - 1] ?? 0)));
      stalls = x === last.x && move > VISIBLE_MOVE * roundoff * magnitudes[0] ? stalls + 1 : 0;
      if (stalls >= STALLS_OF_A_STOP) depart(length - 1);
    }
    last = { x, predicted, length };
  };
  const compare = (x: Vector, row: Row, tilted = 0): void => {
    let error = 0;
    let largest = 0;
    for (let i = 0; i < dimension; i++) {
      combine(row, history, i * stride, sums);
      magnitudes[i] = Math.max(magnitudes[i], sums[1]);
      largest = Math.max(largest, magnitudes[i]);
      const miss = Math.abs(x[i] - (minimizer[i] - tilted * tilt[i]) - sums[0]);
      if (miss !== 0) error = Math.max(error, miss / magnitudes[i]);
      single &&= row.length === 1 || Math.fround(x[i]) === x[i];
    }
    // A run that diverges until it overflows says nothing more.
    if (largest > (single ? 1e30 : 1e290)) return;
    const calls = Math.max(row.length - 1, 1);
    errors.push({ error, calls });
    if (!(error <= allowance(coarsest, calls, largestWeight))) depart(calls);
    if (gradients === "faint") requireMove(x[0], sums[0], row);
  };
  let made = 0;
  const answer = (x: Vector, isProx: boolean, fresh: () => Vector): { vector: Vector; step: number } => {
    const index = model.sequence[made++];
    const call = model.calls[index];
    if (!call || isProx !== (call.step !== undefined)) return depart(made);
    compare(x, call.at, call.step);
    if (index + 1 === seen.length) remember(fresh());
    return { vector: seen[index + 1], step: call.step ?? 0 };
  };
  const draw = (x: Vector, isProx = false): Vector => {
    if (gradients !== "faint") return inputs.draw(x, isProx, seen.length === 1);
    if (isProx) return x.slice();
    const isLoud = trial.beside === "first gradient" && seen.length === 1;
    const visible = (2 * VISIBLE_MOVE * roundoff * magnitudes[0]) / firstWeight(model, seen.length - 1);
    faint[seen.length] = -Math.sign(start[0]) * (isLoud ? size : Math.min(size, visible));
    // An answer is the gradient less μx, and this trial chooses the whole gradient.
    return Float64Array.of(faint[seen.length] - question.mu * x[0]);
  };
  const script: Script = {
    bare: trial.bare,
    gradient(x) {
      const { vector } = answer(x, false, () => draw(x));
      return inputs.gradientOf(x, vector);
    },
    prox(x, given) {
      const { vector, step } = answer(x, true, () => draw(x, true));
      if (given !== undefined)
        errors.push({ error: given * curvature === step ? 0 : Math.abs((given * curvature) / step - 1), calls: made });
      return addScaled(minimizer.slice(), 1, vector);
    },
  };
  runScript(script, question, (oracle) => {
    const { points } = iteratesOf(code, question, addScaled(minimizer.slice(), 1, seen[0]), oracle, units);
    if (made < model.sequence.length) depart(made + 1);
    magnitudes.fill(leastMagnitude);
    last = undefined;
    stalls = 0;
    for (const [t, x] of points.entries()) compare(x, model.iterates[t]);
  });
  const precision = code.subject.precision ?? (single ? "float32" : "float64");
  const departure = errors.find(({ error, calls }) => !(error <= allowance(precision, calls, largestWeight)));
  return departure ? depart(departure.calls) : precision;
}
