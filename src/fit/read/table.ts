import { InputError } from "../../math/input-error.js";
import type { Notation } from "./numbers.js";

/** A row's cells by column: an array for delimited text, and an object for JSON. */
export type Row = Readonly<Record<string | number, unknown>> | readonly unknown[];

/** Where a reader puts what it finds. */
export interface RowSink {
  /** Called once, before any row. Rows that are arrays have `names`, unless the file gives none. */
  begin(head: Row[], layout: { names?: string[]; notation?: Notation; more: boolean }): void;
  add(row: Row): void;
  skip(reason: string, rows?: number): void;
}

const MAX_BYTES = 4 * 2 ** 30;
/** The longest line of text, or entry of a JSON list. */
export const MAX_RECORD = 4 * 2 ** 20;
/** The layout and columns are chosen from this many characters at the start. */
const HEAD = 2 ** 17;
export const HEAD_ROWS = 2000;

export function requireSize(bytes: number, file: string): void {
  if (bytes > MAX_BYTES) throw new InputError(`${file} is larger than the limit of ${MAX_BYTES / 2 ** 30} GB.`);
}

export function recordTooLong(file: string): InputError {
  return new InputError(`${file} has a row longer than the limit of ${MAX_RECORD / 2 ** 20} MB, or an unclosed quote.`);
}

/** Text in pieces, the first of them long enough to choose a layout from, with every line ending as "\n". */
export async function* decode(source: AsyncIterable<Uint8Array | string>, file: string): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let held = "";
  let bytes = 0;
  let wanted = HEAD;
  for await (const chunk of source) {
    bytes += chunk.length;
    requireSize(bytes, file);
    const text = typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true });
    if (text.includes("\0") && bytes <= HEAD) {
      throw new InputError(`${file} is not UTF-8 text: it is binary, compressed or UTF-16. Export it as CSV or JSON.`);
    }
    held += text;
    if (held.length < wanted || (held.endsWith("\r") && held.length < MAX_RECORD)) continue;
    yield held.replace(/\r(\r?\n)?/g, "\n");
    [held, wanted] = ["", 1];
  }
  yield held.replace(/\r(\r?\n)?/g, "\n");
}

/** Whole lines, some at a time. */
export async function* lines(pieces: AsyncIterable<string>, file: string): AsyncGenerator<string[]> {
  let rest = "";
  for await (const piece of pieces) {
    const end = piece.lastIndexOf("\n");
    if (end >= 0) yield (rest + piece.slice(0, end)).split("\n");
    rest = end >= 0 ? piece.slice(end + 1) : rest + piece;
    if (rest.length > MAX_RECORD) throw recordTooLong(file);
  }
  if (rest !== "") yield [rest];
}

/** Hands batches of records to the sink, the first of them serving as its head. */
export async function drain(batches: AsyncIterable<Row[]>, sink: RowSink): Promise<void> {
  let head: Row[] | undefined = [];
  const begin = (rows: Row[], more: boolean): void => {
    sink.begin(rows, { more });
    for (const row of rows) sink.add(row);
  };
  for await (const rows of batches) {
    if (head && head.length >= HEAD_ROWS) {
      begin(head, true);
      head = undefined;
    }
    if (head) head = head.concat(rows);
    else for (const row of rows) sink.add(row);
  }
  if (head) begin(head, false);
}
