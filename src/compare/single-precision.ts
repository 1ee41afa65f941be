import type { Hyper } from "../contract/hyper.js";
import { type Subject, UNIT_ROUNDOFF } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import { execute } from "../execute/execute.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { addScaled, norm, type Vector } from "../math/vector.js";
import { changeAt } from "./rounding.js";

/** Shares by which the inputs are shrunk. They are a few float32 roundings apart, unevenly, so each rounds anew. */
const NUDGES = [1, 2.31, 3.97, 5.13, 6.83].map((multiple) => 3.1e-7 * multiple);
/** The weights of the fourth divided difference at those points, which is 0 for any cubic. */
const DIVIDED = NUDGES.map((at) =>
  NUDGES.reduce((weight, other) => (other === at ? weight : weight / (at - other)), 1),
);
const WEIGHTS = DIVIDED.map((weight) => weight / Math.max(...DIVIDED.map(Math.abs)));
/**
 * Smooth float64 code leaves about (nudge/(1 − β))⁴ of a step, which is 1e-11 at β = 0.999, and float32 leaves 1e-8.
 * Rounding that leaves less than this is covered by the allowance for constants.
 */
const RAGGED = 1e-9;
/** Float64 roundings of x that the difference gathers. */
const POINT_ROUNDINGS = 64;
/** A sign or a threshold makes a rare entry jump between the runs. Rounding shows in more than this share of them. */
const LEAST_SHARE = 0.002;

/** Whole numbers may be counts, and stay as they are. */
function nudged(plan: RecordedPlan, share: number): RecordedPlan {
  const shrink = (value: number): number => value * (1 - share);
  const reals = <T extends object>(values: T): T =>
    Object.fromEntries(
      Object.entries(values).map(([key, value]) => {
        const isReal = typeof value === "number" && (!Number.isInteger(value) || key === "learningRate");
        return [key, isReal ? shrink(value) : value];
      }),
    ) as T;
  return {
    ...plan,
    x0: plan.x0.map(shrink),
    // Shrinking the gradients alike would cancel in a rule that is blind to their scale.
    gradients: plan.gradients.map((g, t) => g.map((slope, i) => slope * (1 - share * (1 + ((t + i) % 3))))),
    rates: plan.rates.map(shrink),
    hyper: reals<Hyper>(plan.hyper),
    tensors: plan.tensors.map((all) => all?.map((own) => (own.hyper ? { ...own, hyper: reals(own.hyper) } : own))),
    problem: plan.problem && { ...plan.problem, known: reals(plan.problem.known) },
  };
}

/**
 * Whether code rounds to float32 anywhere on this run, even in hidden state or in a bias correction. If it does, its
 * results are a ragged function of its inputs. Code that refuses the nudged inputs is taken to round.
 */
export function roundsToFloat32(code: Subject, plan: RecordedPlan): boolean {
  const traces = tryRunning(() => NUDGES.map((share) => execute(code, nudged(plan, share))));
  if (!traces) return true;
  const steps = Math.min(...traces.map(({ rows }) => rows.length));
  const [first] = traces as [Trace];
  let [ragged, count] = [0, 0];
  for (const [t, row] of first.rows.slice(0, steps).entries()) {
    const largest = row.reduce((most, _, i) => Math.max(most, Math.abs(changeAt(first, t, i)) || 0), 0);
    for (const [i, value] of row.entries()) {
      const left = traces.reduce((sum, trace, k) => sum + WEIGHTS[k] * changeAt(trace, t, i), 0);
      if (Math.abs(left) > RAGGED * largest + POINT_ROUNDINGS * UNIT_ROUNDOFF.float64 * Math.abs(value)) ragged++;
      count++;
    }
  }
  return ragged > LEAST_SHARE * count;
}

/** Gradients are moved by this share, which makes about one entry in twenty round the other way in bfloat16. */
const HALF_NUDGE = 2e-4;
/** Products in bfloat16 then leave a second difference near a hundredth of the step, and float32 leaves about 1e-6. */
const HALF_RAGGED = 1e-3;

/** Whether the first step of a run is as ragged a function of its gradient as products in 16 bits make it. */
export function roundsToHalf(code: Subject, plan: RecordedPlan): boolean {
  const stepAt = (share: number): Vector => {
    const gradients = [plan.gradients[0].map((slope, i) => slope * (1 + share * Math.sin(i)))];
    return addScaled(execute(code, { ...plan, gradients }).rows[0].slice(0, plan.x0.length), -1, plan.x0);
  };
  const [low, middle, high] = tryRunning(() => [-HALF_NUDGE, 0, HALF_NUDGE].map(stepAt)) ?? [];
  return middle !== undefined && norm(addScaled(addScaled(low, 1, high), -2, middle)) > HALF_RAGGED * norm(middle);
}
