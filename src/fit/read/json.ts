import { InputError, messageOf } from "../../math/input-error.js";
import { lines, MAX_RECORD, type Row, type RowSink, recordTooLong } from "./table.js";

/** An object with no list of records in it is read whole. */
const MAX_WHOLE = 64 * 2 ** 20;
const MAX_NESTING = 8;

/** JSON as Python writes it, with bare NaN and Infinity. */
function parseLoosely(text: string): unknown {
  const bare = /(?<=[:,[]\s{0,40})(NaN|-?Infinity)(?=\s*[,\]}])/g;
  return JSON.parse(text.includes("NaN") || text.includes("Infinity") ? text.replace(bare, '"$1"') : text);
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** `{ train: { loss } }` has the column "train.loss", and a bare number is a row of one cell. */
function toRow(value: unknown, depth = 0): Row {
  if (!isObject(value)) return [value];
  if (Array.isArray(value) || depth === MAX_NESTING) return value;
  for (const key in value) {
    const inner = value[key];
    if (!isObject(inner) || Array.isArray(inner)) continue;
    for (const [name, cell] of Object.entries(toRow(inner, depth + 1))) value[`${key}.${name}`] = cell;
  }
  return value;
}

/** One record a line. A line that does not parse is left out: the last is often half written. */
export async function* jsonLines(pieces: AsyncIterable<string>, sink: RowSink, file: string): AsyncGenerator<Row[]> {
  for await (const batch of lines(pieces, file)) {
    const rows: Row[] = [];
    for (const line of batch) {
      const text = line.trim().replace(/,\s*\}$|\},$/, "}");
      if (!"{[".includes(text[0])) sink.skip(text === "" ? "blank" : "not JSON");
      else {
        try {
          rows.push(toRow(parseLoosely(text)));
        } catch {
          sink.skip("not JSON");
        }
      }
    }
    yield rows;
  }
}

function parseOrExplain(text: string, file: string): unknown {
  try {
    return parseLoosely(text);
  } catch (error) {
    throw new InputError(`${file} is not valid JSON: ${messageOf(error).replace(/( in JSON)? at position.*/s, "")}.`);
  }
}

/** The entries of the list that opens at `start`, some at a time, so that the whole is never in memory. */
async function* listEntries(pieces: AsyncIterable<string>, start: number, file: string): AsyncGenerator<Row[]> {
  let [text, i, depth, quoted] = ["", start, 0, false];
  let from = start;
  const entries = (end: number): Row[] =>
    (parseOrExplain(`[${text.slice(from, end)}]`, file) as unknown[]).map((entry) => toRow(entry));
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

/** The longest list of records in an object, or else its lists of numbers side by side, as in a Keras history. */
function* tabulate(document: Record<string, unknown>): Generator<Row[]> {
  for (const [name, column] of Object.entries(document)) {
    // pandas writes a column as an object keyed by row number.
    if (isObject(column) && "0" in column && "1" in column) document[name] = Object.values(column);
  }
  const lists = Object.entries(toRow(document)).filter((entry): entry is [string, unknown[]] =>
    Array.isArray(entry[1]),
  );
  const longest = lists.reduce((most, [, list]) => (list.length > most.length ? list : most), [] as unknown[]);
  if (isObject(longest[0])) {
    yield longest.map((entry) => toRow(entry));
    return;
  }
  const names = lists.map(([name]) => name.split(".").at(-1) as string);
  const keys = new Set(names).size === names.length ? names : lists.map(([name]) => name);
  for (let from = 0; from < longest.length; from += 4096) {
    const rowAt = (i: number): Row => Object.fromEntries(lists.map(([, list], j) => [keys[j], list[from + i]]));
    yield longest.slice(from, from + 4096).map((_, i) => rowAt(i));
  }
}

/** One JSON value, which opens at `start`: a list of records, an object that holds one, or an object of columns. */
export async function* jsonDocument(
  head: string,
  start: number,
  pieces: AsyncIterable<string>,
  file: string,
): AsyncGenerator<Row[]> {
  if (head[start] === "[") return yield* listEntries(pieces, start + 1, file);
  const history = /"log_history"\s*:\s*\[/.exec(head);
  if (history) return yield* listEntries(pieces, history.index + history[0].length, file);
  let text = "";
  for await (const piece of pieces) {
    text += piece;
    if (text.length > MAX_WHOLE) {
      throw new InputError(
        `${file} is a JSON object larger than the limit of ${MAX_WHOLE / 2 ** 20} MB. Use JSON Lines.`,
      );
    }
  }
  yield* tabulate(parseOrExplain(text.slice(start, text.lastIndexOf("}") + 1), file) as Record<string, unknown>);
}
