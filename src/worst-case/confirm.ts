import { type Precision, UNIT_ROUNDOFF } from "../contract/subject.js";
import { formatNumber } from "../math/format.js";
import { createRandom, deriveSeed, type Random } from "../math/random.js";
import { addScaled, freshVector, scale, type Vector } from "../math/vector.js";
import type { Coefficients } from "./model.js";
import { NotFixedStep, type Probed, runScript, type Script } from "./probe.js";
import { isSplit, type Question, UNIT, type Units } from "./question.js";
import { type Code, iteratesOf } from "./run.js";

/** A fresh run, on which the code must do what its coefficients predict. */
export interface Trial {
  dimension: number;
  /** The size of the start and of the gradients. */
  size: number;
  /**
   * `random`: unrelated gradients. `wild`: of sizes that differ by up to 1e16, or zero. `steady`: all the same.
   * `quadratic`: those of a real quadratic, which shrink as the run converges.
   */
  gradients: "random" | "wild" | "steady" | "quadratic";
  /** The minimiser is away from the origin. */
  shifted?: true;
  /** ∇f(x*) is not zero. */
  tilted?: true;
  /** What the code is told of L, G and R. */
  units?: Units;
}

export const SMALLEST_SIZE = 1e-15;
export const LARGEST_SIZE = 1e12;

export const LINEARITY_TRIALS: readonly Trial[] = [
  { dimension: 3, size: 1, gradients: "random" },
  { dimension: 1, size: SMALLEST_SIZE, gradients: "random" },
  { dimension: 2, size: LARGEST_SIZE, gradients: "random" },
  { dimension: 2, size: 1e3, gradients: "wild" },
  { dimension: 1, size: 1, gradients: "steady" },
  { dimension: 2, size: 1e-3, gradients: "quadratic" },
  { dimension: 1, size: 1, gradients: "quadratic" },
];
export const WIDE_TRIAL: Trial = { dimension: 130, size: 0.1, gradients: "random" };
export const SHIFT_TRIAL: Trial = { dimension: 2, size: 1, gradients: "random", shifted: true };
export const TILT_TRIAL: Trial = { dimension: 2, size: 1, gradients: "random", tilted: true };
export const UNIT_TRIALS: readonly Trial[] = [
  { length: 0.37, curvature: 2.9 },
  { length: 3e6, curvature: 7e-9 },
  { length: 7e-7, curvature: 3e8 },
  { length: 1.3e5, curvature: 1.1e6 },
  { length: 1.7e-5, curvature: 1.9e-6 },
].map((units) => ({ dimension: 2, size: units.length, gradients: "random", units }));

/** With momentum near 1, the rounding of k steps adds up like k^1.5. The factor is several times what is seen. */
export function allowance(precision: Precision, calls: number): number {
  return 8 * UNIT_ROUNDOFF[precision] * (calls + 4) * Math.sqrt(calls + 4);
}

function noise(random: Random, dimension: number, size: number): Vector {
  const x = freshVector(dimension);
  for (let i = 0; i < dimension; i++) x[i] = size * (4 * random.uniform() - 2);
  return x;
}

/** Writes Σ row[k]·values[from + k], and the sum of its terms' sizes. */
function combine(row: Coefficients, values: Vector, from: number, out: Vector): void {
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
 * float32 if that is declared, or if every point that it computed is a float32.
 */
export function confirm(code: Code, question: Question, model: Probed, trial: Trial): Precision {
  const { dimension, size, gradients, units = UNIT } = trial;
  const random = createRandom(deriveSeed(code.seed, question.steps, dimension, size, gradients));
  const { curvature } = units;
  const minimizer = noise(random, dimension, trial.shifted ? 3 * size : 0);
  const tilt = noise(random, dimension, trial.tilted && isSplit(question) ? size : 0);
  const seen: Vector[] = [];
  // The same vectors by coordinate, so that a prediction is one pass along a row.
  const stride = model.calls.length + 1;
  const history = new Float64Array(dimension * stride);
  const sums = freshVector(2);
  const remember = (vector: Vector): void => {
    for (let i = 0; i < dimension; i++) history[i * stride + seen.length] = vector[i];
    seen.push(vector);
  };
  remember(noise(random, dimension, size));
  const steady = noise(random, dimension, size);
  const eigenvalues = noise(random, dimension, 1).map((e) => ((1 - question.mu) * Math.abs(e)) / 2);
  let magnitude = trial.shifted || trial.tilted ? 6 * size : 0;
  let single = true;
  const coarsest = code.subject.precision ?? "float32";
  const errors: { error: number; calls: number }[] = [];
  const depart = (calls: number): never => {
    const where = `in dimension ${dimension}, with gradients of size ${formatNumber(size * curvature, 1)}`;
    throw new NotFixedStep(`is not linear in its gradients (by oracle call ${calls}, ${where})`);
  };
  const compare = (x: Vector, row: Coefficients, tilted = 0): void => {
    let error = 0;
    for (let i = 0; i < dimension; i++) {
      combine(row, history, i * stride, sums);
      magnitude = Math.max(magnitude, sums[1]);
      error = Math.max(error, Math.abs(x[i] - (minimizer[i] - tilted * tilt[i]) - sums[0]));
      single &&= row.length === 1 || Math.fround(x[i]) === x[i];
    }
    // A run that diverges until it overflows says nothing more.
    if (magnitude > (single ? 1e30 : 1e290)) return;
    const calls = Math.max(row.length - 1, 1);
    errors.push({ error: error / magnitude, calls });
    if (!(error <= magnitude * allowance(coarsest, calls))) depart(calls);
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
  const centred = (x: Vector): Vector => addScaled(addScaled(freshVector(dimension), 1, x), -1, minimizer);
  const draw = (x: Vector): Vector => {
    if (gradients === "steady") return steady;
    if (gradients === "quadratic") return centred(x).map((entry, i) => entry * eigenvalues[i]);
    const level = gradients === "wild" ? random.integer(-13, 4) : 0;
    return noise(random, dimension, level === -13 ? 0 : size * 10 ** level);
  };
  const script: Script = {
    gradient(x) {
      const { vector } = answer(x, false, () => draw(x));
      return scale(addScaled(addScaled(scale(centred(x), question.mu), 1, vector), 1, tilt), curvature);
    },
    prox(x, given) {
      const { vector, step } = answer(x, true, () => (gradients === "quadratic" ? centred(x) : draw(x)));
      if (given !== undefined)
        errors.push({ error: given * curvature === step ? 0 : Math.abs((given * curvature) / step - 1), calls: made });
      return addScaled(minimizer.slice(), 1, vector);
    },
  };
  runScript(script, question, (oracle) => {
    const { points } = iteratesOf(code, question, addScaled(minimizer.slice(), 1, seen[0]), oracle, units);
    if (made < model.sequence.length) depart(made + 1);
    magnitude = trial.shifted || trial.tilted ? 6 * size : 0;
    for (const [t, x] of points.entries()) compare(x, model.iterates[t]);
  });
  const precision = code.subject.precision ?? (single ? "float32" : "float64");
  const departure = errors.find(({ error, calls }) => !(error <= allowance(precision, calls)));
  return departure ? depart(departure.calls) : precision;
}
