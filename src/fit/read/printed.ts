import { BATCH, HELD_OUT_WORDS, isLoss, meaningOf, PHASE_WORDS, words } from "./names.js";
import { parseNumber, provenNotation } from "./numbers.js";
import type { Series, Sheet } from "./sheet.js";

// A printed line is its text with the numbers blanked, and each blank is a series named by the words around it.

const CLOCK = [
  String.raw`(?:\d+ days?, )?\d+:\d\d(?::\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d| [AP]M)?|(?![\d./]))`,
  String.raw`\d{4}[-/.]\d\d[-/.]\d\d(?:T[\d:.,+]+Z?)?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d[-/]\d\d(?:[-/]\d\d)?(?= \d\d:\d\d)`,
].join("|");
const START = String.raw`(?:(?<!\w|\d\.)|(?<=\b(?:epoch|step|iter|batch|rank|gpu)))`;
/** Fortran writes an exponent with D, and Julia a single-precision one with f. "[1,200]" is two numbers. */
const NUMBER = {
  point: String.raw`(?:[1-9]\d{0,2}(?:,\d{3})+(?![\d\]])|\d+)(?:\.\d*)?|\.\d+`,
  comma: String.raw`\d+(?:\.\d{3})*(?:,\d+)?`,
};
/** What stands between a name and its number: punctuation, and the wrapper of a tensor or a NumPy scalar. */
const JOINT = /(?:[^\p{L}\d]|\b(?:\w+\.)?(?:\w*tensor|\w*array|float\d*|int\d*)[([]|\b(?:is|was|of)\b)*$/iu;
const SEPARATOR = /[,;:=|[\]{}<>()"\t]|\s-+\s|\s{2}|\.\s|'(?!s )/;
const OVER = /^\s*(\/|of)\s*$/;
const LATER = / (?:at|after|in|for|on|@)(?: |$)/;
const PHASE = new RegExp(String.raw`(?<![\w./-])(?:${PHASE_WORDS})(?![\w/-]|\.\w)`, "gi");
const OWN_PHASE = new RegExp(String.raw`\b(?:${PHASE_WORDS})\b`);
const SECTION = new RegExp(String.raw`^\W*(?:\w+ )?(${HELD_OUT_WORDS})(?: \w+)?\W*$`, "i");
const BAR = /%\s?\||[━█]|\[[=>.]{10,}\]|^\W*#\/# .*\/step|#it \[/;
const DATE_WORDS = /\b(mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|eta|\w*\d\w*)\b/g;
const MAX_SHAPES = 20_000;
/** A longer line is a dump of settings or of data. */
const MAX_LINE = 8000;
const MAX_NAME = 120;

interface Slot extends Partial<Series> {
  name: string;
  /** The index of the number among the line's parts. */
  at: number;
}

const isCounter = (name: string): boolean => meaningOf(name).role === "counter";
const isWhole = (number: string): boolean => /^\d+(,\d{3})*$/.test(number);

/** The last words of a text: "Loss" of ", Loss: tensor(", and "loss train" of "| loss (train) = ". */
function phraseOf(text: string): string {
  const joined = text.replace(/[([](\p{L}[\p{L} /]*)[)\]]/gu, " $1").replace(JOINT, "");
  return (
    joined
      .replace(/(\S) {2}(?=\S+$)/, "$1 ")
      .split(SEPARATOR)
      .at(-1) ?? ""
  ).replace(/^[^\p{L}_]+/u, "");
}

/** Names the numbers of a line, whose parts are text and numbers in turn. A clock's part is undefined. */
function nameSlots(parts: string[], phase: string, header: string[] | undefined): Slot[] {
  const slots: Slot[] = [];
  let [text, handed, field, used] = ["", "", 0, 0];
  for (let at = 1; at < parts.length; at += 2) {
    const [after, last, isLast] = [parts[at + 1], slots.at(-1), at + 2 === parts.length];
    const before = text + parts[at - 1];
    field += (at === 1 ? parts[0].replace(/^[\s|]+/, "") : parts[at - 1]).match(/[\s|]+/g)?.length ?? 0;
    text = parts[at] === undefined ? `${before},` : "";
    if (text) continue;
    const whole = isWhole(parts[at]);
    if (last && whole && OVER.test(before)) {
      last.total = at;
      continue;
    }
    const lead = before.slice(used).slice(-MAX_NAME);
    phase = lead.match(PHASE)?.at(-1) ?? phase;
    let name = header ? (header[field] ?? "") : phraseOf(lead);
    if (handed && !name && !whole) [name, handed] = [handed, ""];
    else if (
      !header &&
      !isLast &&
      whole &&
      isLoss(meaningOf(name)) &&
      (LATER.test(name) || /^[\])]?\s*[:=,]?\s*$/.test(after))
    ) {
      // In "Loss at step 10: 0.5", the first words name the second number.
      const counter = /(global.)?[a-z]+$/i.exec(name)?.[0] ?? "";
      [handed, name] = [name.split(LATER)[0], isCounter(counter) ? counter : ""];
    }
    // What follows a number may be its unit or a bar, its phase as in "0.5 (val)", or its name as in "10 epochs,".
    const [suffix, unit, tag] = /^(?:st\b|nd\b|rd\b|th\b|%\|\||([a-zµ%][a-z/]*))?(?:\s*[([](\w+)[)\]])?/i.exec(
      after,
    ) ?? [""];
    const named =
      name || header
        ? null
        : new RegExp(`^ (\\p{L}[\\p{L} ]*?) ?([,|;${handed && ":"}]${isLast ? "|$" : ""})`, "u").exec(
            after.slice(suffix.length),
          );
    used = suffix.length + (named?.[0].length ?? 0);
    name ||= named?.[1] ?? (unit === "it" ? unit : "");
    const alias = name;
    const its = tag?.match(PHASE)?.[0] ?? phase;
    if (name && its && meaningOf(name).role === "measure" && !OWN_PHASE.test(words(name))) name = `${its} ${name}`;
    // The second number of "loss 0.52 (0.61)" goes with the first.
    const follows = last !== undefined && !isCounter(last.name);
    if (!name && !whole && follows && last.alias && !isWhole(parts[last.at])) name = `${last.name} #2`;
    const slot: Slot = { at, alias, name: name || `column ${slots.length + 1}` };
    while (slots.some((other) => other.name === slot.name)) slot.name += " #2";
    if (!name && whole && OVER.test(after) && !(follows && before.endsWith("(")))
      [slot.role, slot.order] = ["counter", BATCH];
    if (!header && (unit ?? /^%/.exec(after)) && unit !== "it" && !isLoss(meaningOf(name))) slot.role = "bookkeeping";
    slots.push(slot);
  }
  return slots;
}

/** The names in a line of words, if they head rows of this many fields. */
function splitHeader(header: string, fields: number): string[] | undefined {
  const splits = [/\s*\|\s*/, /\s{2,}|\t/, /\s+/, /,\s*/].map((gap) =>
    header.replace(/^[\s#|]+|[\s|]+$/g, "").split(gap),
  );
  const aligned =
    splits[1].length > 2 && isLoss(meaningOf(header.replace(/\w*(time|mem)/gi, ""))) ? splits[1] : undefined;
  return splits.find(({ length }) => length === fields) ?? aligned;
}

interface Shape {
  slots: Slot[];
  /** The part that holds the length of a pass, which tells the training's lines from the validation's. */
  totalAt: number;
  series: Map<string, Series[]>;
  find(parts: string[]): Series[];
  isRow: boolean;
  endsSection: boolean;
}

function describe(parts: string[], section: string, header: string, sheet: Sheet, details: Partial<Series>): Shape {
  const blanked = parts.map((part, i) => (i % 2 ? "#" : part)).join("");
  const isRow = /^[\s|"]*#/.test(blanked) && !/\p{L}{3}/u.test(blanked.replace(/%\s?\|.*| #% .*/, ""));
  const names = isRow && header ? splitHeader(header, blanked.match(/[^\s|]+/g)?.length ?? 0) : undefined;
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
  const find = (line: string[]): Series[] => {
    const found = slots.map((slot, i) =>
      sheet.find(slot.name, i + 1, `${kind} ${line[pass?.total ?? -1] ?? ""}`, {
        ...details,
        ...slot,
        total: parseNumber(line[slot.total ?? -1]),
      }),
    );
    if (pass && BAR.test(blanked)) for (const series of found) series.bar = found[slots.indexOf(pass)];
    return found;
  };
  const endsSection = counters.length > 0 || slots.some(({ name }) => isLoss(meaningOf(name)));
  return { slots, totalAt: pass?.total ?? 0, series: new Map(), find, isRow, endsSection };
}

/** Reads what a program printed, and tables whose columns are set apart by spaces. */
export async function readPrinted(head: string, batches: AsyncIterable<string[]>, sheet: Sheet): Promise<void> {
  sheet.layout = "printed";
  const notation =
    provenNotation(head.match(/(?<=^|[\s:="])(?<!\d:)-?\d[\d.,]{0,30}\d(?=,?\s|[";]|$)/gm) ?? []) ?? "point";
  const token = new RegExp(
    String.raw`(?=[-+−.\dni])${START}(?:${CLOCK}|([-+−]?(?:(?:${NUMBER[notation]})(?:[edf][-+]?\d+)?|(?:nan|inf(?:inity)?)\b)))`,
    "i",
  );
  const shapes = new Map<string, Shape>();
  let [header, section, rows, started] = ["", "", 0, false];
  for await (const batch of batches) {
    for (const line of batch) {
      const plain = line.length > 0 && line.length < 30 && notation === "point" && Number(line);
      const parts = plain ? ["", line, ""] : line.length > MAX_LINE ? [""] : line.split(token);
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
          [header, rows] = [line, 0];
          shapes.clear();
        }
        continue;
      }
      let key = section;
      for (let i = 0; i < parts.length; i += 2) key += parts[i] + (parts[i + 1] === undefined ? "\n" : "\0");
      let shape = shapes.get(key);
      if (!shape) {
        if (shapes.size >= MAX_SHAPES) shapes.clear();
        shape = describe(parts, section, header, sheet, { notation });
        shapes.set(key, shape);
      }
      const total = parts[shape.totalAt];
      const series = shape.series.get(total) ?? shape.find(parts);
      shape.series.set(total, series);
      sheet.next(line);
      for (let i = 0; i < series.length; i++) sheet.add(series[i], parts[shape.slots[i].at]);
      if (shape.isRow) rows++;
      if (shape.endsSection) [section, started] = ["", true];
    }
  }
}
