import {
  BasicPlatform,
  Chart,
  LinearScale,
  LineElement,
  LogarithmicScale,
  type Plugin,
  PointElement,
  type Scale,
  ScatterController,
} from "chart.js";
import type { Axis, Field, Plot, Series } from "../../contract/plot.js";
import { CONTOUR, INK, MUTED, RULE } from "../colors.js";
import { typesetText } from "../notation.js";
import { type Context, familyOf, font, textWidth, wrap } from "../style.js";
import { isDrawable, type Ruling, rule } from "./axes.js";
import { contour } from "./contours.js";
import { layOutLegend } from "./legend.js";
import { choosePens, type Pen } from "./pens.js";
import { type Drawing, record } from "./recording.js";

Chart.register(ScatterController, LineElement, PointElement, LinearScale, LogarithmicScale);

/** Sizes are in points. */
export interface Picture {
  width: number;
  height: number;
  draw: Drawing;
}

const TITLE = 8;
const TITLE_LINE = 10.5;
/** The height of the axes with their labels, as a share of the width. Four plots fit a column, or three with contours. */
const [ASPECT, CONTOUR_ASPECT] = [0.52, 0.66];
const MARKS_PER_LINE = 6;

function scaleOptions(axis: Axis, { min, max, ticks }: Ruling, length: number, grid: boolean) {
  const family = familyOf("regular");
  return {
    type: axis.scale === "log" ? ("logarithmic" as const) : ("linear" as const),
    min,
    max,
    afterBuildTicks(scale: Scale) {
      scale.ticks = [...ticks.keys()].map((value) => ({ value }));
    },
    ticks: {
      callback: (value: string | number) => ticks.get(Number(value)),
      autoSkip: false,
      maxRotation: 0,
      padding: 2,
      color: INK,
      font: { family, size: 7 },
    },
    title: {
      display: true,
      text: wrap(typesetText(axis.label), length, 7.5).slice(0, 3),
      padding: 1,
      color: INK,
      font: { family, size: 7.5 },
    },
    grid: { drawOnChartArea: grid, color: RULE, lineWidth: 0.4, tickColor: MUTED, tickLength: 2.5 },
    border: { display: false },
  };
}

/** A few points spread along a line, staggered from one series to the next. */
function spreadMarks(points: { x: number }[], axis: Axis, phase: number): Set<number> {
  const along = (x: number): number => (axis.scale === "log" ? Math.log(x) : x);
  const travelled = [0];
  for (let i = 1; i < points.length; i++)
    travelled.push(travelled[i - 1] + (Math.abs(along(points[i].x) - along(points[i - 1].x)) || 0));
  const at = (k: number): number => ((k + phase) * travelled[travelled.length - 1]) / MARKS_PER_LINE;
  return new Set(
    Array.from({ length: MARKS_PER_LINE }, (_, k) => travelled.findIndex((distance) => distance >= at(k))),
  );
}

function datasetsOf(plot: Plot, series: Series, pen: Pen, index: number) {
  const data = series.x.map((x, i) =>
    isDrawable(x, plot.x) && isDrawable(series.y[i], plot.y) ? { x, y: series.y[i] } : { x: Number.NaN, y: Number.NaN },
  );
  const marks =
    pen.markAll || pen.radius === 0 ? undefined : spreadMarks(data, plot.x, (index + 0.5) / plot.series.length);
  // Lower orders are drawn later, and so on top.
  const order = { points: series.x.length > 2 ? 4 : 0, bound: 5, measured: 3, path: 3 }[series.role as string] ?? 1;
  const shared = {
    order,
    clip: 0,
    borderColor: pen.color,
    pointStyle: pen.marker,
    pointBorderWidth: 0.7,
    pointBackgroundColor: pen.hollow ? "#ffffff00" : pen.color,
  };
  const line = {
    ...shared,
    data,
    showLine: pen.width > 0,
    borderWidth: pen.width,
    borderDash: pen.dash,
    borderJoinStyle: "round" as const,
    pointRadius: pen.markAll ? pen.radius : 0,
  };
  return marks ? [line, { ...shared, data: data.filter((_, i) => marks.has(i)), pointRadius: pen.radius }] : [line];
}

/** Draws the frame, and the field's contours behind the series. */
function backdrop(context: Context, field?: Field): Plugin {
  return {
    id: "backdrop",
    beforeDatasetsDraw({ chartArea, scales }) {
      const frame = [chartArea.left, chartArea.top, chartArea.width, chartArea.height] as const;
      context.save();
      context.lineWidth = 0.5;
      context.strokeStyle = MUTED;
      context.strokeRect(...frame);
      context.beginPath();
      context.rect(...frame);
      context.clip();
      context.lineWidth = field?.levels.length === 1 ? 1 : 0.4;
      context.lineCap = "round";
      context.strokeStyle = field?.levels.length === 1 ? INK : CONTOUR;
      context.beginPath();
      for (const [from, to] of field?.levels.flatMap((level) => contour(field, level)) ?? []) {
        context.moveTo(scales.x.getPixelForValue(from[0]), scales.y.getPixelForValue(from[1]));
        context.lineTo(scales.x.getPixelForValue(to[0]), scales.y.getPixelForValue(to[1]));
      }
      context.stroke();
      context.restore();
    },
  };
}

function drawAxes(plot: Plot, pens: Pen[], width: number, height: number): Drawing {
  const datasets = plot.series.flatMap((series, i) => datasetsOf(plot, series, pens[i], i));
  const points = datasets.flatMap(({ data }) => data).filter(({ x }) => !Number.isNaN(x));
  const [x, y] = (["x", "y"] as const).map((name) => {
    const values =
      plot.field?.[name].filter((end) => isDrawable(end, plot[name])) ?? points.map((point) => point[name]);
    const ruled = (most: number): Ruling => rule(values, plot[name], most, plot.field !== undefined);
    const fits = ({ ticks }: Ruling): boolean =>
      name === "y" || [...ticks.values()].every((label) => (textWidth(label, 7) + 8) * ticks.size < width - 50);
    const ruling = [7, 5].map(ruled).find(fits) ?? ruled(3);
    return scaleOptions(plot[name], ruling, name === "x" ? width - 50 : height - 16, !plot.field);
  });
  const { context, drawing } = record(width, height);
  const chart = new Chart(context.canvas as never, {
    type: "scatter",
    data: { datasets },
    platform: BasicPlatform,
    plugins: [backdrop(context, plot.field)],
    options: {
      responsive: false,
      animation: false,
      events: [],
      // Chart.js snaps lines to device pixels, and a vector drawing has none.
      devicePixelRatio: 100,
      layout: { autoPadding: false, padding: { top: 2, right: 3 } },
      scales: { x, y },
    },
  });
  chart.destroy();
  return drawing;
}

/** Draws a plot with its title above and its legend below. Plots side by side pass the same `titleLines`, to line up. */
export function drawPlot(plot: Plot, width: number, titleLines = 1): Picture {
  const title = titleOf(plot, width);
  const top = Math.max(titleLines, title.length) * TITLE_LINE;
  const height = Math.round(width * (plot.field ? CONTOUR_ASPECT : ASPECT));
  const pens = choosePens(plot.series);
  const axes = drawAxes(plot, pens, width, height);
  const legend = layOutLegend(
    plot.series.map(({ label }) => label),
    pens,
    width - 8,
  );
  const draw: Drawing = (context) => {
    context.save();
    context.font = font(TITLE, "bold");
    context.fillStyle = INK;
    for (const [i, line] of title.entries()) context.fillText(line, 0, TITLE + i * TITLE_LINE);
    legend.draw(context, 8, top + height + 2);
    context.translate(0, top);
    axes(context);
    context.restore();
  };
  return { width, height: top + height + 2 + legend.height, draw };
}

export function titleOf(plot: Plot, width: number): string[] {
  return wrap(typesetText(plot.title), width, TITLE, "bold").slice(0, 4);
}
