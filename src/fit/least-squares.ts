import type { Bin } from "./bins.js";
import type { Decay, Family } from "./families.js";
import { deviance, likeliestNoise, type Noise, type NoiseModels, sizesFor, whiten } from "./noise.js";

/** The bins from `start` on. */
export interface Tail {
  bins: Bin[];
  values: Float64Array;
  start: number;
  correlations: NoiseModels["correlations"];
  /** The floor is held at zero instead of being fitted. */
  zeroFloor?: boolean;
}

export interface Solution {
  coefficients: number[];
  squares: number;
  /** The rows of R⁻¹, where the whitened columns are QR: the covariance is σ²·R⁻¹R⁻ᵀ. */
  root: number[][];
  /** log det RᵀR. */
  logDeterminant: number;
}

export interface Fitted {
  decay: Decay;
  noise: Noise;
  squares: number;
  deviance: number;
}

const HELD = 1e200;
let workspace: Float64Array[] = [];

/** Generalised least squares on a constant and the given columns. It runs thousands of times, so it keeps its arrays. */
export function solve(
  { values, start, zeroFloor }: Tail,
  columns: readonly ArrayLike<number>[],
  noise: Noise,
): Solution {
  const n = values.length;
  const p = columns.length + 1;
  if (workspace[0]?.length !== n) workspace = Array.from({ length: 5 }, () => new Float64Array(n));
  const q = workspace;
  whiten(q[0].fill(1), noise, start, q[0]);
  for (let j = 1; j <= p; j++) whiten(j < p ? columns[j - 1] : values, noise, start, q[j]);
  const dot = (a: Float64Array, b: Float64Array): number => {
    let sum = 0;
    for (let i = start; i < n; i++) sum += a[i] * b[i];
    return sum;
  };
  const r: number[][] = [];
  let logDeterminant = 0;
  for (let j = 0; j < p; j++) {
    const pivot = q[j];
    // A constant of boundless weight takes no share of the other columns, and has no variance.
    const squared = zeroFloor && j === 0 ? HELD : dot(pivot, pivot);
    const row = [0, 0, 0, 0, 0];
    row[j] = Math.sqrt(squared);
    logDeterminant += Math.log(squared);
    for (let k = j + 1; k <= p; k++) {
      const other = q[k];
      const share = squared === HELD ? 0 : dot(pivot, other) / squared;
      row[k] = share * row[j];
      for (let i = start; i < n; i++) other[i] -= share * pivot[i];
    }
    r.push(row);
  }
  const root = r.map(() => [0, 0, 0, 0]);
  const coefficients = r.map(() => 0);
  for (let j = p - 1; j >= 0; j--) {
    for (let k = j; k < p; k++) {
      let entry = Number(j === k);
      for (let l = j + 1; l <= k; l++) entry -= r[j][l] * root[l][k];
      root[j][k] = entry / r[j][j];
      coefficients[j] += root[j][k] * r[k][p];
    }
  }
  return { coefficients, squares: dot(q[p], q[p]), root, logDeterminant };
}

type Shape = Pick<Decay, "family" | "first" | "rate" | "bend">;

/** Each bin's mean of exp(−rate·clock), by the two-point Gauss rule. */
export function basis({ bins, start }: Tail, { family, first, rate, bend }: Shape): number[] {
  const column = new Array<number>(bins.length).fill(0.5);
  for (let i = start; i < bins.length; i++) {
    const { t, spread } = bins[i];
    const early = Math.exp(-rate * family.clock(Math.max(first, t - spread), first, bend));
    column[i] = spread === 0 ? early : (early + Math.exp(-rate * family.clock(t + spread, first, bend))) / 2;
  }
  return column;
}

export type Parameter = "rate" | "bend";
/** The step of a forward difference is near the square root of the rounding unit, which balances its two errors. */
const DIFFERENCE = 1e-7;

export function parametersOf(family: Family): Parameter[] {
  return family.bends ? ["rate", "bend"] : ["rate"];
}

/** The basis, then its derivatives by the logarithms of the `free` parameters. */
export function tangents(tail: Tail, shape: Shape, free: readonly Parameter[], at = basis(tail, shape)): number[][] {
  const slopes = free.map((name) => {
    const moved = basis(tail, { ...shape, [name]: shape[name] * (1 + DIFFERENCE) });
    for (let i = tail.start; i < at.length; i++) moved[i] = (moved[i] - at[i]) / DIFFERENCE;
    return moved;
  });
  return [at, ...slopes];
}

/** The best floor and scale for one shape. */
export function project(tail: Tail, shape: Shape, noise: Noise, column = basis(tail, shape)): Fitted {
  const { coefficients, squares } = solve(tail, [column], noise);
  const { family, first, rate, bend } = shape;
  const decay = { family, first, rate, bend, floor: coefficients[0], scale: coefficients[1] };
  const falls = decay.scale > 0 && Number.isFinite(squares);
  const score = falls ? deviance(squares, tail.bins.length - tail.start, noise, tail.start) : Infinity;
  return { decay, noise, squares: falls ? squares : Infinity, deviance: score };
}

const MAX_ITERATIONS = 25;
/** A gain in deviance too small to change any comparison. */
const SETTLED = 0.02;

/** Gauss–Newton with the floor and scale projected out (Kaufman's variable projection), within the family's limits. */
export function descend(tail: Tail, shape: Shape, noise: Noise, free = parametersOf(shape.family)): Fitted {
  const { family, first } = shape;
  const last = tail.bins[tail.bins.length - 1].t;
  const limits = { rate: family.rates(first, last), bend: family.bends?.(first, last) ?? [1, 1] };
  const clamp = (name: Parameter, value: number): number => Math.min(limits[name][1], Math.max(limits[name][0], value));
  const within = { ...shape, rate: clamp("rate", shape.rate), bend: clamp("bend", shape.bend) };
  let column = basis(tail, within);
  let best = project(tail, within, noise, column);
  for (let iteration = 0; iteration < MAX_ITERATIONS && free.length > 0 && best.squares < Infinity; iteration++) {
    const from = best;
    const { coefficients } = solve(tail, tangents(tail, from.decay, free, column), noise);
    const steps = free.map((_, j) => coefficients[j + 2] / from.decay.scale);
    const stuck = free.find((name, j) => clamp(name, from.decay[name] * Math.exp(steps[j])) === from.decay[name]);
    const rest = free.filter((name) => name !== stuck);
    if (stuck) return descend(tail, from.decay, noise, rest);
    let length = Math.min(1, 1 / Math.hypot(...steps));
    for (let tries = 0; tries < 5 && best === from; tries++, length /= 4) {
      const trial = { ...from.decay };
      for (const [j, name] of free.entries()) trial[name] = clamp(name, trial[name] * Math.exp(length * steps[j]));
      column = basis(tail, trial);
      const fitted = project(tail, trial, noise, column);
      if (fitted.squares < from.squares) best = fitted;
    }
    if (from.deviance - best.deviance < SETTLED) break;
  }
  return best;
}

export function residualsOf({ values }: Tail, column: ArrayLike<number>, floor: number, scale: number): Float64Array {
  return values.map((value, i) => value - floor - scale * column[i]);
}

/** The noise models that go with a curve. Sizes taken from the data would let the noise stand in for the law. */
export function noiseModelsAround(tail: Tail, decay: Decay, column = basis(tail, decay)): NoiseModels {
  const trend = column.map((_, i) => decay.floor + decay.scale * column[Math.max(i, tail.start)]);
  return { sizes: sizesFor(tail.bins, trend), correlations: tail.correlations };
}

const MAX_ROUNDS = 4;
/** A change in deviance too small to be worth another round. */
const AGREED = 0.5;

/** Maximum likelihood over the curve and the noise, improving each in turn. */
export function refine(tail: Tail, from: Fitted): Fitted {
  let best: Fitted = { ...from, deviance: Infinity };
  let fit = from;
  for (let round = 0; fit.squares < Infinity; round++) {
    const { decay } = fit;
    const column = basis(tail, decay);
    const residuals = residualsOf(tail, column, decay.floor, decay.scale);
    const found = likeliestNoise(residuals, noiseModelsAround(tail, decay, column), tail.start, fit.noise);
    const gain = best.deviance - found.deviance;
    if (gain > 0) best = { decay, ...found };
    if (round === MAX_ROUNDS || gain < AGREED) break;
    fit = descend(tail, decay, found.noise);
  }
  return best;
}
