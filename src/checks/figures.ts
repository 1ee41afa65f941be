import type { Field, Plot, Series } from "../contract/plot.js";
import type { Vector } from "../math/vector.js";

/** Four digits are enough for a picture, and keep a results file small. */
const rounded = (value: number): number => Number(value.toPrecision(4));
const GRID = 49;

export function seriesOf(label: string, role: Series["role"], points: readonly ArrayLike<number>[]): Series {
  return { label, role, x: points.map((p) => rounded(p[0])), y: points.map((p) => rounded(p[1])) };
}

/** Series over the contours of a function of two variables. */
export function contourPlot(
  title: string,
  value: (x: Vector) => number,
  box: Omit<Field, "values">,
  series: Series[],
): Plot {
  const ticks = ([low, high]: number[]): number[] =>
    Array.from({ length: GRID }, (_, i) => low + ((high - low) * i) / (GRID - 1));
  const values = ticks(box.y).map((v) => ticks(box.x).map((u) => rounded(value(Float64Array.of(u, v)))));
  return {
    title,
    x: { label: "u", scale: "linear" },
    y: { label: "v", scale: "linear" },
    series,
    field: { ...box, values },
  };
}

const PLOTTED_POINTS = 150;

/** Plots values[t] against t, at steps that are spaced evenly in t or in log t. */
export function curve(label: string, role: Series["role"], values: ArrayLike<number>, logarithmic = false): Series {
  const last = values.length - 1;
  const stepAt = (share: number): number => Math.round(logarithmic ? last ** share : last * share);
  const steps = new Set(Array.from({ length: PLOTTED_POINTS + 1 }, (_, i) => stepAt(i / PLOTTED_POINTS)));
  return seriesOf(
    label,
    role,
    [...steps].map((t) => [t, values[t]]),
  );
}
