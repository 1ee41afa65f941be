import { type Measure, type Metric, windowOf } from "../../contract/claim.js";
import { allFinite, dot, squaredDistance, type Vector } from "../../math/vector.js";
import type { Problem } from "../../problems/problem.js";

/**
 * Takes x_0, x_1, … in turn, and gives the claim's left side after each: NaN from an iterate that is not finite, and
 * undefined while the window is empty.
 */
export type RunningMeasure = (x: Vector, trial: boolean) => number | undefined;

export function metricOf(problem: Problem, metric: Metric = "gap"): (x: Vector) => number {
  if (metric === "gap") return problem.gap;
  if (metric === "distance-squared") return (x) => squaredDistance(x, problem.minimizer);
  const g = problem.x0.slice();
  return (x) => {
    problem.gradient(x, g);
    return dot(g, g);
  };
}

/** Whether x has an infinite gap only because it lies outside the problem's set. */
export function isInfeasible(problem: Problem, x: Vector): boolean {
  const isSet = problem.project !== undefined || problem.prox !== undefined;
  return isSet && Number.isFinite(problem.value(x)) && problem.gap(x) === Number.POSITIVE_INFINITY;
}

interface Pool {
  add(x: Vector): void;
  value(): number;
}

function poolOf(measure: Measure, metric: (x: Vector) => number, dimension: number): Pool {
  let count = 0;
  if (measure.iterate === "best" || measure.iterate === "average-value") {
    let pooled = 0;
    return {
      add(x) {
        if (++count === 1) pooled = metric(x);
        else pooled = measure.iterate === "best" ? Math.min(pooled, metric(x)) : pooled + (metric(x) - pooled) / count;
      },
      value: () => pooled,
    };
  }
  const mean = new Float64Array(dimension);
  return {
    add(x) {
      const share = measure.iterate === "weighted-average" ? 2 / (++count + 1) : 1 / ++count;
      for (let i = 0; i < dimension; i++) mean[i] += share * (x[i] - mean[i]);
    },
    value: () => metric(mean),
  };
}

/**
 * A `solve` subject shows only trial points until it returns, and cannot be blamed for a line search's guesses. So its
 * x_t is the best trial so far, and at the end the point that it returns.
 */
export function createRunningMeasure(problem: Problem, measure: Measure): RunningMeasure {
  const metric = metricOf(problem, measure.metric);
  let best = Number.POSITIVE_INFINITY;
  const bestTrial = (x: Vector): number => {
    const value = metric(x);
    if (value < best) best = value;
    return best;
  };
  if ((measure.iterate ?? "last") === "last") {
    best = metric(problem.x0);
    return (x, trial) => (trial ? bestTrial(x) : metric(x));
  }
  const pool = poolOf(measure, metric, problem.x0.length);
  const window = windowOf(measure);
  let seen = 0;
  return (x, trial) => {
    if (!allFinite(x)) return trial ? undefined : Number.NaN;
    const first = seen++ === 0;
    if (window === "all" || (window === "after" && !first)) pool.add(x);
    let value = first && window !== "all" ? undefined : pool.value();
    if (window === "before") pool.add(x);
    const solving = trial || best < Number.POSITIVE_INFINITY;
    if (solving && value !== undefined) value = Math.min(value, bestTrial(x));
    return value;
  };
}
