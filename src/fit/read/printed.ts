import { BATCH, HELD_OUT_WORDS, isLoss, meaningOf, SUMMARY, words } from "./names.js";
import { parseNumber, provenNotation } from "./numbers.js";
import type { Series, Sheet } from "./sheet.js";
import { nameSlots, type Slot } from "./slots.js";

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
const ANOTHER_LOSS = new RegExp(String.raw`\b(${HELD_OUT_WORDS})\b|${SUMMARY.source}|total`);
const BAR = /%\s?\||[━█]|\[[=>.]{10,}\]|^\W*#\/# .*\/step|#it \[/;
const DATE_WORDS = /\b(mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|eta|\w*\d\w*)\b/g;
/** Once a log has shown thousands of shapes, a new one is free text unless it has one of these words. */
const RELEVANT = /loss|cost|obj|err|epoch|step|iter/i;
const MAX_SHAPES = 20_000;
/** A line with a remark is compared with this many of the latest shapes that have a loss. */
const RECENT = 20;
/** A longer line is a dump of settings or of data. */
const MAX_LINE = 8000;
/** A shape gets a pattern of its own once this many lines have had it. */
const COMMON = 20;

/** The names in a line of words, if they head rows of this many fields. */
function splitHeader(header: string, fields: number, line: string): string[] | undefined {
  // pandas prints its index to the left of the first name.
  const indexed = header.search(/\S/) > line.search(/(?<=\S)\s/);
  const splits = [/\s*\|\s*/, /\s{2,}|\t/, /\s+/, /,\s*/].map((gap) => {
    const names = header.replace(/^[\s#|]+|[\s|]+$/g, "").split(gap);
    return indexed && names.length === fields - 1 ? ["", ...names] : names;
  });
  const aligned =
    splits[1].length > 2 && isLoss(meaningOf(header.replace(/\w*(time|mem)/gi, ""))) ? splits[1] : undefined;
  const names = splits.find(({ length }) => length === fields) ?? aligned;
  // A title such as "My run" names nothing that is measured.
  return names
    ?.slice(Number(fields > 1 && !isLoss(meaningOf(names[0]))))
    .some((name) => meaningOf(name).role === "measure")
    ? names
    : undefined;
}

interface Shape {
  /** Which of the line's numbers, from 1, each series takes. */
  numbers: number[];
  /** The number that is the length of a pass, which tells the training's lines from the validation's. */
  totalAt: number;
  total?: string;
  series: Series[];
  find(total: string, numbers: string[]): Series[];
  seen: number;
  pattern?: RegExp;
  next?: Shape;
  slots: Slot[];
  words: string[];
  /** The numbers of the latest line that had it. */
  latest: string[];
  isRow: boolean;
  endsSection: boolean;
}

function describe(parts: string[], section: string, header: string, sheet: Sheet, details: Partial<Series>): Shape {
  const blanked = parts.map((part, i) => (i % 2 ? "#" : part)).join("");
  const isRow = /^[\s|"]*#/.test(blanked) && !/\p{L}{3}/u.test(blanked.replace(/%\s?\|.*| #% .*/, ""));
  const names =
    isRow && header ? splitHeader(header, blanked.match(/[^\s|]+/g)?.length ?? 0, parts.join("")) : undefined;
  const roleOf = (slot: Slot): Pick<Series, "role" | "order"> => ({ ...meaningOf(slot.name), ...slot });
  let slots = nameSlots(parts, "", names);
  const counters = slots.filter((slot) => roleOf(slot).role === "counter");
  if (section && counters.length === 0) slots = nameSlots(parts, section, names);
  const pass = counters.findLast((slot) => slot.name === "it" || (slot.total && roleOf(slot).order === BATCH));
  const first = parts.findIndex((part, i) => i % 2 === 1 && part !== undefined);
  const opening = parts
    .slice(0, first)
    .join(" ")
    .replace(slots[0]?.alias ?? "", "");
  const kind = isRow
    ? "row"
    : `${words(opening).replace(DATE_WORDS, "").replace(/ /g, "")} ${counters.map(({ name }) => (name.startsWith("column ") ? "" : words(name)))}`;
  const find = (total: string, numbers: string[]): Series[] => {
    const found = slots.map((slot, i) =>
      sheet.find(slot.name, i + 1, `${kind} ${total}`, {
        ...details,
        ...slot,
        total: slot.total && parseNumber(numbers[(slot.total + 1) / 2]),
      }),
    );
    if (pass && BAR.test(blanked)) for (const series of found) series.bar = found[slots.indexOf(pass)];
    return found;
  };
  const endsSection = counters.length > 0 || slots.some(({ name }) => isLoss(meaningOf(name)));
  const numbers = slots.map(({ at }) => (at + 1) / 2);
  return {
    numbers,
    totalAt: ((pass?.total ?? -1) + 1) / 2,
    series: [],
    find,
    seen: 0,
    isRow,
    endsSection,
    slots,
    words: blanked.match(/\p{L}+/gu) ?? [],
    latest: [],
  };
}

/** Whether a line is the next of an earlier shape's, but for a remark such as "(new best)" that only one of them has. */
function continues(earlier: Shape, shape: Shape, numbers: string[]): boolean {
  const [fewer, more] = [earlier.words, shape.words].sort((a, b) => a.length - b.length);
  const remark = more.filter((word) => !fewer.includes(word)).join(" ");
  const rises = ({ name }: Slot, i: number): boolean =>
    (i === 0 || meaningOf(name).role === "counter") &&
    /^\d+$/.test(numbers[shape.numbers[i]]) &&
    Number(numbers[shape.numbers[i]]) > Number(earlier.latest[shape.numbers[i]]);
  return (
    remark !== "" &&
    !ANOTHER_LOSS.test(words(remark)) &&
    `${earlier.numbers}` === `${shape.numbers}` &&
    shape.slots.every((slot, i) => meaningOf(slot.name).role === meaningOf(earlier.slots[i].name).role) &&
    fewer.every((word) => more.includes(word)) &&
    shape.slots.some(rises)
  );
}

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
  let withLoss: Shape[] = [];
  let last: Shape | undefined;
  const take = (shape: Shape, numbers: string[], line: string): void => {
    const total = shape.totalAt > 0 ? numbers[shape.totalAt] : "";
    if (total !== shape.total) [shape.total, shape.series] = [total, shape.find(total, numbers)];
    sheet.next(line);
    for (let i = 0; i < shape.series.length; i++) sheet.add(shape.series[i], numbers[shape.numbers[i]]);
    if (shape.isRow) rows++;
    if (shape.endsSection) section = "";
    started ||= shape.endsSection;
    [last, shape.latest] = [shape, numbers];
  };
  for await (const text of blocks) {
    for (const line of text.split("\n")) {
      // Most lines have the shape that came after the last one before, and its own pattern is the quickest to match.
      const expected = section === "" ? last?.next : undefined;
      const numbers = expected?.pattern?.exec(line);
      if (expected && numbers) {
        take(expected, numbers, line);
        continue;
      }
      const parts = line.length > MAX_LINE ? [""] : line.split(token);
      if (parts.length === 1) {
        if (line.trim() === "") continue;
        sheet.skip("no value");
        if (!/\p{L}/u.test(parts[0]) || line === header) continue;
        if (started) section = SECTION.exec(line)?.[1] ?? section;
        const [known, sentence] = [/loss|cost|obj|err/i, /^\s*\w+ing |[.:!]\s*$/];
        if (
          !sentence.test(line) &&
          (rows < 3 ? known.test(line) || !known.test(header) : known.test(line) && /epoch|step|iter/i.test(line))
        ) {
          [header, rows, last] = [line, 0, undefined];
          shapes.clear();
        }
        continue;
      }
      let key = section;
      for (let i = 0; i < parts.length; i += 2) key += parts[i] + (parts[i + 1] === undefined ? "\n" : "\0");
      const cells = ["", ...parts.filter((_, i) => i % 2 === 1)];
      let shape = shapes.get(key);
      if (!shape) {
        if (
          started &&
          shapes.size > MAX_SHAPES / 4 &&
          /\p{L}{3}/u.test(line) &&
          !RELEVANT.test(line) &&
          !line.includes(sheet.options.column ?? "loss")
        ) {
          sheet.skip("no value");
          continue;
        }
        if (shapes.size >= MAX_SHAPES) shapes.clear();
        const fresh = describe(parts, section, header, sheet, { notation });
        const hasLoss = fresh.slots.some(({ name }) => isLoss(meaningOf(name)));
        shape = (hasLoss && withLoss.findLast((earlier) => continues(earlier, fresh, cells))) || fresh;
        if (hasLoss && shape === fresh) withLoss = [...withLoss.slice(-RECENT), fresh];
        if (fresh.words.length < shape.words.length) {
          shape.words = fresh.words;
          for (const [i, { name, alias }] of fresh.slots.entries())
            Object.assign(shape.series[i], meaningOf(name), { name, alias });
        }
        shapes.set(key, shape);
      }
      if (++shape.seen === COMMON && notation === "point" && section === "") shape.pattern = patternOf(parts);
      if (last) last.next = shape;
      take(shape, cells, line);
    }
  }
}
