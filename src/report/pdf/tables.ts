import { sum } from "../../math/statistics.js";
import { ALARM, INK, RULE } from "../colors.js";
import { isAlarming, type Table } from "../document.js";
import { type Context, piecesOf, textWidth, wrap } from "../style.js";
import { BODY, type Box, CELL, LEADING, link, paragraph, TEXT_WIDTH, type Type, write } from "./boxes.js";

const PADDING = 2.2;
const SPACING = 7;
/** A row is never split, so it must fit on a page. */
const MAX_CELL_LINES = 60;

/** However long its words are, a column cannot demand more than this share of the page. */
const WIDEST_WORD = 0.25;

/** The columns' widths in points, and the size of type, at which no word has to be broken between its letters. */
export function fitColumns(table: Table): { widths: number[]; size: number } {
  const { columns, rows } = table;
  const widestIn = (cell: string, isBold: boolean): number =>
    cell
      .split(" ")
      .flatMap(piecesOf)
      .reduce((most, word) => Math.max(most, textWidth(word, CELL, isBold ? "bold" : "regular")), 0);
  const least = columns.map(({ title }, j) => {
    const widest = rows.reduce(
      (most, row) => Math.max(most, widestIn(row.cells[j], isAlarming(table, row, j))),
      widestIn(title, true),
    );
    return Math.min(widest, WIDEST_WORD * TEXT_WIDTH) + SPACING;
  });
  const scale = Math.min(1, (TEXT_WIDTH - SPACING * least.length) / (sum(least) - SPACING * least.length));
  const spare = columns.map(({ width }, j) => Math.max(0, width * TEXT_WIDTH - least[j]));
  const share = Math.max(0, TEXT_WIDTH - sum(least)) / (sum(spare) || 1);
  return {
    widths: least.map((width, j) => SPACING + scale * (width - SPACING) + share * spare[j]),
    size: scale * CELL,
  };
}

function rule(context: Context, y: number, color: string, thickness: number): void {
  context.fillStyle = color;
  context.fillRect(0, y - thickness / 2, TEXT_WIDTH, thickness);
}

export function tableBoxes(table: Table): Box[] {
  const { caption, columns, rows } = table;
  const { widths, size } = fitColumns(table);
  const row = (
    cells: string[],
    typeOf: (column: number) => Type,
    finish: (context: Context, height: number) => void,
  ): Box => {
    const lines = cells.map((cell, j) =>
      wrap(cell, widths[j] - SPACING + 0.01, size, typeOf(j).face).slice(0, MAX_CELL_LINES),
    );
    const height = Math.max(...lines.map(({ length }) => length)) * size * LEADING + 2 * PADDING;
    const draw = (context: Context): void => {
      let left = 0;
      for (const [j, { right }] of columns.entries()) {
        const edge = left + widths[j] - (j === columns.length - 1 ? 0 : SPACING);
        for (const [i, line] of lines[j].entries()) {
          write(
            context,
            line,
            right ? edge - textWidth(line, size, typeOf(j).face) : left,
            PADDING + i * size * LEADING,
            typeOf(j),
          );
        }
        left += widths[j];
      }
      finish(context, height);
    };
    return { height, draw };
  };
  const plain: Type = { ...BODY, size };
  const header = row(
    columns.map(({ title }) => title),
    () => ({ ...plain, face: "bold" }),
    (context, height) => {
      rule(context, 0, INK, 0.8);
      rule(context, height, INK, 0.4);
    },
  );
  const body = rows.map((each, i): Box => {
    const { cells, link: target } = each;
    const last = i === rows.length - 1;
    const typeOf = (j: number): Type => (isAlarming(table, each, j) ? { ...plain, face: "bold", color: ALARM } : plain);
    const box = row(cells, typeOf, (context, height) => {
      rule(context, height, last ? INK : RULE, last ? 0.8 : 0.3);
      if (target) link(context, target, TEXT_WIDTH, height);
    });
    return { ...box, header, keepWithNext: !last && (rows.length <= 10 || i === 0 || i === rows.length - 2) };
  });
  const title = paragraph(caption, { ...BODY, size: CELL }, TEXT_WIDTH, 10);
  return [...[...title, { ...header, gap: 4 }].map((box) => ({ ...box, keepWithNext: true })), ...body];
}
