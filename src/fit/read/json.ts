import { InputError, messageOf } from "../../math/input-error.js";
import type { Series, Sheet } from "./sheet.js";
import { MAX_RECORD, recordTooLong } from "./text.js";

/** An object with no list of records in it is read whole. */
const MAX_WHOLE = 64 * 2 ** 20;
const MAX_NESTING = 8;

/** Python writes NaN and Infinity bare, which JSON does not allow. */
function quoteSpecials(text: string): string {
  const bare = /(?<=[:,[]\s{0,40})(NaN|-?Infinity)(?=\s*[,\]}])/g;
  return text.includes("NaN") || text.includes("Infinity") ? text.replace(bare, '"$1"') : text;
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** Adds a record's values: `{ train: { loss } }` has the column "train.loss", and a list has "column 1" and on. */
function recorder(sheet: Sheet): (record: unknown) => void {
  const columns = new Map<string, Series>();
  const put = (name: string, cell: unknown, depth: number): void => {
    if (!isObject(cell)) {
      const series = columns.get(name) ?? sheet.find(name, columns.size + 1);
      if (series.count === 0) columns.set(name, series);
      sheet.add(series, cell);
    } else if (Array.isArray(cell)) {
      if (depth === 0) for (const [i, inner] of cell.entries()) put(`column ${i + 1}`, inner, 1);
    } else if (depth < MAX_NESTING) for (const key in cell) put(depth ? `${name}.${key}` : key, cell[key], depth + 1);
  };
  return (record) => {
    sheet.next(record);
    put("column 1", record, 0);
  };
}

/** One record a line. A line that does not parse is left out: the last is often half written. */
export async function readJsonLines(blocks: AsyncIterable<string>, sheet: Sheet): Promise<void> {
  const record = recorder(sheet);
  for await (const text of blocks) {
    for (const line of quoteSpecials(text).split("\n")) {
      let parsed: unknown;
      try {
        parsed = JSON.parse(
          line.endsWith("}") && line[line.length - 2] > "," ? line : line.replace(/,\s*\}\s*$|\},\s*$/, "}"),
        );
      } catch {}
      if (isObject(parsed)) record(parsed);
      else sheet.skip(line.trim() === "" ? "blank" : "not JSON");
    }
  }
}

function parseOrExplain(text: string, file: string): unknown {
  try {
    return JSON.parse(quoteSpecials(text));
  } catch (error) {
    throw new InputError(`${file} is not valid JSON: ${messageOf(error).replace(/( in JSON)? at position.*/s, "")}.`);
  }
}

/** The entries of the list that opens at `start`, some at a time, so that the whole is never in memory. */
async function* listEntries(pieces: AsyncIterable<string>, start: number, file: string): AsyncGenerator<unknown[]> {
  let [text, i, depth, quoted] = ["", start, 0, false];
  let from = start;
  const entries = (end: number): unknown[] => parseOrExplain(`[${text.slice(from, end)}]`, file) as unknown[];
  for await (const piece of pieces) {
    text += piece;
    let comma = -1;
    for (; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (quoted) {
        if (code === 0x5c) i++;
        else if (code === 0x22) quoted = false;
      } else if (code === 0x22) quoted = true;
      else if (code === 0x2c && depth === 0) comma = i;
      else if ((code | 0x20) === 0x7b) depth++;
      else if ((code | 0x20) === 0x7d && depth-- === 0) {
        yield entries(i);
        if (/^\s*[[{]/.test(text.slice(i + 1))) throw new InputError(`${file} holds several JSON lists. Give one.`);
        return;
      }
    }
    if (comma >= 0) {
      yield entries(comma);
      [text, i, from] = [text.slice(comma + 1), i - comma - 1, 0];
    }
    if (text.length > MAX_RECORD) throw recordTooLong(file);
  }
  throw new InputError(`${file} is not valid JSON: it ends in the middle of a list.`);
}

export type List = [path: string[], list: unknown[]];

/** The lists in an object, by their paths. pandas writes a column as an object keyed by row number. */
function listsIn(value: unknown, path: string[] = []): List[] {
  if (!isObject(value) || path.length > MAX_NESTING) return [];
  if ("0" in value && "1" in value) return [[path, Object.values(value)]];
  return Object.entries(value).flatMap(([key, inner]) => listsIn(inner, [...path, key]));
}

/** One JSON value, which opens at `start`: a list of records, an object that holds some, or an object of columns. */
export async function readJson(
  head: string,
  start: number,
  pieces: AsyncIterable<string>,
  sheet: Sheet,
): Promise<void> {
  const [record, file] = [recorder(sheet), sheet.file];
  const opening = head[start] === "[" ? /\[/y : /"log_history"\s*:\s*\[/g;
  opening.lastIndex = start;
  if (opening.test(head)) {
    for await (const entries of listEntries(pieces, opening.lastIndex, file)) entries.forEach(record);
    return;
  }
  const text = await wholeText(pieces, file);
  recordLists(listsIn(parseOrExplain(text.slice(start, text.lastIndexOf("}") + 1), file)), sheet);
}

export async function wholeText(pieces: AsyncIterable<string>, file: string): Promise<string> {
  let text = "";
  for await (const piece of pieces) {
    text += piece;
    if (text.length > MAX_WHOLE)
      throw new InputError(`${file} is one object larger than the limit of ${MAX_WHOLE / 2 ** 20} MB. Use JSON Lines.`);
  }
  return text;
}

/** The longest list if it is of records, and otherwise all of them as columns. */
export function recordLists(lists: List[], sheet: Sheet): void {
  const record = recorder(sheet);
  const longest = lists.reduce((most, [, list]) => (list.length > most.length ? list : most), [] as unknown[]);
  const short = new Set(lists.map(([path]) => path.at(-1))).size === lists.length;
  const names = lists.map(([path]) => path.slice(short ? -1 : 0).join("."));
  for (const [i, entry] of longest.entries())
    record(isObject(longest[0]) ? entry : Object.fromEntries(lists.map(([, list], j) => [names[j], list[i]])));
}
