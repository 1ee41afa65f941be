import { createCanvas } from "@napi-rs/canvas";
import type { Plot } from "../../contract/plot.js";
import { withoutLigatures } from "../style.js";
import { drawPlot, type Picture, titleOf } from "./chart.js";

/** The width of a plot in points, which is about that of a column in a two-column paper. */
export const PANEL_WIDTH = 240;
export const GUTTER = 15;
/** A PNG has this many pixels to a point, which makes 216 to the inch. */
const DENSITY = 3;
const BORDER = 6;

/** Lays out the plots two to a row. */
export function drawPanels(plots: readonly Plot[]): Picture {
  const placed: { picture: Picture; x: number; y: number }[] = [];
  let height = -GUTTER;
  for (let i = 0; i < plots.length; i += 2) {
    const row = plots.slice(i, i + 2);
    const titleLines = Math.max(...row.map((plot) => titleOf(plot, PANEL_WIDTH).length));
    const pictures = row.map((plot) => drawPlot(plot, PANEL_WIDTH, titleLines));
    const y = height + GUTTER;
    placed.push(...pictures.map((picture, j) => ({ picture, x: j * (PANEL_WIDTH + GUTTER), y })));
    height = y + Math.max(...pictures.map((picture) => picture.height));
  }
  return {
    width: plots.length > 1 ? 2 * PANEL_WIDTH + GUTTER : PANEL_WIDTH,
    height,
    draw(context) {
      for (const { picture, x, y } of placed) {
        context.save();
        context.translate(x, y);
        picture.draw(context);
        context.restore();
      }
    },
  };
}

export function toPng({ width, height, draw }: Picture): Promise<Buffer> {
  const canvas = createCanvas(Math.ceil(DENSITY * (width + 2 * BORDER)), Math.ceil(DENSITY * (height + 2 * BORDER)));
  const context = withoutLigatures(canvas.getContext("2d"));
  context.fillStyle = "#ffffff";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(DENSITY, DENSITY);
  context.translate(BORDER, BORDER);
  draw(context);
  return canvas.encode("png");
}
