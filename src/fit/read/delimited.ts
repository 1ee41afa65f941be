import { Readable } from "node:stream";
import Papa from "papaparse";
import { InputError } from "../../math/input-error.js";
import { parseNumber } from "./numbers.js";
import { lines, MAX_RECORD, type RowSink, recordTooLong } from "./table.js";

const SPACES = " ";
/** In order of preference: a comma may be a decimal mark, and a space may be padding. */
const SEPARATORS = ["\t", ";", "|", ",", SPACES];
const SAMPLED_LINES = 100;

const isNumber = (cell: string): boolean => (parseNumber(cell) ?? parseNumber(cell, "comma")) !== undefined;
const isBlank = (row: string[]): boolean => row.every((cell) => cell.trim() === "");
const splitAtSpaces = (line: string): string[] => line.trim().split(/\s+/);

function commonest(values: number[]): number {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

/** The separator that cuts most lines into several cells with a number among them. None means a single column. */
function findSeparator(head: string): string | undefined {
  const sample = head.split("\n").filter((line) => /\d/.test(line));
  const middle = sample.slice(Math.max(0, (sample.length - SAMPLED_LINES) >> 1)).slice(0, SAMPLED_LINES);
  const scores = SEPARATORS.map((delimiter) => {
    const cut = (line: string): string[] =>
      delimiter === SPACES ? splitAtSpaces(line) : (Papa.parse<string[]>(line, { delimiter }).data[0] ?? []);
    const rows = middle.filter((line) => line.includes(delimiter)).map(cut);
    return rows.filter((row) => row.length > 1 && row.some(isNumber)).length;
  });
  const separator = SEPARATORS.find((_, i) => scores[i] > 0.8 * Math.max(...scores) && scores[i] > middle.length / 4);
  if (separator !== ",") return separator;
  // "0,52" alone on each line is one number, unless a header names two columns or the part before the comma counts up.
  const pairs = middle.map((line) => /^\s*[-−]?(\d+),\d+(e[+-]?\d+)?\s*$/i.exec(line)?.[1]);
  const rises = pairs.filter((whole, i) => Number(whole) > Number(pairs[i - 1])).length;
  const single = pairs.filter(Boolean).length > 0.8 * middle.length && rises < 0.8 * (middle.length - 1);
  if (single) return undefined;
  const spaced = middle.every((line) => !/,(?!\d)/.test(line)) && scores[SEPARATORS.indexOf(SPACES)] >= scores[3];
  return spaced && middle.every((line) => splitAtSpaces(line).every(isNumber)) ? SPACES : separator;
}

/** The header is the nearest line of words above the numbers that is about as wide as they are. */
function findHeader(rows: string[][], separator?: string): { at: number; names?: string[]; width: number } {
  const width = commonest(rows.filter((row) => row.some(isNumber)).map((row) => row.length));
  const filled = (row: string[]): number => row.filter((cell) => cell.trim() !== "").length;
  const isData = (row: string[]): boolean => row.some(isNumber) && row.length >= Math.min(width, 2);
  const numeric = (row: string[]): number => row.filter(isNumber).length;
  const words = rows
    .map((row, at) => ({ row, at }))
    .filter(({ row }) => !isBlank(row) && 2 * numeric(row) < filled(row));
  let run = 0;
  // Titles such as "Batch size,64" have numbers too, so the data starts with a run of rows, or with the last of them.
  const sure = rows.findIndex((row) => {
    if (!isBlank(row)) run = isData(row) && isNumber(row[0]) ? run + 1 : 0;
    return run === 3;
  });
  const above = words.filter(({ row, at }) => (sure < 0 || at < sure) && numeric(row) === 0);
  const named = (row: string[]): string[] => {
    const cells = row.map((cell) => cell.trim().replace(/^#\s*/, ""));
    return separator === SPACES ? cells.filter(Boolean) : cells;
  };
  const widest = Math.max(0, ...above.map(({ row }) => filled(named(row))));
  const candidates = above.filter(
    ({ row }) => filled(named(row)) === widest && row.some((cell) => /\p{L}/u.test(cell)),
  );
  const isUnits = (row: string[]): boolean => row.every((cell) => /^\s*([([].*[)\]]|-?)\s*$/.test(cell));
  const header = candidates.filter(({ row }) => !isUnits(row)).at(sure < 0 ? 0 : -1);
  const fits = header && (separator === SPACES ? widest === width : 2 * widest >= width || header.row.length >= width);
  return fits ? { at: header.at, names: named(header.row), width } : { at: -1, width };
}

/** Names made distinct: "loss", "loss (2)". */
function distinct(names: string[]): string[] {
  const seen = new Map<string, number>();
  return names.map((name, i) => {
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return name === "" ? `column ${i + 1}` : seen.get(name) === 1 ? name : `${name} (${seen.get(name)})`;
  });
}

async function parseRows(
  pieces: AsyncIterable<string>,
  separator: string | undefined,
  file: string,
  take: (rows: string[][]) => void,
): Promise<void> {
  if (separator === undefined || separator === SPACES) {
    const split = separator ? splitAtSpaces : (line: string): string[] => [line.replace(/^"(.*)"$/, "$1")];
    for await (const batch of lines(pieces, file)) take(batch.map(split));
    return;
  }
  const stream = Readable.from(pieces, { highWaterMark: 1 });
  let read = 0;
  stream.on("data", (piece: string) => {
    read += piece.length;
  });
  await new Promise<unknown>((resolve, reject) => {
    Papa.parse<string[]>(stream, {
      delimiter: separator,
      newline: "\n",
      chunk({ data, meta, errors }) {
        if (read - meta.cursor > MAX_RECORD) throw recordTooLong(file);
        if (errors.some(({ code }) => code === "MissingQuotes") && /\n.*\n/.test(data.at(-1)?.at(-1) ?? "")) {
          throw new InputError(
            `${file} has a quote that is never closed, at "${data.at(-1)?.at(-1)?.slice(0, 30).split("\n")[0]}".`,
          );
        }
        take(data);
      },
      complete: resolve,
      error: reject,
    });
  }).finally(() => stream.destroy());
}

/** Reads CSV and its relatives: any separator, titles above the header, and headers repeated further down. */
export async function readDelimited(
  head: string,
  pieces: AsyncIterable<string>,
  sink: RowSink,
  file: string,
): Promise<void> {
  const separator = findSeparator(head);
  let header: string[] | undefined;
  let order: number[] | undefined;
  let width: number | undefined;
  let firstName = "";
  await parseRows(pieces, separator, file, (rows) => {
    let from = 0;
    if (width === undefined) {
      if (rows.length === 0) return;
      const found = findHeader(
        rows.slice(
          0,
          SAMPLED_LINES +
            Math.max(
              0,
              rows.findIndex((row) => row.some(isNumber)),
            ),
        ),
        separator,
      );
      [header, from] = [found.names, found.at + 1];
      const body = rows.slice(from);
      width = Math.max(found.width, header?.length ?? 0);
      if (
        header &&
        found.width > header.length &&
        body.some((row) => row.length === found.width && row.at(-1)?.trim())
      ) {
        // R writes row names with no heading of their own.
        const counts = body.slice(0, 3).every((row, i) => Number(row[0]) === i + 1);
        if (found.width === header.length + 1 && counts && body.some((row) => row.join().includes(".")))
          header.unshift("");
        else throw tooManyCells(file, header.length, found.width, separator);
      }
      firstName = header?.find(Boolean) ?? "";
      const changed = body.findIndex((row) => row.some((cell) => cell.trim() === firstName && firstName !== ""));
      sink.skip("title", Math.max(0, found.at));
      const names = header && distinct(header);
      sink.begin(changed > 2 ? body.slice(0, changed) : body, {
        names,
        notation: separator === ";" ? "comma" : "point",
        more: false,
      });
    }
    for (let i = from; i < rows.length; i++) {
      const row = rows[i];
      const lead = row[0].charCodeAt(0);
      const plain = lead >= 48 && lead <= 57;
      if (!plain && isBlank(row)) sink.skip("blank");
      else if (!plain && header && row.some((cell) => cell.trim() === firstName) && !row.some(isNumber)) {
        // A resumed run may log other columns, or the same ones in another order.
        const names = distinct(row.map((cell) => cell.trim()));
        order = distinct(header).map((name) => names.indexOf(name));
        width = Math.max(width, row.length);
        sink.skip("repeated header");
      } else if (row.length > width && !isBlank(row.slice(width))) sink.skip("too many cells");
      else sink.add(order ? order.map((column) => row[column]) : row);
    }
  });
  if (width === undefined) sink.begin([], { more: false });
}

function tooManyCells(file: string, names: number, cells: number, separator?: string): InputError {
  const advice =
    separator === "," ? " If commas are also its decimal mark, save it with semicolons between cells." : "";
  return new InputError(`${file} has ${names} names in its header but ${cells} cells in its rows.${advice}`);
}
