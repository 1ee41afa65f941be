import { stripVTControlCharacters } from "node:util";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { InputError } from "../../math/input-error.js";

const MAX_BYTES = 4 * 2 ** 30;
/** The longest line of text, or entry of a JSON list. */
export const MAX_RECORD = 4 * 2 ** 20;
/** The layout is told from this many bytes at the start. */
const HEAD = 2 ** 17;

export function requireSize(bytes: number, file: string): void {
  if (bytes > MAX_BYTES) throw new InputError(`${file} is larger than the limit of ${MAX_BYTES / 2 ** 30} GB.`);
}

export function recordTooLong(file: string): InputError {
  return new InputError(`${file} has a row longer than the limit of ${MAX_RECORD / 2 ** 20} MB, or an unclosed quote.`);
}

/** Bytes in pieces, the first of them long enough to tell the layout from. */
export async function* bytesOf(source: AsyncIterable<Uint8Array | string>, file: string): AsyncGenerator<Buffer> {
  let [held, bytes] = [[] as Uint8Array[], 0];
  for await (const chunk of source) {
    held.push(typeof chunk === "string" ? Buffer.from(chunk) : chunk);
    bytes += chunk.length;
    requireSize(bytes, file);
    if (bytes >= HEAD) yield Buffer.concat(held.splice(0));
  }
  yield Buffer.concat(held);
}

/** Text in pieces, in which each line and each redrawing of a line ends with "\n". */
export async function* decode(first: Buffer, pieces: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder(getBOMEncoding(first) ?? "utf-8");
  let held = "";
  for await (const piece of pieces) {
    const text = held + decoder.decode(piece, { stream: true });
    held = /\r*$/.exec(text.slice(-2))?.[0] ?? "";
    yield text.includes("\r") ? text.slice(0, text.length - held.length).replace(/\r(\r?\n)?/g, "\n") : text;
  }
}

/** Text without its colours and the drawing of its progress bars. What is printed straight after a bar gets a line of its own. */
export function shown(text: string): string {
  if (text.includes("\u001b")) text = stripVTControlCharacters(text);
  if (text.includes("\b")) text = text.replace(/[\b]+/g, "\n");
  text = text
    .replaceAll("\0", "")
    .replaceAll("\u00a0", " ")
    .replace(/[│┃║┆]/g, "|");
  if (!text.includes("|")) return text;
  return text.replace(/%\|[^|\n]{1,400}\|/g, "%||").replace(/(<[\d:?]+, [^\]\n]{1,400}\]) *(?=[^\s,])/g, "$1\n");
}

/** Yields whole lines, some at a time. */
export async function* lines(pieces: AsyncIterable<string>, file: string): AsyncGenerator<string> {
  let rest = "";
  for await (const piece of pieces) {
    const end = piece.lastIndexOf("\n");
    if (end >= 0) yield shown(rest + piece.slice(0, end));
    rest = end >= 0 ? piece.slice(end + 1) : rest + piece;
    if (rest.length > MAX_RECORD) throw recordTooLong(file);
  }
  if (rest !== "") yield shown(rest);
}
