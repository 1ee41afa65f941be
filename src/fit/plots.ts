import type { Plot, Series } from "../contract/plot.js";
import { binEvenly } from "./bins.js";
import type { FittedLaw } from "./decay-fit.js";

const EARLY_ROWS = 100;
const SHOWN_MEANS = 400;
const CURVE_POINTS = 200;
/** An extrapolation is drawn up to this multiple of the log's length. */
const FARTHEST = 100;

function excessAt({ excess, from, origin = 0, exponent, factor = 1 }: FittedLaw, step: number): number {
  return excess * (exponent === undefined ? factor ** (step - from) : ((step - origin) / (from - origin)) ** exponent);
}

/** The log with its fitted laws, then for each law the axes on which it is a straight line. */
export function decayPlots(t: Float64Array, values: Float64Array, offset: number, laws: FittedLaw[]): Plot[] {
  const bins: { t: number; value: number }[] = [];
  // Each tenfold stretch of rows gets its own bins, so that both linear and logarithmic axes are filled.
  for (let row = 0, end = EARLY_ROWS; row < t.length; row = end, end *= 10) {
    const count = end >= t.length / 2 ? SHOWN_MEANS : EARLY_ROWS;
    bins.push(...binEvenly(t.subarray(row, end), values.subarray(row, end), count));
  }
  const last = t[t.length - 1] - offset;
  const logged = (floor: number, origin: number, shown = bins): Series => ({
    label: bins.length < t.length ? "logged (means of neighbouring rows)" : "logged",
    role: "points",
    x: shown.map((bin) => bin.t - offset - origin),
    y: shown.map((bin) => bin.value - floor),
  });
  const curve = (law: FittedLaw, from: number, to: number, floor: number, origin: number): Series => {
    const steps = Array.from({ length: CURVE_POINTS + 1 }, (_, i) => from + (to - from) * (i / CURVE_POINTS) ** 3);
    return {
      label: from < last ? `${law.law} law` : `${law.law} law, extrapolated`,
      role: from < last ? "fit" : "reference",
      x: steps.map((step) => step - origin),
      y: steps.map((step) => floor + excessAt(law, step)),
    };
  };
  const beyond = laws.flatMap((law) =>
    law.target?.extrapolated && law.target.step < FARTHEST * last
      ? [curve(law, last, law.target.step, law.floor, 0)]
      : [],
  );
  const sizes = bins.map(({ value }) => value);
  const wide = laws.length === 0 && Math.min(...sizes) > 0 && Math.max(...sizes) > 1e3 * Math.min(...sizes);
  const overview: Plot = {
    title: "Loss",
    x: { label: "step", scale: "linear" },
    y: { label: "loss", scale: wide ? "log" : "linear" },
    series: [logged(0, 0), ...laws.map((law) => curve(law, law.from, last, law.floor, 0)), ...beyond],
  };
  const straightened = laws.map((law): Plot => {
    const origin = law.origin ?? 0;
    // Once the noise reaches the floor, these axes show only the noise.
    const lost = bins.findIndex(({ t, value }) => t - offset > law.from && value <= law.floor);
    const shown = lost < 0 ? bins : bins.slice(0, lost + 1);
    const label = origin === 0 ? "step" : `step ${origin < 0 ? "+" : "−"} ${Number(Math.abs(origin).toPrecision(4))}`;
    return {
      title: `Distance from the ${law.law} law's floor`,
      x: { label, scale: law.law === "power" ? "log" : "linear" },
      y: { label: "loss − floor", scale: "log" },
      series: [logged(law.floor, origin, shown), curve(law, law.from, shown[shown.length - 1].t - offset, 0, origin)],
    };
  });
  return [overview, ...straightened];
}
