import type { Oracle, Point } from "../contract/subject.js";
import { createRandom } from "../math/random.js";
import { dot, norm, scale, type Vector } from "../math/vector.js";
import type { RecordedPlan } from "./plan.js";

/** The batch of one step of an update rule: a quadratic with gradient g at x. */
export function batchOracle(x: Point, g: Vector, curvature: number, random: () => number): Oracle {
  return {
    value: (y) => g.reduce((sum, slope, i) => sum + (slope + (curvature / 2) * (y[i] - x[i])) * (y[i] - x[i]), 1),
    gradient: (y) => g.map((slope, i) => slope + curvature * (y[i] - x[i])),
    random,
  };
}

/** What a method that drives its own oracle is run on. */
export function problemOracle(plan: RecordedPlan): Oracle {
  const oracle = plan.problem?.recorded ? recordedOracle(plan) : quadraticOracle(plan);
  // The set is a box that holds the start and binds on every other coordinate. The prox is that of an ℓ₁ norm.
  const project = (x: Point): Vector =>
    plan.x0.map((start, i) => (i % 2 ? x[i] : Math.max(start - 0.05, Math.min(start + 0.2, x[i]))));
  const prox = (x: Point, step: number): Vector =>
    Float64Array.from(x, (value) => Math.sign(value) * Math.max(0, Math.abs(value) - 0.05 * step));
  const operator = plan.problem?.operator;
  return { ...oracle, ...(operator === "project" && { project }), ...(operator === "prox" && { prox }) };
}

/**
 * Each new point or batch gets the next recorded gradient. A weak pull on y is added, too weak to make the loop
 * chaotic, so that a gradient taken at the wrong point shows in the iterates.
 */
function recordedOracle({ gradients, seed, problem }: RecordedPlan): Oracle {
  const pull = 0.2 * Math.min(1, problem?.known.L ?? 1);
  const random = createRandom(seed).uniform;
  let batches = 0;
  let last: { y: Vector; batch: Oracle } | undefined;
  const sample = (): Oracle => {
    const g = gradients[batches++ % gradients.length];
    const value = 1 / batches;
    const gradient = (y: Point): Vector => g.map((slope, i) => slope + pull * Math.min(1, Math.abs(slope)) * y[i]);
    return { value: () => value, gradient, random };
  };
  return {
    value: () => 1 / (batches + 1),
    gradient(y) {
      if (!last?.y.every((value, i) => value === y[i])) last = { y: Float64Array.from(y), batch: sample() };
      return last.batch.gradient(y);
    },
    random,
    sample,
    term: sample,
  };
}

/**
 * An oracle on a quadratic whose minimiser lies against the first recorded gradient. A coordinate in which that
 * gradient is 0 therefore starts at the optimum.
 */
function quadraticOracle({ x0, gradients, seed, problem }: RecordedPlan): Oracle {
  const { L = 1, mu = L, radius = 1 } = problem?.known ?? {};
  const offset = scale(gradients[0].slice(), radius / Math.max(1, norm(gradients[0])));
  const curvatures = x0.map((_, i) => L * (mu / L) ** (i / Math.max(1, x0.length - 1)));
  const error = (x: Point): Vector => offset.map((value, i) => x[i] - x0[i] + value);
  const gradient = (x: Point): Vector => error(x).map((value, i) => curvatures[i] * value);
  const batch: Oracle = {
    value: (x) => dot(error(x), gradient(x)) / 2,
    gradient,
    hessian: () => Array.from(x0, (_, row) => curvatures.map((value, i) => (i === row ? value : 0))),
    random: createRandom(seed).uniform,
  };
  return { ...batch, sample: () => batch, term: () => batch };
}
