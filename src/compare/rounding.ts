import type { Hyper } from "../contract/hyper.js";
import { type Precision, UNIT_ROUNDOFF } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { createRandom, deriveSeed } from "../math/random.js";

/** Roundings in computing one step: no rule has more than about a dozen operations. Errors add up like √t. */
const STEP_ROUNDINGS = 16;
/** Roundings of x itself in one step: decay, update, and storing it. */
const POINT_ROUNDINGS = 4;
/** Roundings that `conditionOf` magnifies: of β, of βᵗ, and of each again under another order of operations. */
const MAGNIFIED_ROUNDINGS = 4;
/** Covers a β₂ of 0.999 written into code, where we cannot see it: 4 × 250 roundings. */
export const UNSEEN_CONDITION = 250;
/** Float32 flushes what is below this to 0. */
const UNDERFLOW = 1e-37;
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
  /** The size of the numbers that every coordinate is mixed with, as by a shift or a rotation. */
  level?: number;
  /** How many pairs of disturbed runs may excuse a difference, if not the usual number. */
  pairs?: number;
}

export interface Difference {
  /** Counted from 1. */
  step: number;
  index: number;
  /** The step taken or, where rows are not iterates, the value given. */
  actual: number;
  expected: number;
  allowed: number;
  /** Most coordinates differ at that step, which no accident of rounding brings about. */
  widespread?: boolean;
}

/** Rounding a decay rate β changes 1 − β by 1/(1 − β) times as much, and a norm of n terms has √n roundings. */
export function conditionOf({ hyper, tensors, x0 }: RecordedPlan): number {
  const values = [hyper, ...(tensors[0] ?? []).map((own) => own.hyper ?? {})].flatMap(Object.values);
  const decays = values.filter((value) => typeof value === "number" && value > 0.5 && value < 1);
  return Math.max(Math.sqrt(x0.length), ...decays.map((decay) => 1 / (1 - decay)));
}

/** The step to row t or, where rows are not iterates, the row's own value. */
export function changeAt({ rows, start }: Trace, t: number, i: number): number {
  return rows[t][i] - (!start ? 0 : t > 0 ? rows[t - 1][i] : start[i % start.length]);
}

/** The relative error of a step that is due to the settings. Bfloat16 code holds those in float32. */
export function magnifiedError({ precision, condition }: Rounding): number {
  return MAGNIFIED_ROUNDINGS * condition * Math.min(UNIT_ROUNDOFF[precision], UNIT_ROUNDOFF.float32);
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
  for (let t = 0; t < steps; t++) {
    const perStep = STEP_ROUNDINGS * unit * Math.sqrt(t + 1) + magnifiedError(rounding);
    const perPoint = POINT_ROUNDINGS * unit * Math.sqrt(t + 1);
    const row = expected.rows[t];
    const others = disturbed.filter(({ rows }) => t < rows.length);
    let first: Difference | undefined;
    let count = 0;
    for (let i = 0; i < length; i++) {
      const wanted = changeAt(expected, t, i);
      if (!Number.isFinite(wanted)) continue;
      reach[i] = Math.max(reach[i], Math.abs(wanted));
      for (const other of others) spread[i] = Math.max(spread[i], Math.abs(changeAt(other, t, i) - wanted) || 0);
      const allowed = perStep * reach[i] + perPoint * (Math.abs(row[i]) + level) + SPREAD_MARGIN * spread[i];
      const found = changeAt(actual, t, i);
      if (Math.abs(found - wanted) <= allowed + UNDERFLOW) continue;
      first ??= { step: t + 1, index: i, actual: found, expected: wanted, allowed };
      count++;
    }
    if (first) return { ...first, widespread: count > length / 2 };
  }
  return undefined;
}

/** The inputs with every number moved by a few dozen roundings. Runs 2k and 2k + 1 move them in opposite ways. */
export function disturb(plan: RecordedPlan, rounding: Rounding, run: number): RecordedPlan {
  const random = createRandom(deriveSeed(plan.seed, "disturbance", run >> 1));
  const roundings = rounding.precision === "bfloat16" ? 2 : 2 * STEP_ROUNDINGS;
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
