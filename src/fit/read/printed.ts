import { HELD_OUT_WORDS, isLoss, LOSS_WORD, STEP_WORD } from "./names.js";
import { parseNumber, provenNotation } from "./numbers.js";
import { type Shape, shapeOf } from "./shapes.js";
import type { Sheet } from "./sheet.js";

// A printed line is its text with the numbers blanked, and each blank is a series named by the words around it.

/** Times, dates and hexadecimal identifiers are blanked too, but make no series. */
const STAMP = [
  String.raw`(?=\d*[a-f])(?=[a-f]*\d)(?!\d+e\d+\b)[\da-f]{7,}\b`,
  String.raw`(?:\d+ days?, )?\d+:\d\d(?::\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d| [AP]M)?|(?![\d./]))`,
  String.raw`\d{4}[-/.]\d\d[-/.]\d\d(?:T[\d:.,+]+Z?)?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d[-/]\d\d(?:[-/]\d\d)?(?= \d\d:\d\d)`,
].join("|");
/** A number may be glued to a counter, and a decimal to its name, unless it is part of a file's name. */
const START = String.raw`(?:(?<!\w|\d\.)|(?<=\b(?:epoch|ep|e|step|iter|it|batch|rank|gpu)_?)(?=\d)|(?<=[a-z]_|loss)(?=\d+\.\d+(?!\d|\.[a-z])))`;
/** Fortran writes an exponent with D, and Julia a single-precision one with f. "[1,200]" is two numbers. */
const NUMBER = {
  point: String.raw`(?:[1-9]\d{0,2}(?:,\d{3})+(?![\d\]])|\d+)(?:\.\d*)?|\.\d+`,
  comma: String.raw`\d+(?:\.\d{3})*(?:,\d+)?`,
};
const SECTION = new RegExp(String.raw`^\W*(?:\w+ )?(${HELD_OUT_WORDS})(?: \w+)?\W*$`, "i");
/** A list of dictionaries or tuples on one line is read as a line for each. */
const RECORDS = /^\[[{(].*/gm;
const apart = (list: string): string => list.replace(/(?<=[})]), (?=[{(])/g, "\n");
const SENTENCE = /^\s*\w+ing |[.:!]\s*$/;
/** The most shapes of line that are kept. Past a quarter of them, a new shape that names no loss or step is free text. */
const MAX_SHAPES = 20_000;
/** A longer line is a dump of settings or of data. */
const MAX_LINE = 8000;
/** A shape gets a pattern of its own once this many lines have had it. */
const COMMON = 20;

function patternOf(parts: string[]): RegExp {
  const slot = (part?: string): string =>
    part === undefined ? `(?:${STAMP})()` : String.raw`(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)`;
  return new RegExp(`^${parts.map((part, i) => (i % 2 ? slot(part) : part.replace(/[^\w ]/g, "\\$&"))).join("")}$`);
}

/** Reads what a program printed, and tables whose columns are set apart by spaces. */
export async function readPrinted(head: string, blocks: AsyncIterable<string>, sheet: Sheet): Promise<void> {
  sheet.layout = "printed";
  const notation =
    provenNotation(head.match(/(?<=^|[\s:="])(?<!\d:)-?\d[\d.,]{0,30}\d(?=,?\s|[";]|$)/gm) ?? []) ?? "point";
  const token = new RegExp(
    String.raw`(?=[-+−.\da-fni])${START}(?:${STAMP}|([-+−]?(?:(?:${NUMBER[notation]})(?:[edf][-+]?\d+)?|(?:nan|inf(?:inity)?)\b)))`,
    "i",
  );
  const shapes = new Map<string, Shape>();
  let [header, section, rows, started] = ["", "", 0, false];
  let last: Shape | undefined;
  const take = (shape: Shape, numbers: string[], line: string): void => {
    const { slots, pass } = shape;
    const total = pass?.totalAt ? numbers[pass.totalAt] : "";
    if (total !== shape.total) {
      const kind = `${shape.kind} ${total}`;
      shape.total = total;
      shape.series = slots.map((slot, i) =>
        sheet.find(slot.name, i + 1, kind, { ...slot, notation, total: parseNumber(numbers[slot.totalAt ?? -1]) }),
      );
      if (pass && shape.isBar) for (const series of shape.series) series.bar = shape.series[slots.indexOf(pass)];
    }
    sheet.next(line);
    for (let i = 0; i < slots.length; i++) sheet.add(shape.series[i], numbers[slots[i].at]);
    if (shape.isRow) rows++;
    if ((section || !started) && slots.some((slot) => slot.role === "counter" || isLoss(slot)))
      [section, started] = ["", true];
    last = shape;
  };
  /** A line with no numbers may name a phase, or head a table. */
  const takeWords = (line: string): void => {
    if (!/\p{L}/u.test(line) || line === header) return;
    if (started) section = SECTION.exec(line)?.[1] ?? section;
    const heads = LOSS_WORD.test(line) ? rows < 3 || STEP_WORD.test(line) : rows < 3 && !LOSS_WORD.test(header);
    if (!heads || SENTENCE.test(line)) return;
    [header, rows, last] = [line, 0, undefined];
    shapes.clear();
  };
  const learn = (key: string, parts: string[]): Shape | undefined => {
    const relevant = LOSS_WORD.test(key) || STEP_WORD.test(key) || key.includes(sheet.options.column ?? "loss");
    if (started && shapes.size > MAX_SHAPES / 4 && /\p{L}{3}/u.test(key) && !relevant) return undefined;
    if (shapes.size >= MAX_SHAPES) shapes.clear();
    const shape = shapeOf(parts, section, header);
    shapes.set(key, shape);
    return shape;
  };
  const takeAny = (line: string): void => {
    const parts = line.length > MAX_LINE ? [""] : line.split(token);
    let key = section;
    for (let i = 0; i < parts.length; i += 2) key += parts[i] + (parts[i + 1] === undefined ? "\n" : "\0");
    const numbers = ["", ...parts.filter((_, i) => i % 2 === 1)];
    if (parts.length === 1) takeWords(parts[0]);
    const shape = parts.length > 1 && (shapes.get(key) ?? learn(key, parts));
    if (!shape) {
      if (line.trim() !== "") sheet.skip("no value");
      return;
    }
    if (++shape.seen === COMMON && notation === "point" && section === "") shape.pattern = patternOf(parts);
    if (last) last.next = shape;
    take(shape, numbers, line);
  };
  for await (const text of blocks) {
    for (const line of (text.includes("[") ? text.replace(RECORDS, apart) : text).split("\n")) {
      // Most lines have the shape that came after the last one before, and its own pattern is the quickest to match.
      const expected = section === "" ? last?.next : undefined;
      const numbers = expected?.pattern?.exec(line);
      if (expected && numbers) take(expected, numbers, line);
      else takeAny(line);
    }
  }
}
