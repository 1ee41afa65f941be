import type { Bin } from "./bins.js";

/**
 * The noise on row i is σ·size_i·(white noise + an AR(1) process), and a bin's is the mean of its rows'.
 * Sizes and correlations come from short lists, which are searched when fitting and averaged over for intervals.
 */
export interface NoiseModels {
  sizes: Size[];
  correlations: Correlation[];
}

export interface Noise {
  size: Size;
  correlation: Correlation;
}

interface Size {
  inverse: number[];
  /** Element i is Σ_{j≥i} log size_j². */
  logDeterminant: number[];
  /** The least σ² that is believed. */
  leastVariance: number;
}

/** The LDLᵀ factors of the bins' correlation matrix, from the last bin back, so that any tail of the log can use them. */
interface Correlation {
  /** The lag, in rows, at which the AR(1) part's correlation is 1/e. */
  length: number;
  load: Float64Array;
  carry: Float64Array;
  gain: Float64Array;
  inverseDeviation: Float64Array;
  logDeterminant: Float64Array;
}

/** A misfit below this share of the fall still to come is the arithmetic of binning, and no evidence. */
export const RESOLUTION = 2e-5;
/** This least size keeps squares of reciprocals finite, for values scaled to at most 1. */
export const TINY = 1e-140;
const WHITE_SHARES = [0, 0.5, 0.9];
const SIZE_STEPS = 8;

/** The covariance of two bins is load_i·(Π carry between them)·ρ·load_j, so the factors take one pass. */
function factorCorrelation(bins: readonly Bin[], length: number, white: number): Correlation {
  const [load, carry, gain, inverseDeviation, logs] = Array.from({ length: 5 }, () => new Float64Array(bins.length));
  const rho = Math.exp(-1 / length);
  const complement = -Math.expm1(-1 / length);
  let explained = 0;
  for (let i = bins.length - 1; i >= 0; i--) {
    const m = bins[i].count;
    const mean = -Math.expm1(-m / length) / (m * complement);
    const variance = white / m + (1 - white) * (m === 1 ? 1 : (1 + rho - 2 * rho * mean) / (m * complement));
    load[i] = Math.sqrt(1 - white) * mean;
    carry[i] = Math.exp(-m / length);
    const pivot = variance - load[i] ** 2 * explained;
    gain[i] = (load[i] * (rho - carry[i] * explained)) / pivot;
    explained = carry[i] ** 2 * explained + pivot * gain[i] ** 2;
    inverseDeviation[i] = 1 / Math.sqrt(pivot);
    logs[i] = Math.log(pivot) + (logs[i + 1] ?? 0);
  }
  return { length, load, carry, gain, inverseDeviation, logDeterminant: logs };
}

export function correlationsFor(bins: readonly Bin[]): Correlation[] {
  const rows = bins.reduce((sum, bin) => sum + bin.count, 0);
  const correlations = [factorCorrelation(bins, 0, 1)];
  const ratio = Math.max(2, rows ** 0.1);
  for (let length = rows / 4; length > 0.6; length /= ratio) {
    correlations.push(...WHITE_SHARES.map((white) => factorCorrelation(bins, length, white)));
  }
  return correlations;
}

/** Sizes for a loss that follows `trend`: constant, in proportion to the loss, and the fall to come plus a constant. */
export function sizesFor(bins: readonly Bin[], trend: readonly number[]): Size[] {
  const falls = trend.map((value) => Math.max(0, value - trend[trend.length - 1]));
  const largest = Math.max(...falls);
  const sizes = [falls.map(() => 1)];
  if (largest > 0) {
    const least = falls.slice(0, -4).findLast((fall) => fall > 0) ?? largest;
    const crosses = trend[0] * trend[trend.length - 1] <= 0;
    sizes.push(trend.map((value) => Math.abs(value) + (crosses ? largest / 50 : 0)));
    const ratio = Math.max(3, (largest / Math.max(least, TINY)) ** (1 / SIZE_STEPS));
    for (let constant = largest; constant >= Math.max(least, TINY) / 2; constant /= ratio) {
      sizes.push(falls.map((fall) => fall + constant));
    }
  }
  return sizes.map((size) => {
    const inverse = new Array<number>(size.length).fill(0.5);
    const logDeterminant = inverse.slice();
    let [logs, unresolved] = [0, 0];
    for (let i = size.length - 1; i >= 0; i--) {
      inverse[i] = 1 / Math.max(size[i], TINY);
      logs -= 2 * Math.log(inverse[i]);
      logDeterminant[i] = logs;
      unresolved +=
        bins[i].count * ((RESOLUTION * falls[i] + 4 * Number.EPSILON * Math.abs(trend[i])) * inverse[i]) ** 2;
    }
    return { inverse, logDeterminant, leastVariance: unresolved / bins.length };
  });
}

/** Turns a column over the bins from `start` on into one whose noise is white. */
export function whiten(
  column: ArrayLike<number>,
  { size, correlation }: Noise,
  start: number,
  out: Float64Array,
): void {
  const { load, carry, gain, inverseDeviation } = correlation;
  let state = 0;
  for (let i = load.length - 1; i >= start; i--) {
    const innovation = column[i] * size.inverse[i] - load[i] * state;
    state = carry[i] * state + gain[i] * innovation;
    out[i] = innovation * inverseDeviation[i];
  }
}

export function noiseVariance(squares: number, freedom: number, noise: Noise): number {
  return Math.max(squares / freedom, noise.size.leastVariance, TINY ** 2);
}

/** −2 log likelihood, at the best σ, of whitened residuals with this sum of squares. */
export function deviance(squares: number, freedom: number, noise: Noise, start: number): number {
  const variance = noiseVariance(squares, freedom, noise);
  const logDeterminant = noise.size.logDeterminant[start] + noise.correlation.logDeterminant[start];
  const total = squares / variance + freedom * Math.log(2 * Math.PI * variance) + logDeterminant;
  return Number.isNaN(total) ? Infinity : total;
}

interface Explained {
  noise: Noise;
  squares: number;
  deviance: number;
}

/** The noise that best explains these residuals, searching sizes and correlations in turn. */
export function likeliestNoise(residuals: Float64Array, models: NoiseModels, start: number, from: Noise): Explained {
  const white = new Float64Array(residuals.length);
  let best = { noise: from, squares: Infinity, deviance: Infinity };
  const consider = (noise: Noise): void => {
    whiten(residuals, noise, start, white);
    let squares = 0;
    for (let i = start; i < white.length; i++) squares += white[i] * white[i];
    const score = deviance(squares, white.length - start, noise, start);
    if (score < best.deviance) best = { noise, squares, deviance: score };
  };
  for (const size of models.sizes) consider({ size, correlation: from.correlation });
  for (const correlation of models.correlations) consider({ size: best.noise.size, correlation });
  if (best.noise.correlation !== from.correlation) {
    for (const size of models.sizes) consider({ size, correlation: best.noise.correlation });
  }
  return best;
}
