import { GUTTER, PANEL_WIDTH } from "../charts/panels.js";
import { INK } from "../colors.js";
import type { Heading } from "../document.js";
import { splitAtDecimalPowers } from "../notation.js";
import { type Context, type Face, font, textWidth, wrap } from "../style.js";

export const TEXT_WIDTH = 2 * PANEL_WIDTH + GUTTER;

/** A strip of a page that is never split. */
export interface Box {
  height: number;
  /** Draws with its top left corner at the origin. */
  draw(context: Context, pageOf: (heading: Heading) => number): void;
  /** The space above the box, unless it starts a page or a column. */
  gap?: number;
  keepWithNext?: boolean;
  /** A table's header, which is repeated above the box if it starts a page. */
  header?: Box;
  heading?: Heading;
  /** A figure that does not fit moves down to the end of the text that follows it. */
  floats?: boolean;
}

export interface Type {
  size: number;
  face: Face;
  color: string;
}

export const BODY: Type = { size: 8.5, face: "regular", color: INK };
export const CELL = 7.5;
export const LEADING = 1.36;

export function write(context: Context, line: string, x: number, top: number, { size, face, color }: Type): void {
  context.fillStyle = color;
  let left = x;
  for (const [i, piece] of splitAtDecimalPowers(line).entries()) {
    const [scale, baseline] = i % 2 === 1 ? [0.68, 0.68] : [1, 1.02];
    context.font = font(scale * size, face);
    context.fillText(piece, left, top + baseline * size);
    left += textWidth(piece, scale * size, face);
  }
}

export function link(context: Context, { number }: Heading, width: number, height: number): void {
  context.annotateLinkToDestination(0, 0, width, height, `section-${number}`);
}

/** A paragraph has a box for each line, and leaves no line alone at the top or bottom of a page. */
export function paragraph(
  content: string,
  type: Type,
  width: number,
  gap: number,
  lead?: { text: string; type: Type },
): Box[] {
  const leads = lead ? wrap(lead.text, width, type.size, "bold") : [];
  const indent = leads.length > 0 ? textWidth(`${leads.at(-1)} `, type.size, "bold") : 0;
  const body = wrap(content, width, type.size, type.face, indent);
  const skipped = Math.max(0, leads.length - 1);
  const count = skipped + body.length;
  return Array.from({ length: count }, (_, i) => ({
    height: type.size * LEADING,
    gap: i === 0 ? gap : 0,
    keepWithNext: count > 1 && (i === 0 || i === count - 2),
    draw(context) {
      if (lead && i < leads.length) write(context, leads[i], 0, 0, lead.type);
      if (i >= skipped) write(context, body[i - skipped], i === skipped ? indent : 0, 0, type);
    },
  }));
}

export function stack(boxes: Box[], gap: number): Box {
  const gaps = boxes.map((box, i) => (i === 0 ? 0 : (box.gap ?? 0)));
  const draw: Box["draw"] = (context, pageOf) => {
    context.save();
    for (const [i, box] of boxes.entries()) {
      context.translate(0, gaps[i]);
      box.draw(context, pageOf);
      context.translate(0, box.height);
    }
    context.restore();
  };
  return { height: boxes.reduce((sum, box, i) => sum + gaps[i] + box.height, 0), gap, draw };
}

export function sideBySide(left: Box, right: Box, gap: number): Box {
  const draw: Box["draw"] = (context, pageOf) => {
    left.draw(context, pageOf);
    context.translate(PANEL_WIDTH + GUTTER, 0);
    right.draw(context, pageOf);
  };
  return { height: Math.max(left.height, right.height), gap, draw };
}
