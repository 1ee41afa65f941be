import Papa from "papaparse";
import { InputError } from "../../math/input-error.js";
import { isLoss, meaningOf } from "./names.js";
import { parseNumber, provenNotation } from "./numbers.js";
import type { Series, Sheet } from "./sheet.js";
import { MAX_RECORD, recordTooLong } from "./text.js";

/** The separators are in order of preference: a comma may be a decimal mark, and a space may be padding. */
const SEPARATORS = ["\t", ";", "|", ",", " "];
const SAMPLED_LINES = 100;

const isNumber = (cell: string): boolean => (parseNumber(cell) ?? parseNumber(cell, "comma")) !== undefined;
const filled = (row: string[]): number => row.filter((cell) => cell.trim() !== "").length;
const isKnown = (cell: string): boolean => isLoss(meaningOf(cell)) || meaningOf(cell).role === "counter";
const isHeader = (row: string[]): boolean =>
  row.length > 1 &&
  2 * filled(row) >= row.length &&
  !row.some(isNumber) &&
  row.some((cell) => /^[^([]*\p{L}/u.test(cell));

/** The cells of whole lines, unless they end within a quote. Without quotes, this loop saves up to half of a whole fit's time. */
function cut(text: string, delimiter: string): string[][] | undefined {
  if (delimiter === " ") return text.split("\n").map((line) => line.trim().replace(/^#\s*/, "").split(/\s+/));
  if (text.includes('"')) {
    const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: "\n" });
    return errors.some(({ code }) => code === "MissingQuotes") ? undefined : data;
  }
  const rows: string[][] = [];
  for (let from = 0, next = text.indexOf(delimiter); from <= text.length; ) {
    const [row, end] = [[] as string[], (text.indexOf("\n", from) + 1 || text.length + 1) - 1];
    for (; next >= 0 && next < end; from = next + 1, next = text.indexOf(delimiter, from))
      row.push(text.slice(from, next));
    row.push(text.slice(from, end));
    rows.push(row);
    from = end + 1;
  }
  return rows;
}

/** The separator of a table: it cuts most lines into cells, which hold bare numbers or else have a header to name them. */
export function findSeparator(head: string): string | undefined {
  const lines = head.split("\n");
  const numeric = lines.filter((line) => /\d/.test(line));
  const middle = numeric.slice(Math.max(0, (numeric.length - SAMPLED_LINES) >> 1)).slice(0, SAMPLED_LINES);
  return SEPARATORS.find((delimiter) => {
    const cells = (some: string[]): string[][] => some.flatMap((line) => cut(line, delimiter) ?? []);
    const rows = cells(middle).filter((row) => row.length > 1 && row.some(isNumber));
    if (rows.length <= middle.length / 3) return false;
    const headers = cells(lines.slice(0, 3 * SAMPLED_LINES)).filter(isHeader);
    const printed =
      middle.filter((line) => /(loss|cost|err|epoch|step|iter)[a-z_]*\W+\d/i.test(line)).length > middle.length / 20;
    if (delimiter === " ") {
      // Bare numbers between spaces are read as printed lines, so only a column of words makes a table of them.
      const heads = (row: string[]): boolean =>
        row.length === rows[0].length &&
        row.some(isKnown) &&
        row.every((name, j) => !isKnown(name) || isNumber(rows[0][j]));
      return !printed && rows[0].some((cell) => /^\p{L}{3}/u.test(cell) && !isNumber(cell)) && headers.some(heads);
    }
    if (headers.some((row) => !printed || (row.length === rows[0].length && filled(row) > 1 && row.some(isKnown))))
      return true;
    // "0,52" is one number, unless the part before the comma counts up.
    const counts = rows.filter((row, i) => Number(row[0]) > Number(rows[i - 1]?.[0])).length >= 0.8 * (rows.length - 1);
    if (delimiter === "," && !counts && middle.every((line) => line.trim().split(/\s+/).every(isNumber))) return false;
    return (
      rows.filter((row) => row.every((cell) => isNumber(cell) || !/\p{L}{3}|[[(]|\d\s+\d/u.test(cell))).length >
      0.8 * rows.length
    );
  });
}

/** Reads CSV and its relatives. A line of words heads the rows below it, so titles and repeated headers need no more. */
export async function readDelimited(blocks: AsyncIterable<string>, delimiter: string, sheet: Sheet): Promise<void> {
  const { file } = sheet;
  sheet.layout = "table";
  let names: string[] = [];
  let columns: Series[] = [];
  let [rows, widest] = [0, 0];
  const open = (sample: string[][], width: number): Series[] => {
    const cells = Array.from({ length: Math.min(width, 10_001) }, (_, j) => sample.map((row) => row[j]));
    const proven = cells.map(provenNotation);
    const usual = proven.find(Boolean) ?? (delimiter === ";" ? "comma" : "point");
    const unclear = usual === "comma" ? /^-?\d+\.\d{3}$/ : /^-?\d+,\d{3}$/;
    return cells.map((column, j) => {
      const copy = names.slice(0, j).filter((name) => name === names[j]).length;
      const cell = proven.some(Boolean) ? undefined : column.find((each) => unclear.test(each));
      const readings = `${cell?.replace(/[.,]/, "")} or ${cell?.replace(",", ".")}`;
      const doubt = cell && `has the loss "${cell}", which could be ${readings}. Save it with more decimal places.`;
      const name = names[j] ? names[j] + (copy ? ` (${copy + 1})` : "") : `column ${j + 1}`;
      return sheet.find(name, j + 1, "", { notation: proven[j] ?? usual, doubt });
    });
  };
  /** Takes a row, or says why it is left out. */
  const take = (row: string[], i: number, batch: string[][]): string | undefined => {
    const lead = row[0].charCodeAt(0);
    const plain = lead >= 48 && lead <= 57;
    if (!plain && !row.some(isNumber)) {
      const cells = row.map((cell) => cell.trim().replace(/^#\s*/, ""));
      const known = cells.some(isKnown);
      const repeated = rows > 0 && cells.some((cell) => cell && names.includes(cell));
      const better = known === names.some(isKnown) ? rows < 3 && filled(row) >= filled(names) : known;
      if (isHeader(row) && (repeated || better)) {
        sheet.skip(repeated ? "repeated header" : "title", Number(names.length > 0));
        [names, columns] = [cells, []];
        return;
      }
      if (filled(row) === 0 || row.length < 2 || columns.length === 0) return filled(row) === 0 ? "blank" : "title";
    }
    if (row.length > names.length && names.length > 0 && filled(row.slice(names.length)) > 0) {
      widest = row.length;
      // R writes row names with no heading of their own.
      const dotted = rows === 0 && `${batch.slice(i, i + 3)}`.includes(".");
      if (!dotted || widest > names.length + 1 || row[0] !== "1") return "too many cells";
      names.unshift("");
    }
    if (columns.length < row.length && (columns.length === 0 || names.length === 0))
      columns = open(batch.slice(i, i + 2000), names.length || row.length);
    if (plain || isNumber(row[0]) || names.length > 0) rows++;
    sheet.next(row);
    for (let j = 0; j < columns.length; j++) sheet.add(columns[j], row[j]);
  };
  let held = "";
  const takeAll = (batch: string[][]): void => {
    for (let i = 0; i < batch.length; i++) {
      const reason = take(batch[i], i, batch);
      if (reason) sheet.skip(reason);
    }
  };
  for await (const text of blocks) {
    const batch = cut(held + text, delimiter);
    held = batch ? "" : `${held + text}\n`;
    if (held.length > MAX_RECORD) throw recordTooLong(file);
    takeAll(batch ?? []);
  }
  const { data } = Papa.parse<string[]>(held, { delimiter, newline: "\n" });
  const cell = data.at(-1)?.at(-1) ?? "";
  if (/\n.*\n/.test(cell.trim()))
    throw new InputError(`${file} has a quote that is never closed, at "${cell.slice(0, 30).split("\n")[0]}".`);
  takeAll(data);
  if (sheet.leftOut["too many cells"] > rows) {
    const advice =
      delimiter === "," ? " If commas are also its decimal mark, save it with semicolons between cells." : "";
    throw new InputError(`${file} has ${names.length} names in its header but ${widest} cells in its rows.${advice}`);
  }
}
