import type { Hyper } from "../contract/hyper.js";
import { isHalf, type Precision, UNIT_ROUNDOFF } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { createRandom, deriveSeed } from "../math/random.js";
import type { Vector } from "../math/vector.js";

/** Roundings in computing one step: no rule has more than about a dozen operations. Errors add up like √t. */
const STEP_ROUNDINGS = 16;
/** Roundings of x itself in one step: decay, update, and storing it. */
const POINT_ROUNDINGS = 4;
/** Roundings that `conditionOf` magnifies: of β, of βᵗ, and of each again under another order of operations. */
const MAGNIFIED_ROUNDINGS = 4;
/** This condition covers a β₂ of 0.999 that is written into code, where we cannot see it: 4 × 250 roundings. */
export const UNSEEN_CONDITION = 250;
/** What is lost at the bottom of the range: float32 flushes to 0, and float16 has multiples of 2⁻²⁴ there. */
const UNDERFLOW: Record<Precision, number> = { float64: 1e-37, float32: 1e-37, bfloat16: 1e-37, float16: 2 ** -22 };
/**
 * In half precision, errors that add up like √t would soon excuse any step. They are counted for this many steps, and
 * beyond that only for as long as a running mean remembers them.
 */
const HALF_PRECISION_STEPS = 6;
/**
 * Pairs of runs on disturbed inputs. A pair misses a sign that rounding can flip about one time in twenty, so six
 * miss it about one time in 10⁸.
 */
const DISTURBED_PAIRS = 6;
/** Rounding acts at every operation, and a disturbance only on the inputs. */
const SPREAD_MARGIN = 4;

export interface Rounding {
  precision: Precision;
  /** How much the settings magnify a rounding. */
  condition: number;
  /** The relative error that constants held in float32 give to the steps of float64 code. */
  constants?: number;
  /** The number of steps for which half precision's running means remember an error. */
  memory?: number;
  /** The size of the numbers that every coordinate is mixed with, as by a shift or a rotation. */
  level?: number;
  /** How far a weighted sum of iterates magnifies the rounding of x. */
  extrapolation?: number;
  /** How many pairs of disturbed runs may excuse a difference, if not the usual number. */
  pairs?: number;
}

export interface Difference {
  /** Steps are counted from 1. */
  step: number;
  index: number;
  /** The step taken or, where rows are not iterates, the value given. */
  actual: number;
  expected: number;
  allowed: number;
  /** Most coordinates differ at that step, which no accident of rounding brings about. */
  widespread?: boolean;
}

/** 1/(1 − β) for each value that may be a decay rate β. */
export function memoriesOf(values: unknown[]): number[] {
  return values.flatMap((value) => (typeof value === "number" && value > 0.5 && value < 1 ? 1 / (1 - value) : []));
}

function settingsIn({ hyper, tensors }: RecordedPlan): unknown[] {
  return [hyper, ...(tensors[0] ?? []).map((own) => own.hyper ?? {})].flatMap(Object.values);
}

/** Rounding a decay rate β changes 1 − β by 1/(1 − β) times as much, and a norm of n terms has √n roundings. */
export function conditionOf(plan: RecordedPlan): number {
  return Math.max(Math.sqrt(plan.x0.length), ...memoriesOf(settingsIn(plan)));
}

/** The longest memory that the precision can keep. A slower decay rounds to none, so its state needs more bits. */
export function memoryOf(plan: RecordedPlan, precision: Precision): number {
  return Math.max(0, ...memoriesOf(settingsIn(plan)).filter((memory) => memory < 1 / UNIT_ROUNDOFF[precision]));
}

/** The step to row t or, where rows are not iterates, the row's own value. */
export function changeAt({ rows, start }: Trace, t: number, i: number): number {
  return rows[t][i] - (!start ? 0 : t > 0 ? rows[t - 1][i] : start[i % start.length]);
}

/** The row from which `changeAt` measures step t, if rows are iterates. */
function originOf({ rows, start }: Trace, t: number, length: number): Vector | undefined {
  if (!start || t > 0) return start && rows[t - 1];
  return start.length >= length ? start : new Float64Array(length).map((_, i) => start[i % start.length]);
}

/** The relative error of a step that is due to the settings. Half-precision code holds those in float32. */
export function magnifiedError({ precision, condition, constants = 0 }: Rounding): number {
  return MAGNIFIED_ROUNDINGS * condition * Math.min(UNIT_ROUNDOFF[precision], UNIT_ROUNDOFF.float32) + constants;
}

/** The square of a larger number, or a sum of a few such squares, is infinite in float32. */
const LARGEST_SQUARED = 1e18;

/** A rule that grows by a factor at every step outgrows float32 on recorded gradients, and its code is not at fault. */
function overflows({ actual }: Difference, expected: Vector): boolean {
  return (
    !Number.isFinite(actual) && expected.some((value) => Number.isFinite(value) && Math.abs(value) > LARGEST_SQUARED)
  );
}

/**
 * The first place where two traces differ by more than ordinary rounding, measured against the largest step that the
 * coordinate has taken, since a step may be a small difference of large terms. `disturbed` are runs that rounding
 * could have turned `expected` into. Where `expected` is not finite, nothing is expected.
 */
export function firstDifference(
  actual: Trace,
  expected: Trace,
  rounding: Rounding,
  disturbed: readonly Trace[] = [],
): Difference | undefined {
  const unit = UNIT_ROUNDOFF[rounding.precision];
  const steps = Math.min(actual.rows.length, expected.rows.length);
  const length = steps > 0 ? Math.min(actual.rows[0].length, expected.rows[0].length) : 0;
  const [reach, spread] = [new Float64Array(length), new Float64Array(length)];
  const level = rounding.level ?? 0;
  const [half, underflow] = [isHalf(rounding.precision), UNDERFLOW[rounding.precision]];
  for (let t = 0; t < steps; t++) {
    const growth = Math.sqrt(half ? Math.min(t + 1, HALF_PRECISION_STEPS) : t + 1);
    const remembered = half ? Math.min(t, rounding.memory ?? 0) : 0;
    const perStep = (STEP_ROUNDINGS * growth + remembered) * unit + magnifiedError(rounding);
    const perPoint = POINT_ROUNDINGS * unit * growth * (rounding.extrapolation ?? 1);
    const row = expected.rows[t];
    const [own, ownBefore, before] = [actual.rows[t], originOf(actual, t, length), originOf(expected, t, length)];
    const others = disturbed.filter(({ rows }) => t < rows.length);
    let first: Difference | undefined;
    let count = 0;
    for (let i = 0; i < length; i++) {
      const wanted = before ? row[i] - before[i] : row[i];
      if (!Number.isFinite(wanted)) continue;
      if (Math.abs(wanted) > reach[i]) reach[i] = Math.abs(wanted);
      for (let k = 0; k < others.length; k++) {
        spread[i] = Math.max(spread[i], Math.abs(changeAt(others[k], t, i) - wanted) || 0);
      }
      const found = ownBefore ? own[i] - ownBefore[i] : own[i];
      // The first term of the allowance settles nearly every coordinate, of which there are millions.
      if (Math.abs(found - wanted) <= perStep * reach[i]) continue;
      // In half precision x may stall, and then is rounded at another size than the expected one.
      const size = Math.max(Math.abs(row[i]), (half && Math.abs(actual.rows[t - 1]?.[i])) || 0);
      const allowed = perStep * reach[i] + perPoint * (size + level) + SPREAD_MARGIN * spread[i];
      if (Math.abs(found - wanted) <= allowed + underflow) continue;
      first ??= { step: t + 1, index: i, actual: found, expected: wanted, allowed };
      count++;
    }
    if (first && rounding.precision !== "float64" && overflows(first, row)) return undefined;
    if (first) return { ...first, widespread: count > length / 2 };
  }
  return undefined;
}

/** The inputs with every number moved by a few dozen roundings. Runs 2k and 2k + 1 move them in opposite ways. */
export function disturb(plan: RecordedPlan, rounding: Rounding, run: number): RecordedPlan {
  const random = createRandom(deriveSeed(plan.seed, "disturbance", run >> 1));
  const roundings = isHalf(rounding.precision) ? 2 : 2 * STEP_ROUNDINGS;
  const size = (run % 2 ? -1 : 1) * (roundings * UNIT_ROUNDOFF[rounding.precision] + magnifiedError(rounding));
  const nudge = (value: number): number => value * (1 + size * (2 * random.uniform() - 1));
  // A rule that is blind to the scale of its gradient feels only the rate, which stands in for the rounding of x.
  const nudgeRate = <H extends Partial<Hyper>>(hyper: H): H =>
    hyper.learningRate ? { ...hyper, learningRate: nudge(hyper.learningRate) } : hyper;
  return {
    ...plan,
    x0: plan.x0.map(nudge),
    gradients: plan.gradients.map((g) => g.map(nudge)),
    hyper: nudgeRate(plan.hyper),
    rates: plan.rates.map(nudge),
    tensors: plan.tensors.map((all) => all?.map((own) => (own.hyper ? { ...own, hyper: nudgeRate(own.hyper) } : own))),
  };
}

/**
 * The first difference from `run(plan)` that rounding cannot explain. Ordinary rounding settles most cases. But a
 * sign, a threshold or a cancellation can magnify it without limit, so a difference stands only if rerunning on
 * inputs disturbed by a few roundings does not move the result as far. That needs no knowledge of the algorithm.
 */
export function differenceBeyondRounding(
  actual: Trace,
  run: (plan: RecordedPlan) => Trace,
  plan: RecordedPlan,
  rounding: Rounding,
  expected = run(plan),
): Difference | undefined {
  const disturbed: Trace[] = [];
  let difference = firstDifference(actual, expected, rounding);
  for (let k = 0; difference && k < 2 * (rounding.pairs ?? DISTURBED_PAIRS); k++) {
    const trace = tryRunning(() => run(disturb(plan, rounding, k)));
    if (trace) disturbed.push(trace);
    if (k % 2 === 0) continue;
    difference = firstDifference(actual, expected, rounding, disturbed);
    if (difference?.widespread) break;
  }
  return difference;
}
