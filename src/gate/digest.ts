import { changeAt, conditionOf, disturb, magnifiedError, UNSEEN_CONDITION } from "../compare/rounding.js";
import { type Precision, UNIT_ROUNDOFF } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { spansOf } from "../execute/shapes.js";
import { createRandom } from "../math/random.js";
import type { RecordedRun } from "./recorded-run.js";
import type { Snapshot } from "./snapshot.js";

/** A digest has one number for the steps up to each of these, and one more for the ends of the tensors. */
const WINDOWS = [1, 3, 14, Number.POSITIVE_INFINITY];
const TAIL_LENGTH = 4;
/** A step below this share of its coordinate's size counts in proportion, and a larger one by its logarithm. */
const KNEE = 0.01;
/** The knee of a coordinate that has always been 0: far below any step, and far above float32's underflow. */
const LOWEST_KNEE = 1e-30;
/** Roundings of a coordinate in one step, each of which moves a term of the digest by at most 1/KNEE of itself. */
const ROUNDINGS = 8;
/** Once one run is known to differ, the verdict no longer rests on the others, and two disturbances of each will do. */
const DISTURBED_RUNS = { deciding: 12, describing: 2 };
/** Rounding acts at every operation, and a disturbance only on the inputs. */
const SPREAD_MARGIN = 4;
/** Digests are stored to this many decimals, which is below what rounding moves them by. */
const DECIMALS: Record<Precision, number> = { float64: 12, float32: 6, bfloat16: 3, float16: 4 };

/**
 * A few numbers that any change in any step moves. Each is a weighted mean of asinh(step/knee), so that tiny and huge
 * coordinates count alike, with random weights on both its size and its sign, so that changes do not cancel.
 */
function digest(trace: Trace | undefined, { steps, shapes, hyper }: RecordedPlan): number[] {
  if (!trace) return [];
  const { rows, start } = trace;
  const { uniform } = createRandom(0);
  const length = rows[0]?.length ?? 0;
  const reach = new Float64Array(length);
  const inTail = new Uint8Array(length);
  for (const [from, to] of spansOf(shapes)) inTail.fill(1, Math.max(from, to - TAIL_LENGTH), to);
  const ends = WINDOWS.map((end) => Math.min(end, steps)).filter((end, k, all) => end > (all[k - 1] ?? 0));
  const sums = ends.map(() => 0);
  let tails = 0;
  for (const t of rows.keys()) {
    const window = ends.findIndex((end) => t < end);
    if (window < 0) break;
    for (let i = 0; i < length; i++) {
      const change = changeAt(trace, t, i);
      const size = start ? Math.abs(rows[t][i] - change) : (hyper.learningRate ?? 0);
      const term = Math.asinh(change / (KNEE * (size + reach[i]) + LOWEST_KNEE));
      const weighted = (1 + uniform()) * Math.abs(term) + (2 * uniform() - 1) * term;
      reach[i] = Math.max(reach[i], Math.abs(change));
      sums[window] += weighted / (length * (ends[window] - (ends[window - 1] ?? 0)));
      if (inTail[i]) tails += weighted / (steps * TAIL_LENGTH * shapes.length);
    }
  }
  return [...sums, tails];
}

function answered(values: readonly number[]): boolean {
  return values.every(Number.isFinite) && values.some(Boolean);
}

/** A run's digest as a baseline holds it. */
function storedDigest({ plan, traceOf, optional }: RecordedRun, precision: Precision): number[] {
  const values = digest(traceOf(plan), plan).map((value) => Number(value.toFixed(DECIMALS[precision])));
  return optional && !answered(values) ? [] : values;
}

/** The digests of some runs, by their labels. */
export function digestsOf(runs: readonly RecordedRun[], precision: Snapshot["precision"]): Snapshot["runs"] {
  return Object.fromEntries(runs.map((run) => [run.plan.label, storedDigest(run, precision)]));
}

function describeWindow(index: number, count: number, steps: number, stepNumbers?: readonly number[]): string {
  if (index === count - 1) return "in the last entries of a tensor";
  const [from, to] = [(WINDOWS[index - 1] ?? 0) + 1, Math.min(WINDOWS[index], steps)].map(
    (step) => stepNumbers?.[step - 1] ?? step,
  );
  return from === to ? `at step ${to}` : `in steps ${from} to ${to}`;
}

interface Drift {
  label: string;
  /** Where the run first differs, such as "at step 1". */
  where: string;
  /** The run used to finish with finite values, and now it throws or is not finite. */
  broke: boolean;
}

/**
 * Where a run first parts from its stored digest by more than rounding explains. A sign or a threshold can magnify
 * rounding without limit, so a difference stands only if disturbing the inputs does not move the digest as far.
 */
function driftOf(
  { plan, traceOf, condition = 0, optional, stepNumbers }: RecordedRun,
  stored: readonly number[],
  precision: Precision,
  disturbances: number,
): Drift | undefined {
  const trace = traceOf(plan);
  const now = digest(trace, plan);
  // Code that lacks a default throws, or gives NaN everywhere at once. Any other NaN is a change.
  if (optional && !(answered(stored) && trace?.rows[0]?.some(Number.isFinite))) return undefined;
  if (now.length !== stored.length) {
    const broke = now.length === 0 && answered(stored);
    return { label: plan.label, where: now.length === 0 ? "it now throws" : "it now runs", broke };
  }
  const rounding = { precision, condition: Math.max(UNSEEN_CONDITION, conditionOf(plan), condition) };
  const unit = UNIT_ROUNDOFF[precision];
  const floor =
    ROUNDINGS * (unit + Math.min(unit, UNIT_ROUNDOFF.float32) / KNEE) +
    2 * magnifiedError(rounding) +
    10 ** -DECIMALS[precision];
  const spread = now.map(() => 0);
  const differs = (value: number, k: number): boolean =>
    Number.isFinite(value) || Number.isFinite(stored[k])
      ? !(Math.abs(value - stored[k]) <= floor + SPREAD_MARGIN * spread[k])
      : false;
  for (let run = 0; run < disturbances && now.some(differs); run++) {
    const moved = digest(
      tryRunning(() => traceOf(disturb(plan, rounding, run))),
      plan,
    );
    for (const [k, value] of moved.entries()) spread[k] = Math.max(spread[k], Math.abs(value - now[k]) || 0);
  }
  const index = now.findIndex(differs);
  if (index < 0) return undefined;
  return {
    label: plan.label,
    where: describeWindow(index, now.length, plan.steps, stepNumbers),
    broke: now.some((value, k) => Number.isFinite(stored[k]) && !Number.isFinite(value)),
  };
}

/** The runs that part from their stored digests. */
export function driftsOf(
  runs: readonly RecordedRun[],
  { runs: stored, precision }: Pick<Snapshot, "runs" | "precision">,
): Drift[] {
  const drifts: Drift[] = [];
  for (const run of runs) {
    const disturbances = drifts.length === 0 ? DISTURBED_RUNS.deciding : DISTURBED_RUNS.describing;
    const drift = driftOf(run, stored[run.plan.label], precision, disturbances);
    if (drift) drifts.push(drift);
  }
  return drifts;
}
