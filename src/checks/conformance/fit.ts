import type { Precision } from "../../contract/subject.js";
import { regress } from "../../math/regression.js";
import { dot } from "../../math/vector.js";
import { type Settings, settingsOf } from "../../optimizers/settings.js";
import { type Trace, tryPlaying } from "./play.js";
import { changeAt, conditionOf, differenceBeyondRounding, UNSEEN_CONDITION } from "./rounding.js";
import type { Inputs } from "./scenario.js";
import { definitionOf, playVariant, type Variant } from "./variants.js";

const DECAYS = ["momentum", "rho", "beta1", "beta2", "dampening"];
const ITERATIONS = 60;
/** In the fitted coordinates, which are logarithms: a finite-difference step, and the longest move. */
const PROBE = 1e-5;
const LONGEST_MOVE = 3;
/** A fit whose mean squared error is above this is not worth checking: steps are off by more than 1%. */
const HOPELESS = 1e-4;

const encode = (key: string, value: number): number => Math.log(DECAYS.includes(key) ? value / (1 - value) : value);
const decode = (key: string, u: number): number => (DECAYS.includes(key) ? 1 / (1 + Math.exp(-u)) : Math.exp(u));

/** Levenberg–Marquardt. `residuals` gives nothing where the point is out of range. */
function leastSquares(start: number[], residuals: (point: number[]) => number[] | undefined): number[] | undefined {
  let point = start;
  let r = residuals(point);
  let damping = 1e-2;
  for (let iteration = 0; r && iteration < ITERATIONS; iteration++) {
    const [from, now] = [point, r];
    const cost = dot(now, now);
    const slopes = from.map((_, j) => {
      const moved = residuals(from.with(j, from[j] + PROBE)) ?? now;
      return now.map((value, i) => (moved[i] - value) / PROBE);
    });
    for (; damping < 1e4; damping *= 10) {
      const columns = slopes.map((column, j) => [...column, ...from.map((_, k) => (j === k ? damping : 0))]);
      const { coefficients } = regress(columns, [...now, ...from.map(() => 0)]);
      const next = from.map((value, j) => value - Math.max(-LONGEST_MOVE, Math.min(LONGEST_MOVE, coefficients[j])));
      const better = residuals(next);
      if (!better || !(dot(better, better) < cost)) continue;
      [point, r, damping] = [next, better, damping / 10];
      break;
    }
    if (!(dot(r, r) < 0.98 * cost)) break;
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
  inputs: Inputs,
  trace: Trace,
  precision: Precision,
): Fit | undefined {
  const definition = definitionOf(variant.code);
  if (!definition) return undefined;
  const defaults = settingsOf(definition, { convention: variant.convention }) as Record<string, number>;
  const given = inputs.hyper as Record<string, number>;
  const withValues = (values: Settings): Variant => ({ ...variant, options: { ...variant.options, ...values } });
  const valuesAt = (point: number[]) => Object.fromEntries(keys.map((key, j) => [key, decode(key, point[j])]));

  const stepsOf = (run: Trace): number[] =>
    trace.rows.flatMap((_, t) => Array.from(inputs.x0, (_, i) => (t < run.rows.length ? changeAt(run, t, i) : 0)));
  const observed = stepsOf(trace);
  const { length } = inputs.x0;
  // Each coordinate counts alike, unless its steps are lost in the rounding of x.
  const scales = Array.from(inputs.x0, (start, i) =>
    Math.max(1e-30, 1e-3 * Math.abs(start), ...trace.rows.map((_, t) => Math.abs(observed[t * length + i]))),
  );
  const residuals = (point: number[]): number[] | undefined =>
    tryPlaying(() => stepsOf(playVariant(withValues(valuesAt(point)), inputs)))?.map(
      (step, k) => Math.asinh(step / scales[k % length]) - Math.asinh(observed[k] / scales[k % length]),
    );
  const usable = (key: string, value?: number): boolean => Number.isFinite(encode(key, value ?? Number.NaN));
  const start = keys.map((key) => encode(key, [given[key], defaults[key]].find((v) => usable(key, v)) ?? 0.1));
  const point = leastSquares(start, residuals);
  if (!point) return undefined;

  const rounding = { precision, condition: Math.max(conditionOf(inputs), UNSEEN_CONDITION) };
  const fits = (values: Settings): boolean => {
    const run = (disturbed: Inputs): Trace => playVariant(withValues(values), disturbed);
    return tryPlaying(() => !differenceBeyondRounding(trace, run, inputs, rounding)) ?? false;
  };
  const values = valuesAt(point);
  if (!fits(values)) return undefined;
  for (const key of keys) {
    const rounded = [1, 2, 3, 4, 5, 6].map((digits) => Number(values[key].toPrecision(digits)));
    const simpler = [given[key], defaults[key], 0, ...rounded].filter(Number.isFinite);
    values[key] = simpler.find((value) => fits({ ...values, [key]: value })) ?? values[key];
  }
  const fixed = keys.filter((key) => values[key] !== given[key]);
  const surprises = fixed.filter((key) => values[key] !== defaults[key]).length;
  return { variant: withValues(values), values, fixed, surprises };
}
