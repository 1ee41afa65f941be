import { changeAt, conditionOf, differenceBeyondRounding, UNSEEN_CONDITION } from "../compare/rounding.js";
import { definitionOf, executeVariant, type Variant } from "../compare/variants.js";
import type { Precision } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { regress } from "../math/regression.js";
import { addScaled, dot, type Vector } from "../math/vector.js";
import { type Settings, settingsOf } from "../optimizers/settings.js";

const DECAYS = ["momentum", "rho", "beta1", "beta2", "dampening"];
const ITERATIONS = 60;
/** A fit ends when an iteration leaves more than this share of the error, as a wrong rule soon does. */
const STALLED = 0.98;
/** In the fitted coordinates, which are logarithms: a finite-difference step, and the longest move. */
const PROBE = 1e-5;
const LONGEST_MOVE = 2;
/** A fit whose mean squared error is above this is not worth checking: steps are off by more than 1%. */
const HOPELESS = 1e-4;

const encode = (key: string, value: number): number => Math.log(DECAYS.includes(key) ? value / (1 - value) : value);
const decode = (key: string, u: number): number => (DECAYS.includes(key) ? 1 / (1 + Math.exp(-u)) : Math.exp(u));

/** Levenberg–Marquardt. `residuals` gives nothing where the point is out of range. */
function leastSquares(start: number[], residuals: (point: number[]) => Vector | undefined): number[] | undefined {
  let point = start;
  let r = residuals(point);
  let damping = 1;
  for (let iteration = 0; r && iteration < ITERATIONS; iteration++) {
    const [from, now] = [point, r];
    const cost = dot(now, now);
    const slopes = from.map((_, j) => {
      const moved = residuals(from.with(j, from[j] + PROBE)) ?? now;
      return now.map((value, i) => (moved[i] - value) / PROBE);
    });
    const normal = slopes.map((column) => slopes.map((other) => dot(column, other)));
    const pull = slopes.map((column) => dot(column, now));
    for (; damping < 1e6; damping *= 30) {
      const { coefficients } = regress(
        normal.map((column, j) => column.with(j, column[j] + damping)),
        pull,
      );
      const shortening = Math.min(1, LONGEST_MOVE / Math.max(...coefficients.map(Math.abs)));
      const next = from.map((value, j) => value - shortening * coefficients[j]);
      const better = residuals(next);
      if (!better || !(dot(better, better) < cost)) continue;
      [point, r, damping] = [next, better, Math.max(1e-9, damping / 10)];
      break;
    }
    if (!(dot(r, r) < STALLED * cost)) break;
  }
  return r && dot(r, r) < HOPELESS * r.length ? point : undefined;
}

/** A variant whose options make it reproduce a run, and the keys among them that are not what it was given. */
export interface Fit {
  variant: Variant;
  values: Record<string, number>;
  fixed: string[];
  /** How many values are neither given nor the convention's default. */
  surprises: number;
}

/** Finds the values of `keys` under which an update rule takes the observed steps, whatever `hyper` said. */
export function fitRule(
  variant: Variant,
  keys: readonly string[],
  plan: RecordedPlan,
  trace: Trace,
  precision: Precision,
): Fit | undefined {
  const definition = definitionOf(variant.code);
  if (!definition) return undefined;
  const defaults = settingsOf(definition, { convention: variant.convention }) as Record<string, number>;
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
    const largest = (one: Trace): number => Math.max(...plan.x0.map((_, i) => Math.abs(changeAt(one, 0, i))));
    const shift = run?.rows.length ? Math.log(largest(trace) / largest(run)) : 0;
    return start.map((value, j) => (keys[j] === "learningRate" && Number.isFinite(shift) ? value + shift : value));
  };

  const rounding = { precision, condition: Math.max(conditionOf(plan), UNSEEN_CONDITION) };
  const fits = (values: Settings): boolean => {
    const run = (disturbed: RecordedPlan): Trace => executeVariant(withValues(values), disturbed);
    return tryRunning(() => !differenceBeyondRounding(trace, run, plan, rounding)) ?? false;
  };
  const fitFrom = (start: number[]): Record<string, number> | undefined => {
    const point = leastSquares(start, residuals);
    return point && fits(valuesAt(point)) ? valuesAt(point) : undefined;
  };
  const values = fitFrom(startFrom(defaults, given)) ?? fitFrom(startFrom(given, defaults));
  if (!values) return undefined;
  for (const key of keys) {
    const rounded = [1, 2, 3, 4, 5, 6].map((digits) => Number(values[key].toPrecision(digits)));
    const simpler = [given[key], defaults[key], 0, ...rounded].filter(Number.isFinite);
    values[key] = simpler.find((value) => fits({ ...values, [key]: value })) ?? values[key];
  }
  const fixed = keys.filter((key) => values[key] !== given[key]);
  const surprises = fixed.filter((key) => values[key] !== defaults[key]).length;
  return { variant: withValues(values), values, fixed, surprises };
}
