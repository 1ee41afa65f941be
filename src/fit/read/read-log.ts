import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { InputError } from "../../math/input-error.js";
import { createCollector, type Log } from "./collector.js";
import type { ReadOptions } from "./columns.js";
import { readDelimited } from "./delimited.js";
import { jsonDocument, jsonLines } from "./json.js";
import { isPrinted, printedLines } from "./printed.js";
import { decode, drain, lines, requireSize } from "./table.js";

/** A path, or a stream such as standard input. */
export type LogSource = string | AsyncIterable<Uint8Array | string>;

export function nameOf(source: LogSource): string {
  return typeof source === "string" ? source : "The input";
}

const CAUSES: Record<string, string> = { ENOENT: "there is no such file", EISDIR: "it is a folder" };

/** Reads a log in one pass, telling its layout from its first lines and never from its name. */
export async function readLog(source: LogSource, options: ReadOptions): Promise<Log> {
  const file = nameOf(source);
  try {
    if (typeof source === "string") requireSize((await stat(source)).size, file);
    const rest = decode(typeof source === "string" ? createReadStream(source) : source, file);
    return await readText((await rest.next()).value, rest, options, file).finally(() => rest.return(undefined));
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    throw code && syscall ? new InputError(`Cannot read ${file}: ${CAUSES[code] ?? message}.`) : error;
  }
}

/** Losses side by side on a single line. */
async function* oneRow(pieces: AsyncIterable<string>, file: string): AsyncGenerator<string[][]> {
  for await (const batch of lines(pieces, file)) yield (batch.join().match(/[^,\s]+/g) ?? []).map((cell) => [cell]);
}

async function readText(head: string, rest: AsyncIterable<string>, options: ReadOptions, file: string): Promise<Log> {
  if (head.trim() === "") throw new InputError(`${file} is empty.`);
  const pieces = (async function* () {
    yield head;
    yield* rest;
  })();
  const sink = createCollector(options, file);
  const filled = head.split("\n", 200).filter((line) => line.trim() !== "");
  const records = filled.filter((line) => /^\s*(\{\s*".*\}|\[[^[a-z]*\])\s*$/.test(line)).length;
  const start = /^(\s*(```|\/\/|#).*\n){0,50}\s*/.exec(head)?.[0].length ?? 0;
  // "[1, 2000] loss: 2.2" only starts as a list does.
  const prefixed = /^\[[\d ,.]*\].*[a-df-z]/i.test(head.slice(start, start + 200));
  if (records >= 2 && records >= filled.length / 2) await drain(jsonLines(pieces, sink, file), sink);
  else if (!prefixed && /^(\{\s*["}]|\[\s*([[{\]]|[-\d.e+NaInfity]+\s*[,\]]))/.test(head.slice(start))) {
    await drain(jsonDocument(head, start, pieces, file), sink);
  } else if (filled.length === 1 && /^\s*(-?\d[\d.e+-]*[,\s]+){7}/i.test(head) && head.includes(".")) {
    await drain(oneRow(pieces, file), sink);
  } else if (isPrinted(head)) await drain(printedLines(pieces, sink, file), sink);
  else await readDelimited(head, pieces, sink, file);
  return sink.finish();
}
