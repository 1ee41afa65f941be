import { definitionOf, rangeOf, type Settings, settingsOf } from "../algorithms/shared/definition.js";
import { BELOW_ONE, SHARE } from "../algorithms/shared/ranges.js";
import { roundingFor } from "../compare/match.js";
import { changeAt, differenceBeyondRounding } from "../compare/rounding.js";
import { executeVariant, type Variant } from "../compare/variants.js";
import type { Precision } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { regress } from "../math/regression.js";
import { addScaled, dot, norm, scale, type Vector } from "../math/vector.js";
import { simplices } from "../optimizers/solvers/nelder-mead.js";
import { allFloat32 } from "../subjects/precision.js";

const ITERATIONS = 60;
/** A fit ends when an iteration leaves more than this share of the error, as a wrong rule soon does. */
const STALLED = 0.98;
/**
 * These are a finite-difference step, the same for polishing, and the longest move. The fitted coordinates are
 * logarithms.
 */
const PROBE = 1e-5;
const POLISH_PROBE = 1e-3;
const LONGEST_MOVE = 2;
/** A fit whose mean squared error is above this is not worth checking: steps are off by more than 1%. */
const HOPELESS = 1e-4;

/** A running mean with a decay above this never moves, and a rule that has one is a simpler rule. */
const FROZEN = 1 - 5e-6;
/** A fitted value this near to the one that was given is taken for it. */
const AS_GIVEN = 1e-3;
/** The simplex search's steps, and how soon it gives up on a rule whose typical step is still a tenth out. */
const SIMPLEX_STEPS = 150;
const SIMPLEX_TRIAL = 25;
const SIMPLEX_RESTARTS = 3;
const UNRELATED = 0.1;

type Residuals = (point: number[]) => Vector | undefined;

/**
 * Levenberg–Marquardt. `residuals` gives nothing where the point is out of range. To polish a good fit, every
 * coordinate is scaled to the same slope, so that one that hardly shows, as ε may, moves too.
 */
function leastSquares(start: number[], residuals: Residuals, isPolish = false): { point: number[]; error: number } {
  const step = isPolish ? POLISH_PROBE : PROBE;
  let point = start;
  let r = residuals(point);
  let damping = isPolish ? 1e-9 : 1;
  for (let iteration = 0; r && iteration < ITERATIONS; iteration++) {
    const [from, now] = [point, r];
    const cost = dot(now, now);
    const slopes = from.map((_, j) => {
      const moved = residuals(from.with(j, from[j] + step)) ?? now;
      return now.map((value, i) => (moved[i] - value) / step);
    });
    const units = slopes.map((column) => (isPolish && 1 / (norm(column) || 1)) || 1);
    for (const [j, column] of slopes.entries()) scale(column, units[j]);
    const normal = slopes.map((column) => slopes.map((other) => dot(column, other)));
    const pull = slopes.map((column) => dot(column, now));
    for (; damping < 1e6; damping *= 30) {
      const { coefficients } = regress(
        normal.map((column, j) => column.with(j, column[j] + damping)),
        pull,
      );
      const moves = coefficients.map((coefficient, j) => coefficient * units[j]);
      const shortening = Math.min(1, LONGEST_MOVE / Math.max(...moves.map(Math.abs)));
      const next = from.map((value, j) => value - shortening * moves[j]);
      const better = residuals(next);
      if (!better || !(dot(better, better) < cost)) continue;
      [point, r, damping] = [next, better, Math.max(1e-9, damping / 10)];
      break;
    }
    if (!(dot(r, r) < STALLED * cost)) break;
  }
  return { point, error: r ? dot(r, r) / r.length : Infinity };
}

/**
 * A sign has no slope, so least squares cannot move what is inside it. But over a long run the number of wrong signs
 * falls steadily towards the true values, and Nelder–Mead can follow the mean absolute error down.
 */
function withoutSlopes(start: number[], residuals: Residuals): number[] | undefined {
  const value = (point: ArrayLike<number>): number =>
    residuals(Array.from(point))?.reduce((sum, r, _, { length }) => sum + Math.abs(r) / length, 0) ?? Infinity;
  let best = { x: Float64Array.from(start) as Vector, value: value(start) };
  if (!Number.isFinite(best.value)) return undefined;
  for (let round = 0; round < SIMPLEX_RESTARTS && best.value > PROBE; round++) {
    const { x } = best;
    let steps = 0;
    for ([best] of simplices([x, ...start.map((_, j) => x.with(j, x[j] + (-0.5) ** round))], { value }, {})) {
      if (++steps === SIMPLEX_STEPS) break;
      if (steps !== SIMPLEX_TRIAL) continue;
      const errors =
        residuals([...best.x])
          ?.map(Math.abs)
          .sort() ?? [];
      if (!(errors[errors.length >> 1] < UNRELATED)) return undefined;
    }
  }
  return [...best.x];
}

/** A variant whose options make it reproduce a run, and the keys among them that are not what it was given. */
export interface Fit {
  variant: Variant;
  values: Record<string, number>;
  fixed: string[];
  /** How many values are neither given nor the convention's default. */
  surprises: number;
  /** The fit is exact to float64 rounding. */
  isExact?: boolean;
}

/** Finds the values of `keys` under which an update rule takes the observed steps, whatever `hyper` said. `isRough` says that slopes may mislead, and `near` is a first guess. */
export function fitRule(
  variant: Variant,
  keys: readonly string[],
  plan: RecordedPlan,
  trace: Trace,
  precision: Precision,
  { isRough = false, near }: { isRough?: boolean; near?: Record<string, number> } = {},
): Fit | undefined {
  const definition = definitionOf(variant.code);
  if (!definition) return undefined;
  const defaults = settingsOf(definition, { convention: variant.convention }) as Record<string, number>;
  const isShare = (key: string): boolean => [BELOW_ONE, SHARE].includes(rangeOf(definition, key));
  const encode = (key: string, value: number): number => Math.log(isShare(key) ? value / (1 - value) : value);
  const decode = (key: string, u: number): number => (isShare(key) ? 1 / (1 + Math.exp(-u)) : Math.exp(u));
  const given = plan.hyper as Record<string, number>;
  const withValues = (values: Settings): Variant => ({ ...variant, options: { ...variant.options, ...values } });
  const valuesAt = (point: number[]) => Object.fromEntries(keys.map((key, j) => [key, decode(key, point[j])]));

  const { length } = plan.x0;
  // Each coordinate counts alike, unless its steps are lost in the rounding of x.
  const scales = plan.x0.map((start, i) =>
    Math.max(1e-30, 1e-3 * Math.abs(start), ...trace.rows.map((_, t) => Math.abs(changeAt(trace, t, i)))),
  );
  // The arcsinh keeps a start that is wrong by orders of magnitude from swamping the fit.
  const stepsOf = (run: Trace): Vector => {
    const steps = new Float64Array(length * trace.rows.length);
    for (let t = 0; t < Math.min(run.rows.length, trace.rows.length); t++) {
      for (let i = 0; i < length; i++) steps[t * length + i] = Math.asinh(changeAt(run, t, i) / scales[i]);
    }
    return steps;
  };
  const observed = stepsOf(trace);
  const residuals = (point: number[]): Vector | undefined =>
    tryRunning(() => addScaled(stepsOf(executeVariant(withValues(valuesAt(point)), plan)), -1, observed));
  const usable = (key: string, value?: number): boolean => Number.isFinite(encode(key, value ?? Number.NaN));
  /** Steps are nearly proportional to the rate, so the largest of them tell where to start it. */
  const startFrom = (...sources: Record<string, number>[]): number[] => {
    const start = keys.map((key) => encode(key, sources.map((from) => from[key]).find((v) => usable(key, v)) ?? 0.1));
    const run = tryRunning(() => executeVariant(withValues(valuesAt(start)), plan));
    // Some rules use their first gradient only to set their state.
    const first = trace.rows[0].every((value, i) => value === plan.x0[i % length]) ? 1 : 0;
    const largest = (one: Trace): number => Math.max(...plan.x0.map((_, i) => Math.abs(changeAt(one, first, i))));
    const shift = run && run.rows.length > first ? Math.log(largest(trace) / largest(run)) : 0;
    return start.map((value, j) => (keys[j] === "learningRate" && Number.isFinite(shift) ? value + shift : value));
  };

  const fitsTo = (values: Settings, precision: Precision): boolean => {
    const run = (disturbed: RecordedPlan): Trace => executeVariant(withValues(values), disturbed);
    const rounding = roundingFor(variant, plan, { precision, opaque: true });
    return tryRunning(() => !differenceBeyondRounding(trace, run, plan, rounding)) ?? false;
  };
  const descend = (start: number[]) => leastSquares(start, residuals);
  /** The values at the end of a descent, if they fit. */
  const accepted = (end?: ReturnType<typeof descend>): Record<string, number> | undefined => {
    if (!end || !(end.error < HOPELESS)) return undefined;
    const found = valuesAt(end.point);
    if (keys.some((key) => isShare(key) && found[key] > FROZEN) || !fitsTo(found, precision)) return undefined;
    if (allFloat32(trace.rows) || fitsTo(found, "float64")) return found;
    // An ε far below its true value has no slope at all, so it is also tried from the large one that was given.
    const fromGiven = keys.map((key, j) =>
      key === "epsilon" && usable(key, given[key]) ? encode(key, given[key]) : end.point[j],
    );
    for (const start of [end.point, fromGiven]) {
      const polished = valuesAt(leastSquares(start, residuals, true).point);
      if (fitsTo(polished, "float64")) return polished;
    }
    return found;
  };
  const starts = [
    ...(near ? [() => keys.map((key) => encode(key, Math.max(near[key], Number.MIN_VALUE)))] : []),
    () => startFrom(defaults, given),
    () => startFrom(given, defaults),
  ];
  const ends: ReturnType<typeof descend>[] = [];
  let fitted: Record<string, number> | undefined;
  for (const start of starts) fitted ??= accepted(ends[ends.push(descend(start())) - 1]);
  for (const { point } of isRough ? ends.sort((a, b) => a.error - b.error) : []) {
    const found = fitted ? undefined : withoutSlopes(point, residuals);
    fitted ??= accepted(found && descend(found));
  }
  if (!fitted) return undefined;
  const values = fitted;
  // Values that hardly show, or are inside a sign, are known only within a thin region. Rounding one at a time would
  // leave it, so they are first rounded together.
  const roundedTo = (digits: number) => {
    const rounded = (key: string): number =>
      Number(isShare(key) ? values[key].toFixed(digits) : values[key].toPrecision(digits));
    return Object.fromEntries(
      keys.map((key) => [key, Math.abs(values[key] / given[key] - 1) < AS_GIVEN ? given[key] : rounded(key)]),
    );
  };
  const roundings = [1, 2, 3, 4].map(roundedTo);
  const exact = allFloat32(trace.rows) ? undefined : [...roundings, values].find((one) => fitsTo(one, "float64"));
  // A value is simplified only as far as the finest precision that fits allows.
  const fits = (changed: Settings): boolean => fitsTo(changed, exact ? "float64" : precision);
  Object.assign(values, exact ?? (isRough && roundings.find(fits)));
  for (const key of keys) {
    const rounded = [1, 2, 3, 4, 5, 6].map((digits) => Number(values[key].toPrecision(digits)));
    const simpler = [given[key], defaults[key], 0, ...rounded].filter(Number.isFinite);
    values[key] = simpler.find((value) => fits({ ...values, [key]: value })) ?? values[key];
  }
  const fixed = keys.filter((key) => values[key] !== given[key]);
  const surprises = fixed.filter((key) => values[key] !== defaults[key]).length;
  return { variant: withValues(values), values, fixed, surprises, isExact: Boolean(exact) };
}
