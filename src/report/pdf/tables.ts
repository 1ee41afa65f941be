import { ALARM, INK, RULE } from "../colors.js";
import type { Table } from "../document.js";
import { type Context, type Face, textWidth, wrap } from "../style.js";
import { BODY, type Box, CELL, LEADING, link, paragraph, TEXT_WIDTH, type Type, write } from "./boxes.js";

const PADDING = 2.2;
const SPACING = 7;
/** A row is never split, so it must fit on a page. */
const MAX_CELL_LINES = 60;

function linesOf(cell: string, width: number, face?: Face): string[] {
  return wrap(cell, width * TEXT_WIDTH - SPACING, CELL, face).slice(0, MAX_CELL_LINES);
}

const heightOf = (cells: string[][]): number =>
  Math.max(...cells.map(({ length }) => length)) * CELL * LEADING + 2 * PADDING;

function rule(context: Context, y: number, color: string, thickness: number): void {
  context.fillStyle = color;
  context.fillRect(0, y - thickness / 2, TEXT_WIDTH, thickness);
}

export function tableBoxes({ caption, columns, rows }: Table): Box[] {
  const row = (
    cells: string[],
    typeOf: (column: number) => Type,
    finish: (context: Context, height: number) => void,
  ): Box => {
    const lines = cells.map((cell, j) => linesOf(cell, columns[j].width, typeOf(j).face));
    const height = heightOf(lines);
    const draw = (context: Context): void => {
      let left = 0;
      for (const [j, { width, right }] of columns.entries()) {
        const edge = left + width * TEXT_WIDTH - (j === columns.length - 1 ? 0 : SPACING);
        for (const [i, line] of lines[j].entries()) {
          write(
            context,
            line,
            right ? edge - textWidth(line, CELL, typeOf(j).face) : left,
            PADDING + i * CELL * LEADING,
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
