import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { InputError } from "../../math/input-error.js";
import { findSeparator, readDelimited } from "./delimited.js";
import { readJson, readJsonLines } from "./json.js";
import { readPrinted } from "./printed.js";
import { holdsLists, readLists } from "./printed-lists.js";
import { type ReadOptions, Sheet } from "./sheet.js";
import { type Log, takeLog } from "./take-log.js";
import { bytesOf, decode, lines, requireSize, shown } from "./text.js";

/** A path, or a stream such as standard input. */
export type LogSource = string | AsyncIterable<Uint8Array | string>;

export function nameOf(source: LogSource): string {
  return typeof source === "string" ? source : "The input";
}

async function* rejoin<T>(first: T, rest: AsyncIterable<T>): AsyncGenerator<T> {
  yield first;
  yield* rest;
}

/** Reads a log in one pass, telling its layout from its first lines and never from its name. */
export async function readLog(source: LogSource, options: ReadOptions): Promise<Log> {
  const sheet = new Sheet(nameOf(source), options);
  try {
    const found = typeof source === "string" ? await stat(source) : undefined;
    requireSize(found?.size ?? 0, sheet.file);
    if (found?.isDirectory()) await (await import("./tensorboard.js")).readEventFolder(sheet.file, sheet);
    else {
      const rest = bytesOf(typeof source === "string" ? createReadStream(source) : source, sheet.file);
      const first: Buffer = (await rest.next()).value;
      const [bytes, isEvents] = [rejoin(first, rest), first.subarray(0, 64).includes("brain.Event:")];
      const reading = isEvents
        ? (await import("./tensorboard.js")).readEvents(bytes, sheet)
        : readText(decode(first, bytes), sheet);
      await reading.finally(() => rest.return(undefined));
    }
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (!code || !syscall) throw error;
    throw new InputError(`Cannot read ${sheet.file}: ${code === "ENOENT" ? "there is no such file" : message}.`);
  }
  return takeLog(sheet);
}

async function readText(rest: AsyncGenerator<string>, sheet: Sheet): Promise<void> {
  const { file } = sheet;
  const head: string = (await rest.next()).value;
  if (head.trim() === "") throw new InputError(`${file} is empty.`);
  if (head.slice(0, 1000).split("\0").length > 2)
    throw new InputError(`${file} is not text: it is binary or compressed. Export it as CSV or JSON.`);
  const pieces = rejoin(head, rest);
  const filled = head.split("\n", 200).filter((line) => line.trim() !== "");
  const records = filled.filter((line) => /^\s*\{\s*".*\}\s*$/.test(line)).length;
  if (records >= 2 && records >= filled.length / 2) {
    // A logger may wrap each printed line in a record, and then no key is a loss.
    const wrapped = /(loss|cost|err)\w*[ :=]+-?\d+\./i.test(head) && !/(loss|cost)[^"]{0,40}"\s*:/i.test(head);
    return wrapped ? readPrinted(head, lines(pieces, file), sheet) : readJsonLines(lines(pieces, file), sheet);
  }
  const start = /^(\s*(```|\/\/|#).*\n){0,50}\s*/.exec(head)?.[0].length ?? 0;
  const body = head.slice(start);
  // "[1, 2000] loss: 2.2" only starts as JSON does, and so do settings that are printed above a log.
  const followed = /^(\[[^[\]]*\]|\{.*\}(?=\n)|\{\n[\s\S]*?\n\})\s*[^\s`/#,\]}]/.test(body) && filled.length > 8;
  if (!followed && /^(\{\s*["}]|\[\s*([[\]]|\{\s*"|[-\d.e+NaInfity]+\s*[,\]]))/.test(body))
    return readJson(head, start, pieces, sheet);
  if (holdsLists(head)) return readLists(pieces, sheet);
  const [text, blocks] = [shown(head), lines(pieces, file)];
  const separator = findSeparator(text);
  return separator ? readDelimited(blocks, separator, sheet) : readPrinted(text, blocks, sheet);
}
