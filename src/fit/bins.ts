import { median } from "../math/statistics.js";

/** The mean of some consecutive rows. Averaging keeps the information about a smooth law, and bounds the work. */
export interface Bin {
  /** The mean of t, and its standard deviation. */
  t: number;
  spread: number;
  value: number;
  /** The index of the first row, and how many there are. */
  row: number;
  count: number;
}

/** A bin spans at most this share of the rows before it, so that a power law is nearly straight within it. */
const GROWTH = 0.12;
const EVEN_BINS = 60;
const MAX_EVEN_BINS = 900;

function average(t: Float64Array, values: Float64Array, row: number, end: number): Bin {
  const count = end - row;
  let offsets = 0;
  let squares = 0;
  let rises = 0;
  for (let i = row; i < end; i++) {
    offsets += t[i] - t[row];
    squares += (t[i] - t[row]) ** 2;
    rises += (values[i] - values[row]) / count;
  }
  const spread = Math.sqrt(Math.max(0, squares / count - (offsets / count) ** 2));
  return { t: t[row] + offsets / count, spread, value: values[row] + rises, row, count };
}

/** Bins are single rows at first, and then grow until they reach an even length. */
export function binForFitting(t: Float64Array, values: Float64Array): Bin[] {
  const n = t.length;
  // A loss that falls by a factor of e^k needs about k bins.
  const folds = Math.log(Math.abs(values[0])) - Math.log(Math.abs(values[n - 1]));
  const longest = n / Math.min(MAX_EVEN_BINS, Math.max(EVEN_BINS, Number.isFinite(folds) ? 2 * folds : 0));
  const bins: Bin[] = [];
  for (let row = 0; row < n; ) {
    let end = Math.min(n, row + Math.max(1, Math.floor(Math.min(longest, GROWTH * row))));
    while (end - 1 > row && t[end - 1] > t[row] * (1 + 2 * GROWTH)) end--;
    bins.push(average(t, values, row, end));
    row = end;
  }
  return bins;
}

export function binEvenly(t: Float64Array, values: Float64Array, most: number): Bin[] {
  const count = Math.min(most, t.length);
  const edge = (i: number): number => Math.round((i * t.length) / count);
  return Array.from({ length: count }, (_, i) => average(t, values, edge(i), edge(i + 1)));
}

/** A spike is this many typical differences between neighbouring bins, or about 8 standard deviations of white noise. */
const SPIKE = 8;

/** Removes spikes by Hampel's filter. The first bins stay: a steep start is no spike, and a strange one is a warm-up. */
export function withoutSpikes(bins: Bin[]): Bin[] {
  const values = bins.map((bin) => bin.value);
  const jumps = values.slice(1).map((value, i) => Math.abs(value - values[i]));
  const around = (list: number[], i: number, reach: number): number => {
    const kept = Math.min(i, reach);
    return median(list.slice(i - kept, i + kept + 1));
  };
  return bins.filter(({ value }, i) => {
    if (i < 2) return true;
    const typical = median(jumps.slice(Math.max(0, i - 10), i + 10));
    const last = i >= bins.length - 3;
    const departure = value - around(values, i, 3);
    return typical === 0 || (last ? departure : Math.abs(departure)) <= SPIKE * typical;
  });
}

/** The nearest sequence that never rises, by pooling adjacent violators. */
export function isotonic(bins: readonly Bin[]): number[] {
  const pools: { value: number; count: number; length: number }[] = [];
  for (const { value, count } of bins) {
    const pool = { value, count, length: 1 };
    for (let top = pools.at(-1); top && top.value < pool.value; top = pools.at(-1)) {
      pool.value += ((top.value - pool.value) * top.count) / (top.count + pool.count);
      pool.count += top.count;
      pool.length += top.length;
      pools.pop();
    }
    pools.push(pool);
  }
  return pools.flatMap(({ value, length }) => new Array<number>(length).fill(value));
}
