import { drawPoint } from "chart.js/helpers";
import { INK } from "../colors.js";
import { typesetText } from "../notation.js";
import { type Context, font, textWidth, wrap } from "../style.js";
import type { Pen } from "./pens.js";

const SIZE = 7;
const LINE = 9.5;
const SAMPLE = 19;
const GAP = 9;
const MAX_ENTRIES = 24;

/** A legend in rows. Chart.js's own shows a line's dashes or its marker, and grey print needs both. */
export function layOutLegend(labels: string[], pens: Pen[], width: number) {
  let [x, y] = [0, 0];
  const distinct = [...new Set(labels)].filter(Boolean).slice(0, MAX_ENTRIES);
  const entries = distinct.map((label) => {
    const lines = wrap(typesetText(label), width - SAMPLE - 3, SIZE).slice(0, 3);
    const needed = SAMPLE + 3 + (lines.length > 1 ? width : textWidth(lines[0], SIZE));
    if (x > 0 && x + needed > width) [x, y] = [0, y + LINE];
    const entry = { lines, pen: pens[labels.indexOf(label)], x, y };
    [x, y] = [x + needed + GAP, y + (lines.length - 1) * LINE];
    return entry;
  });
  const draw = (context: Context, left: number, top: number): void => {
    for (const { lines, pen, ...at } of entries) {
      const [x, y] = [left + at.x, top + at.y + LINE / 2];
      context.strokeStyle = pen.color;
      if (pen.width > 0) {
        context.lineWidth = pen.width;
        context.setLineDash(pen.dash);
        context.beginPath();
        context.moveTo(x, y);
        context.lineTo(x + SAMPLE, y);
        context.stroke();
        context.setLineDash([]);
      }
      context.lineWidth = 0.7;
      context.fillStyle = pen.hollow ? "#ffffff" : pen.color;
      const point = {
        pointStyle: pen.marker,
        radius: pen.radius && Math.max(pen.radius, 1.8),
        rotation: 0,
        borderWidth: 1,
      };
      drawPoint(context as never, point, pen.width > 0 ? x + SAMPLE / 2 : x + SAMPLE - 4, y);
      context.fillStyle = INK;
      context.font = font(SIZE);
      for (const [i, line] of lines.entries()) context.fillText(line, x + SAMPLE + 3, y + 2.5 + i * LINE);
    }
  };
  return { height: entries.length > 0 ? y + LINE : 0, draw };
}
