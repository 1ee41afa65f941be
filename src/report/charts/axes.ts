import type { Axis } from "../../contract/plot.js";
import { powerOfTen, typesetNumber } from "../notation.js";

export interface Ruling {
  min: number;
  max: number;
  ticks: Map<number, string>;
}

/** Beyond these sizes, a diverged run's values overflow the arithmetic of an axis. */
const [SMALLEST, LARGEST] = [1e-280, 1e280];
/** The share of an axis left empty at each end, so that no marker is cut. */
const MARGIN = 0.035;

export function isDrawable(value: number, { scale }: Axis): boolean {
  return Math.abs(value) < LARGEST && (scale === "linear" || value > SMALLEST);
}

function multiples(low: number, high: number, most: number, least = 0): number[] {
  const unit = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = Math.max(least, ([1, 2, 5, 10].find((m) => (high - low) / (m * unit) <= most) ?? 10) * unit);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step);
}

function labelled(values: number[]): Map<number, string> {
  const label = (value: number): string =>
    Math.abs(value) >= 1e4 && Math.abs(value) < 1e6 && Number.isInteger(value)
      ? value.toLocaleString("en-US").replace("-", "−")
      : typesetNumber(value, 12);
  const step = Math.abs(values[1] - values[0]);
  const decimals = Math.ceil(-Math.log10(step) - 1e-6);
  const even = values.every((value, i) => Math.abs(value - values[0] - i * step) < step / 100);
  const aligned = even && decimals > 0 && decimals < 5;
  return new Map(values.map((value) => [value, aligned ? value.toFixed(decimals).replace("-", "−") : label(value)]));
}

/** The range and at most about `most` round ticks of an axis that shows these values. */
export function rule(values: readonly number[], { scale }: Axis, most: number, exact = false): Ruling {
  const log = scale === "log";
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
  if (values.length === 0) [low, high] = [1, 10];
  if (log) [low, high] = [Math.log10(low), Math.log10(high)];
  const flat = high - low <= 1e-9 * Math.max(Math.abs(high), log ? 1 : SMALLEST);
  const margin = flat
    ? log
      ? 0.5
      : Math.abs(high) / 10 + Number(Math.abs(high) < SMALLEST)
    : exact
      ? 0
      : MARGIN * (high - low);
  [low, high] = [low - margin, high + margin];
  const [min, max] = log ? [10 ** low, 10 ** high] : [low, high];
  const isWhole = !exact && values.every(Number.isInteger) && max - min >= 1;
  const even = (): number[] => multiples(min, max, most, isWhole ? 1 : 0);
  if (!log) return { min, max, ticks: labelled(even()) };
  const decades = multiples(low, high, most + 1, 1);
  if (decades.length > 2 || (decades.length === 2 && high - low > 2)) {
    return { min, max, ticks: new Map(decades.map((decade) => [10 ** decade, powerOfTen(decade)])) };
  }
  const round = multiples(Math.floor(low), high, 9, 1)
    .flatMap((decade) => [1, 2, 5].map((m) => m * 10 ** decade))
    .filter((value) => min <= value && value <= max);
  return { min, max, ticks: labelled(round.length > 2 ? round : even()) };
}
