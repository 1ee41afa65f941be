import { median } from "../math/statistics.js";
import { binEvenly } from "./bins.js";

// Endings that no fitted curve describes: a blow-up, a turn upward, a jump, a late drop, and a plunge to the floor in a few steps.

const COARSE_BINS = 40;
/** A random walk rises from its minimum by z·σ·√steps with probability exp(−z²/2): 3 in 10,000 at z = 4. */
const SURE_RISE = 4;
/** A rise of less than this share of the fall before it is a ripple on the floor. */
const RIPPLE = 0.02;
/** The median size of a second difference of white noise, in standard deviations of a first difference. */
const SECOND_DIFFERENCE = 0.6745 * Math.sqrt(3);

/** The row from which the loss rises to the end of the log, if it does. */
export function findRise(t: Float64Array, values: Float64Array): number | undefined {
  const bins = binEvenly(t, values, COARSE_BINS);
  const means = bins.map((bin) => bin.value);
  const smooth = means.map((mean, i) => (i === 0 ? mean : median(means.slice(i - 1, i + 2))));
  const lowest = smooth.lastIndexOf(Math.min(...smooth));
  const firstHalf = values.subarray(0, values.length >> 1);
  let [least, highest] = [Infinity, -Infinity];
  for (let i = 0; i < firstHalf.length; i++) {
    least = Math.min(least, firstHalf[i]);
    highest = Math.max(highest, firstHalf[i]);
  }
  const range = highest - least;
  const [c, b, a] = values.subarray(-3);
  const exploded = Math.min(a, b) > highest + range && (c > highest || a > b);
  if (exploded) return bins[lowest].row;

  const rise = smooth[smooth.length - 1] - smooth[lowest];
  const peak = smooth.indexOf(Math.max(...smooth.slice(0, lowest + 1)));
  let earlierRise = 0;
  for (let i = peak, low = Infinity; i < smooth.length; i++) {
    low = Math.min(low, smooth[i]);
    const recovered = i <= lowest || smooth[i] - smooth[smooth.length - 1] > rise / 2;
    if (recovered) earlierRise = Math.max(earlierRise, smooth[i] - low);
  }
  const bends = means.slice(2).map((mean, i) => Math.abs(mean - 2 * means[i + 1] + means[i]));
  const length = means.length - 1 - lowest;
  const noise = (median(bends) / SECOND_DIFFERENCE) * Math.sqrt(length);
  const sure = length >= 3 && rise > Math.max(SURE_RISE * noise, RIPPLE * (smooth[peak] - smooth[lowest]));
  return sure && rise > 2 * earlierRise ? bins[lowest].row : undefined;
}

/** The last rows are away from a curve if their median is this many median residuals above it: 4σ of Gaussian noise. */
const AWAY = 6;
const LAST_ROWS = 5;
const RESIDUAL_ROWS = 2000;

/** The row at which the loss jumped above a curve, if it has not come back by the end. */
export function findJump(t: Float64Array, values: Float64Array, curve: (t: number) => number): number | undefined {
  const residual = (row: number): number => values[row] - curve(t[row]);
  const half = values.length >> 1;
  const count = Math.min(half, RESIDUAL_ROWS);
  const sizes = Array.from({ length: count }, (_, i) => Math.abs(residual(half + Math.floor((i * half) / count))));
  const limit = AWAY * median(sizes);
  const last = Array.from({ length: LAST_ROWS }, (_, i) => residual(values.length - 1 - i));
  if (!(median(last) > limit)) return undefined;
  let row = values.length - 1 - last.findLastIndex((size) => size > limit);
  while (row > half && residual(row - 1) > limit) row--;
  return row;
}

/** An ending is level if it moves by less than this share of the steepest fall after the log's first quarter. */
const LEVEL = 0.05;

/** The level at which the loss ends, and the row of the drop that led there. Under either law, falls shrink gradually. */
export function findLateDrop(t: Float64Array, values: Float64Array): { row: number; level: number } | undefined {
  const all = binEvenly(t, values, COARSE_BINS / 2);
  const bins = all.slice(all.length >> 2);
  const falls = bins.slice(1).map((bin, i) => bins[i].value - bin.value);
  const steepest = Math.max(...falls);
  if (!falls.slice(-2).every((fall) => Math.abs(fall) < LEVEL * steepest)) return undefined;
  return { row: bins[falls.indexOf(steepest) + 1].row, level: bins[bins.length - 1].value };
}

/** In a plunge the drops shrink a millionfold, and each third of that takes this much less time than the one before. */
const PLUNGE = Math.log(1e6);
const QUICKENING = 1.25;

/**
 * Whether the loss converges ever faster, as Newton's method does. The drop from one row to the next does not depend on
 * the floor. Its logarithm falls at a steady pace under a linear law, and at a slowing pace under a power law.
 */
export function plunges(t: Float64Array, values: Float64Array): boolean {
  const logDrops: number[] = [];
  let end = 1;
  for (; end < values.length && values[end] < values[end - 1]; end++) {
    logDrops.push(Math.log((values[end - 1] - values[end]) / (t[end] - t[end - 1])));
  }
  if (logDrops.length < 4) return false;
  const lastDrop = values[end - 2] - values[end - 1];
  if (values.subarray(end).some((value) => Math.abs(value - values[end - 1]) > 10 * lastDrop)) return false;
  const top = logDrops.reduce((a, b) => Math.max(a, b));
  const depth = top - logDrops[logDrops.length - 1];
  if (depth < PLUNGE) return false;
  const [t0, t1, t2, t3] = [0, 1, 2, 3].map((third) => {
    const level = top - (third * depth) / 3;
    const i = Math.min(
      logDrops.findLastIndex((drop) => drop >= level),
      logDrops.length - 2,
    );
    return t[i] + ((t[i + 1] - t[i]) * (logDrops[i] - level)) / (logDrops[i] - logDrops[i + 1]);
  });
  return t1 - t0 > QUICKENING * (t2 - t1) && t2 - t1 > QUICKENING * (t3 - t2);
}
