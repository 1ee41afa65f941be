import type { Artwork } from "../artwork.js";
import { PANEL_WIDTH } from "../charts/panels.js";
import { ALARM, MUTED } from "../colors.js";
import type { Beside, Block, Contents, Figure, Formula, Heading, Text } from "../document.js";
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
import { tableBoxes } from "./tables.js";

const TYPES: Record<NonNullable<Text["style"]>, Type> = {
  title: { ...BODY, size: 17, face: "bold" },
  answer: { ...BODY, size: 11, face: "bold" },
  note: { ...BODY, size: 7.5, color: MUTED },
  code: { ...BODY, size: 7.5, face: "mono" },
};
const FORMULA_SIZE = 11;
const MAX_BESIDE_HEIGHT = 420;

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

function headingBoxes(heading: Heading): Box[] {
  const top = heading.level === 1;
  const type: Type = { ...BODY, size: top ? 12.5 : 9.5, face: "bold" };
  const lines = paragraph(`${heading.number}\u00a0\u00a0${heading.text}`, type, TEXT_WIDTH, top ? 22 : 15);
  return lines.map((line, i) => ({ ...line, keepWithNext: true, heading: i === 0 ? heading : undefined }));
}

function formulaBoxes({ tex, text, isLine }: Formula, artwork: Artwork): Box[] {
  const formula = artwork.formula(tex);
  const size = formula ? Math.min(FORMULA_SIZE, TEXT_WIDTH / formula.width, 200 / formula.height) : 0;
  if (!formula || size < FORMULA_SIZE / 2) return paragraph(text, BODY, TEXT_WIDTH, 4);
  const draw = (context: Context): void => {
    context.translate(isLine ? 0 : (TEXT_WIDTH - size * formula.width) / 2, 0);
    context.scale(size, size);
    formula.draw(context);
  };
  return [{ height: size * formula.height + 3, gap: isLine ? 2 : 7, keepWithNext: !isLine, draw }];
}

function figureBoxes(figure: Figure, artwork: Artwork): Box[] {
  const { width, height, draw } = artwork.picture(figure);
  const type = { ...BODY, size: CELL };
  const caption = paragraph(figure.caption, type, width, 4, {
    text: figure.lead ?? "",
    type: { ...type, face: "bold" },
  });
  return [stack([{ height, draw }, ...caption], 12)];
}

function besideBoxes({ texts, figure }: Beside, artwork: Artwork): Box[] {
  const left = stack(
    texts.flatMap((text) => textBoxes(text, PANEL_WIDTH)),
    0,
  );
  const [right] = figureBoxes(figure, artwork);
  if (left.height > MAX_BESIDE_HEIGHT) return [...texts.flatMap((text) => textBoxes(text, TEXT_WIDTH)), right];
  return [sideBySide(left, right, 8)];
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
    case "pair": {
      const [[left], [right]] = block.figures.map((figure) => figureBoxes(figure, artwork));
      return [sideBySide(left, right, 12)];
    }
    case "contents":
      return contentsBoxes(block);
  }
}
