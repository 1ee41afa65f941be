import { BATCH, isLoss, meaningOf, PHASE_WORDS, words } from "./names.js";
import type { Series } from "./sheet.js";
import { nameSlots, type Slot } from "./slots.js";

/** What may stand between the names in a header. The last is any space but that of "Train Loss". */
const GAPS = [/\s*\|\s*/, /\s{2,}|\t/, /\s+/, /,\s*/, new RegExp(String.raw`(?<!\b(?:${PHASE_WORDS}))\s+`, "i")];
const BAR = /%\s?\||[━█]|\[[=>.]{10,}\]|^\W*#\/# .*\/step|#it \[/;
const DATE_WORDS = /\b(mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|eta|\w*\d\w*)\b/g;

/** A line's text with its numbers blanked. Shapes of one `kind` share the series that they name alike. */
export interface Shape {
  kind: string;
  slots: Slot[];
  isRow: boolean;
  isBar: boolean;
  /** The count within a pass, whose total tells the training's lines from the validation's. */
  pass?: Slot;
  /** The total on the latest line that had the shape, and the series that took its numbers. */
  total?: string;
  series: Series[];
  seen: number;
  pattern?: RegExp;
  next?: Shape;
}

/** The names in a line of words, if they head rows of this many fields. */
function splitHeader(header: string, fields: number, line: string): string[] | undefined {
  // pandas prints its index to the left of the first name.
  const indexed = header.search(/\S/) > line.search(/(?<=\S)\s/);
  const splits = GAPS.map((gap) => {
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

/** The shape of a line whose parts are text and numbers in turn, under the last phase and header that were printed. */
export function shapeOf(parts: string[], section: string, header: string): Shape {
  const blanked = parts.map((part, i) => (i % 2 ? "#" : part)).join("");
  const isRow = /^[\s|"]*#/.test(blanked) && !/\p{L}{3}/u.test(blanked.replace(/%\s?\|.*| #% .*/, ""));
  const fields = blanked.match(/[^\s|]+/g)?.length ?? 0;
  const names = isRow && header ? splitHeader(header, fields, parts.join("")) : undefined;
  let slots = nameSlots(parts, "", names);
  const counters = slots.filter(({ role }) => role === "counter");
  if (section && counters.length === 0) slots = nameSlots(parts, section, names);
  const pass = counters.findLast(({ name, totalAt, order }) => name === "it" || (totalAt && order === BATCH));
  const first = parts.findIndex((part, i) => i % 2 === 1 && part !== undefined);
  const opening = words(
    parts
      .slice(0, first)
      .join(" ")
      .replace(slots[0]?.alias ?? "", ""),
  );
  const counted = counters.map(({ name }) => (name.startsWith("column ") ? "" : words(name)));
  const kind = isRow ? "row" : `${opening.replace(DATE_WORDS, "").replace(/ /g, "")} ${counted}`;
  return { kind, slots, isRow, isBar: BAR.test(blanked), pass, series: [], seen: 0 };
}
