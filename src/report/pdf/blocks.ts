import type { Artwork } from "../artwork.js";
import { PANEL_WIDTH } from "../charts/panels.js";
import { ALARM, MUTED } from "../colors.js";
import type { Block, Columns, Contents, Figure, Formula, Heading, Text } from "../document.js";
import { type Context, textWidth } from "../style.js";
import {
  BODY,
  type Box,
  CELL,
  LEADING,
  link,
  paragraph,
  sideBySide,
  stack,
  TEXT_WIDTH,
  type Type,
  write,
} from "./boxes.js";
import type { Strip } from "./flow.js";
import { tableBoxes } from "./tables.js";

const TYPES: Record<NonNullable<Text["style"]>, Type> = {
  title: { ...BODY, size: 17, face: "bold" },
  answer: { ...BODY, size: 11, face: "bold" },
  note: { ...BODY, size: 7.5, color: MUTED },
  code: { ...BODY, size: 7.5, face: "mono" },
};
/** Type sizes in points. A formula that is too wide is set smaller, and below the least size it is given as plain text. */
const [FORMULA_SIZE, LINE_SIZE, LEAST_FORMULA_SIZE] = [10, 9, 5];
const TALLEST_FORMULA = 200;
/** An entry no taller than this many points is not split between columns. */
const SHORT_ENTRY = 150;

function textBoxes({ text, style, lead, alarm }: Text, width: number): Box[] {
  const type = style ? TYPES[style] : BODY;
  const color = alarm ? ALARM : type.color;
  if (style === "code" && text.includes("\n")) {
    const lines = text.split("\n").map((line) => line.replace(/^ +/, ({ length }) => "\u00a0".repeat(length)));
    return lines.flatMap((line, i) => paragraph(line, type, width, i === 0 ? 4.5 : 0));
  }
  if (!lead) return paragraph(text, { ...type, color }, width, style === "answer" ? 6 : 4.5);
  return paragraph(text, type, width, 4, { text: lead, type: { ...type, face: "bold", color } });
}

function headingBoxes(heading: Heading, width: number): Box[] {
  const top = heading.level === 1;
  const type: Type = { ...BODY, size: top ? 12.5 : 9.5, face: "bold" };
  const lines = paragraph(`${heading.number}\u00a0\u00a0${heading.text}`, type, width, top ? 18 : 13);
  return lines.map((line, i) => ({ ...line, keepWithNext: true, heading: i === 0 ? heading : undefined }));
}

function formulaBoxes({ tex, text, isLine }: Formula, artwork: Artwork, width: number): Box[] {
  const formula = artwork.formula(tex);
  const wanted = isLine ? LINE_SIZE : FORMULA_SIZE;
  const size = formula ? Math.min(wanted, width / formula.width, TALLEST_FORMULA / formula.height) : 0;
  if (!formula || size < LEAST_FORMULA_SIZE) return paragraph(text, BODY, width, 4);
  const draw = (context: Context): void => {
    context.translate(isLine ? 0 : (width - size * formula.width) / 2, 0);
    context.scale(size, size);
    formula.draw(context);
  };
  return [{ height: size * formula.height + 2, gap: isLine ? 4 : 6, draw }];
}

function figureBoxes(figure: Figure, artwork: Artwork): Box[] {
  const { width, height, draw } = artwork.picture(figure);
  const type = { ...BODY, size: CELL };
  const caption = paragraph(figure.caption, type, width, 4, {
    text: figure.lead ?? "",
    type: { ...type, face: "bold" },
  });
  return [{ ...stack([{ height, draw }, ...caption], 10), floats: true }];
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

function boxesOf(block: Exclude<Block, Columns>, artwork: Artwork, width: number): Box[] {
  switch (block.kind) {
    case "heading":
      return headingBoxes(block, width);
    case "text":
      return textBoxes(block, width);
    case "formula":
      return formulaBoxes(block, artwork, width);
    case "table":
      return tableBoxes(block);
    case "figure":
      return figureBoxes(block, artwork);
    case "contents":
      return contentsBoxes(block);
  }
}

/** Whether a block says nothing without the next, as when it leads up to a formula or opens a section. */
function introduces(before: Block | undefined, block: Block, after: Block | undefined): boolean {
  if (block.kind === "formula") return before?.kind === "heading" && after !== undefined;
  if (block.kind !== "text" || !after) return false;
  if (after.kind === "formula") return true;
  if (after.kind === "heading") return before?.kind === "heading" && before.level < after.level;
  return (
    after.kind !== "figure" && (before?.kind === "heading" || (before?.kind === "formula" && block.style === "note"))
  );
}

function entryBoxes(entry: readonly Block[], artwork: Artwork): Box[] {
  const boxes = stripsOf(entry, artwork, PANEL_WIDTH) as Box[];
  if (stack(boxes, 0).height > SHORT_ENTRY) return boxes;
  return boxes.map((box, i) => ({ ...box, keepWithNext: i < boxes.length - 1 }));
}

export function stripsOf(blocks: readonly Block[], artwork: Artwork, width = TEXT_WIDTH): Strip[] {
  return blocks.flatMap((block, i): Strip[] => {
    if (block.kind === "columns") return [{ inColumns: block.entries.flatMap((entry) => entryBoxes(entry, artwork)) }];
    const boxes = boxesOf(block, artwork, width);
    if (introduces(blocks[i - 1], block, blocks[i + 1])) boxes[boxes.length - 1].keepWithNext = true;
    if (["figure", "table"].includes(blocks[i - 1]?.kind)) boxes[0].gap = Math.max(boxes[0].gap ?? 0, 8);
    return boxes;
  });
}
