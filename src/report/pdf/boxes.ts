import type { Artwork } from "../artwork.js";
import { GUTTER, PANEL_WIDTH } from "../charts/panels.js";
import { ALARM, INK, MUTED, RULE } from "../colors.js";
import type { Beside, Block, Contents, Figure, Formula, Heading, Table, Text } from "../document.js";
import { type Context, type Face, font, textWidth, wrap } from "../style.js";

export const TEXT_WIDTH = 2 * PANEL_WIDTH + GUTTER;

/** A strip of a page that is never split. */
export interface Box {
  height: number;
  /** Draws with its top left corner at the origin. */
  draw(context: Context, pageOf: (heading: Heading) => number): void;
  /** Space above it, unless it starts a page. */
  gap?: number;
  keepWithNext?: boolean;
  /** Repeated above it if it starts a page. */
  header?: Box;
  heading?: Heading;
}

interface Type {
  size: number;
  face: Face;
  color: string;
}

const BODY: Type = { size: 8.5, face: "regular", color: INK };
const TYPES: Record<NonNullable<Text["style"]>, Type> = {
  title: { ...BODY, size: 17, face: "bold" },
  answer: { ...BODY, size: 11, face: "bold" },
  note: { ...BODY, size: 7.5, color: MUTED },
  code: { ...BODY, size: 7.5, face: "mono" },
};
const CELL = 7.5;
const LEADING = 1.36;
const FORMULA_SIZE = 11;
/** Longer cells are cut short, and told in full in their section. */
const MAX_CELL_LINES = 30;
const MAX_BESIDE_HEIGHT = 420;

export function write(context: Context, line: string, x: number, top: number, { size, face, color }: Type): void {
  context.font = font(size, face);
  context.fillStyle = color;
  context.fillText(line, x, top + size * 1.02);
}

function rule(context: Context, y: number, color: string, thickness: number): void {
  context.fillStyle = color;
  context.fillRect(0, y - thickness / 2, TEXT_WIDTH, thickness);
}

function link(context: Context, { number }: Heading, width: number, height: number): void {
  context.annotateLinkToDestination(0, 0, width, height, `section-${number}`);
}

/** One box a line, with no line left alone at the top or bottom of a page. */
function paragraph(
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

function textBoxes({ text, style, lead, alarm }: Text, width: number): Box[] {
  const type = style ? TYPES[style] : BODY;
  const color = alarm ? ALARM : type.color;
  if (!lead) return paragraph(text, { ...type, color }, width, style === "answer" ? 6 : 4);
  return paragraph(text, type, width, 4, { text: lead, type: { ...type, face: "bold", color } });
}

function headingBoxes(heading: Heading): Box[] {
  const top = heading.level === 1;
  const type: Type = { ...BODY, size: top ? 12.5 : 9.5, face: "bold" };
  const lines = paragraph(`${heading.number}\u00a0\u00a0${heading.text}`, type, TEXT_WIDTH, top ? 22 : 15);
  return lines.map((line, i) => ({ ...line, keepWithNext: true, heading: i === 0 ? heading : undefined }));
}

function formulaBoxes({ tex, text }: Formula, artwork: Artwork): Box[] {
  const formula = artwork.formula(tex);
  const size = formula ? Math.min(FORMULA_SIZE, TEXT_WIDTH / formula.width, 200 / formula.height) : 0;
  if (!formula || size < FORMULA_SIZE / 2) return paragraph(text, BODY, TEXT_WIDTH, 4);
  const draw = (context: Context): void => {
    context.translate((TEXT_WIDTH - size * formula.width) / 2, 0);
    context.scale(size, size);
    formula.draw(context);
  };
  return [{ height: size * formula.height + 3, gap: 7, keepWithNext: true, draw }];
}

function tableBoxes({ caption, columns, rows }: Table): Box[] {
  const [padding, spacing] = [2.2, 7];
  const row = (
    cells: string[],
    typeOf: (column: number) => Type,
    finish: (context: Context, height: number) => void,
  ): Box => {
    const lines = cells.map((cell, j) =>
      wrap(cell, columns[j].width * TEXT_WIDTH - spacing, CELL, typeOf(j).face).slice(0, MAX_CELL_LINES),
    );
    const height = Math.max(...lines.map(({ length }) => length)) * CELL * LEADING + 2 * padding;
    const draw = (context: Context): void => {
      let left = 0;
      for (const [j, { width, right }] of columns.entries()) {
        const edge = left + width * TEXT_WIDTH - (j === columns.length - 1 ? 0 : spacing);
        for (const [i, line] of lines[j].entries()) {
          write(
            context,
            line,
            right ? edge - textWidth(line, CELL, typeOf(j).face) : left,
            padding + i * CELL * LEADING,
            typeOf(j),
          );
        }
        left += width * TEXT_WIDTH;
      }
      finish(context, height);
    };
    return { height, draw };
  };
  const plain: Type = { ...BODY, size: CELL };
  const header = row(
    columns.map(({ title }) => title),
    () => ({ ...plain, face: "bold" }),
    (context, height) => {
      rule(context, 0, INK, 0.8);
      rule(context, height, INK, 0.4);
    },
  );
  const body = rows.map(({ cells, alarm, link: target }, i): Box => {
    const last = i === rows.length - 1;
    const typeOf = (j: number): Type =>
      alarm && columns[j].title === "Verdict" ? { ...plain, face: "bold", color: ALARM } : plain;
    const box = row(cells, typeOf, (context, height) => {
      rule(context, height, last ? INK : RULE, last ? 0.8 : 0.3);
      if (target) link(context, target, TEXT_WIDTH, height);
    });
    return { ...box, header, keepWithNext: !last && (rows.length <= 10 || i === 0 || i === rows.length - 2) };
  });
  const title = paragraph(caption, plain, TEXT_WIDTH, 10);
  return [...[...title, { ...header, gap: 4 }].map((box) => ({ ...box, keepWithNext: true })), ...body];
}

function figureBoxes(figure: Figure, artwork: Artwork): Box[] {
  const { width, height, draw } = artwork.picture(figure);
  const caption = paragraph(figure.caption, { ...BODY, size: CELL }, width, 4);
  return [stack([{ height, draw }, ...caption], 9)];
}

function stack(boxes: Box[], gap: number): Box {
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

function sideBySide(left: Box, right: Box, gap: number): Box {
  const draw: Box["draw"] = (context, pageOf) => {
    left.draw(context, pageOf);
    context.translate(PANEL_WIDTH + GUTTER, 0);
    right.draw(context, pageOf);
  };
  return { height: Math.max(left.height, right.height), gap, draw };
}

function besideBoxes({ texts, figure }: Beside, artwork: Artwork): Box[] {
  const left = stack(
    texts.flatMap((text) => textBoxes(text, PANEL_WIDTH)),
    0,
  );
  const [right] = figureBoxes(figure, artwork);
  if (left.height > MAX_BESIDE_HEIGHT) return [...texts.flatMap((text) => textBoxes(text, TEXT_WIDTH)), right];
  return [sideBySide(left, right, 5)];
}

function contentsBoxes({ headings }: Contents): Box[] {
  const height = BODY.size * LEADING;
  const lines = headings.map(
    (heading): Box => ({
      height,
      draw(context, pageOf) {
        const page = `page ${pageOf(heading)}`;
        write(context, heading.number, 0, 0, BODY);
        write(context, heading.text, 16, 0, BODY);
        write(context, page, PANEL_WIDTH - textWidth(page, BODY.size), 0, { ...BODY, color: MUTED });
        link(context, heading, PANEL_WIDTH, height);
      },
    }),
  );
  const half = Math.ceil(lines.length / 2);
  return [sideBySide(stack(lines.slice(0, half), 0), stack(lines.slice(half), 0), 12)];
}

export function boxesOf(block: Block, artwork: Artwork): Box[] {
  switch (block.kind) {
    case "heading":
      return headingBoxes(block);
    case "text":
      return textBoxes(block, TEXT_WIDTH);
    case "formula":
      return formulaBoxes(block, artwork);
    case "table":
      return tableBoxes(block);
    case "figure":
      return figureBoxes(block, artwork);
    case "beside":
      return besideBoxes(block, artwork);
    case "contents":
      return contentsBoxes(block);
  }
}
