import type { Plot, Series } from "../contract/plot.js";
import { type Bin, binEvenly } from "./bins.js";
import type { FittedLaw, Stretch } from "./decay-fit.js";
import { excessAt } from "./estimate.js";
import type { Curve } from "./steps.js";

const EARLY_ROWS = 100;
const SHOWN_MEANS = 400;
const CURVE_POINTS = 200;
/** An extrapolation is drawn up to this multiple of the log's length. */
const FARTHEST = 100;
/** A loss whose largest value is this many times its least is drawn on a logarithmic axis. */
const WIDE = 20;

type Part = Pick<Stretch, "steps"> & Partial<Stretch>;

const lawsOf = (part: Part): FittedLaw[] => part.candidates ?? (part.excess === undefined ? [] : [part as FittedLaw]);

/** Means of neighbouring rows. Each tenfold run of rows gets its own, so that linear and logarithmic axes are both filled. */
function pointsOf({ t, values, offset }: Curve, [first, last]: Part["steps"], most: number): Series {
  const [from, to] = [
    t.findIndex((time) => time - offset >= first),
    t.findLastIndex((time) => time - offset <= last) + 1,
  ];
  const bins: Bin[] = [];
  for (let row = from, end = from, length = EARLY_ROWS; row < to; row = end, length *= 10) {
    end = 3 * length > to - from ? to : from + length;
    bins.push(...binEvenly(t.subarray(row, end), values.subarray(row, end), end === to ? most : EARLY_ROWS));
  }
  const label = bins.length < to - from ? "logged (means of neighbouring rows)" : "logged";
  return { label, role: "points", x: bins.map((bin) => bin.t - offset), y: bins.map(({ value }) => value) };
}

function curveOf(law: FittedLaw, from: number, to: number, label = `${law.law} law`): Series {
  const x = Array.from({ length: CURVE_POINTS + 1 }, (_, i) => from + (to - from) * (i / CURVE_POINTS) ** 3);
  return { label, role: "fit", x, y: x.map((step) => law.floor + excessAt(law, step)) };
}

/** The axes on which a law is a straight line. Points under the floor have no place on them. */
function straightened(law: FittedLaw, points: Series, [first, last]: Part["steps"], named: boolean): Plot {
  const origin = law.origin ?? 0;
  const moved = (series: Series, least: number): Series => {
    const kept = [...series.x.keys()].filter(
      (i) => series.y[i] - law.floor > least && (law.law === "linear" || series.x[i] > origin),
    );
    return { ...series, x: kept.map((i) => series.x[i] - origin), y: kept.map((i) => series.y[i] - law.floor) };
  };
  const shown = moved(points, 0);
  const label = origin === 0 ? "step" : `step ${origin < 0 ? "+" : "−"} ${Number(Math.abs(origin).toPrecision(4))}`;
  return {
    title: `Distance from the ${law.law} law's floor${named ? `, steps ${first} to ${last}` : ""}`,
    x: { label, scale: law.law === "power" ? "log" : "linear" },
    y: { label: "loss − floor", scale: "log" },
    series: [shown, moved(curveOf(law, law.from, last), Math.min(...shown.y) / 10)],
  };
}

/** The whole run with the laws of its stretches, then each law by itself. Of several stretches, each shows its best. */
export function decayPlots(curve: Curve, parts: Part[]): Plot[] {
  const several = parts.length > 1;
  const points = parts.map(({ steps }) => pointsOf(curve, steps, Math.ceil(SHOWN_MEANS / Math.sqrt(parts.length))));
  const logged = { ...points[0], x: points.flatMap(({ x }) => x), y: points.flatMap(({ y }) => y) };
  const laws = parts.flatMap((part, i) =>
    lawsOf(part)
      .slice(0, several ? 1 : 2)
      .map((law) => ({ law, steps: part.steps, points: points[i] })),
  );
  const curves = laws.flatMap(({ law, steps: [first, last] }): Series[] => {
    const fitted = curveOf(law, law.from, last, `${law.law} law${several ? ` from step ${first}` : ""}`);
    if (!(law.target?.extrapolated && law.target.step < FARTHEST * last)) return [fitted];
    return [fitted, { ...curveOf(law, last, law.target.step, `${law.law} law, extrapolated`), role: "reference" }];
  });
  const least = Math.min(...logged.y);
  const overview: Plot = {
    title: "Loss",
    x: { label: "step", scale: "linear" },
    y: { label: "loss", scale: least > 0 && Math.max(...logged.y) > WIDE * least ? "log" : "linear" },
    series: [logged, ...curves],
  };
  return [overview, ...laws.map(({ law, points, steps }) => straightened(law, points, steps, several))];
}
