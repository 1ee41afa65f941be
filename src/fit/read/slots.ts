import { BATCH, isLoss, type Meaning, meaningOf, PHASE_WORDS, words } from "./names.js";

/** What stands between a name and its number: punctuation, and the wrapper of a tensor or a NumPy scalar. */
const JOINT = /(?:[^\p{L}\d]|\b(?:\w+\.)?(?:\w*tensor|\w*array|float\d*|int\d*)[([]|\b(?:is|was|of)\b)*$/iu;
const SEPARATOR = /[,;:=|[\]{}<>()"\t]|\s-+\s|\s{2}|\.\s|'(?!s )/;
/** What follows a number may be its unit or a bar, and its phase as in "0.5 (val)". */
const SUFFIX = /^(?:st\b|nd\b|rd\b|th\b|%\|\||([a-zµ%][a-z/]*))?(?:\s*[([](\w+)[)\]])?/i;
const OVER = /^\s*(\/|of)\s*$/;
const LATER = / (?:at|after|in|for|on|@)(?: |$)/;
const TRAILING_NAME = new RegExp(`^ ([A-Za-z][A-Za-z_ ]*?)(?=${LATER.source}| ?[([]| - )`);
const TIME_UNIT = /^ ?(?:[mµun]?s|m?secs?|(?:milli)?seconds?|mins?|minutes?|h|hrs?|hours?)(?![\w-]| ?[:=]| [a-z])/i;
const PHASE = new RegExp(String.raw`(?<![\w./-])(?:${PHASE_WORDS})(?![\w/-]|\.\w)`, "gi");
const OWN_PHASE = new RegExp(String.raw`\b(?:${PHASE_WORDS})\b`);
const MAX_NAME = 120;

/** A number on a line. `at` and `totalAt` count the line's numbers from 1, as a pattern's groups do. */
export interface Slot extends Meaning {
  name: string;
  alias: string;
  at: number;
  totalAt?: number;
}

const isCounter = (name: string): boolean => meaningOf(name).role === "counter";
const isWhole = (number: string): boolean => /^\d+(,\d{3})*$/.test(number);

/** The last words of a text: "Loss" of ", Loss: tensor(", and "loss train" of "| loss (train) = ". */
function phraseOf(text: string): string {
  const joined = text.replace(/[([](\p{L}[\p{L} /]*)[)\]]/gu, " $1").replace(JOINT, "");
  const phrase =
    joined
      .replace(/(\S) {2}(?=\S+$)/, "$1 ")
      .split(SEPARATOR)
      .at(-1) ?? "";
  return phrase.replace(/^[^\p{L}_]+/u, "");
}

/** Names the numbers of a line, whose parts are text and numbers in turn. The part of a time or a date is undefined. */
export function nameSlots(parts: string[], phase: string, header: string[] | undefined): Slot[] {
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
      last.totalAt = (at + 1) / 2;
      continue;
    }
    const lead = before.slice(used).slice(-MAX_NAME);
    phase = lead.match(PHASE)?.at(-1) ?? phase;
    let name = header ? (header[field] ?? "") : phraseOf(lead);
    const indexes = whole && !header && !isLast && (LATER.test(name) || /^[\])]?\s*[:=,]?\s*$/.test(after));
    if (handed && !name && !whole) [name, handed] = [handed, ""];
    else if (indexes && isLoss(meaningOf(name))) {
      // In "Loss at step 10: 0.5", the first words name the second number.
      const counter = /(global.)?[a-z]+$/i.exec(name)?.[0] ?? "";
      [handed, name] = [name.split(LATER)[0], isCounter(counter) ? counter : ""];
    }
    const [suffix, unit, tag] = SUFFIX.exec(after) ?? [""];
    // In "0.5 min 0.4" the word is the next number's name.
    const isDuration = TIME_UNIT.test(after) && (unit !== undefined || isLast || !/^ \w+ *$/.test(after));
    // A name may follow its number, as in "10 epochs,".
    const ending = `[,|;${handed && ":"}]${isLast ? "|$" : ""}`;
    const named = name || header ? null : after.slice(suffix.length).match(`^ ([A-Za-z][A-Za-z ]*?) ?(${ending})`);
    used = suffix.length + (named?.[0].length ?? 0);
    name ||= named?.[1] ?? (unit === "it" ? unit : "");
    if (!name && !header && !whole && !unit) {
      // A loss's name may follow its number even when more words come after, as in "0.5 loss after 32 samples".
      const [taken = "", phrase = ""] = TRAILING_NAME.exec(after) ?? [];
      if (isLoss(meaningOf(phrase))) [name, used] = [phrase, taken.length];
    }
    const alias = name;
    const its = tag?.match(PHASE)?.[0] ?? phase;
    if (name && its && meaningOf(name).role === "measure" && !OWN_PHASE.test(words(name))) name = `${its} ${name}`;
    // The second number of "loss 0.52 (0.61)" goes with the first.
    const follows = last !== undefined && !isCounter(last.name);
    if (!name && !whole && !isDuration && follows && last.alias && !isWhole(parts[2 * last.at - 1]))
      name = `${last.name} #2`;
    let unique = name || `column ${slots.length + 1}`;
    while (slots.some((other) => other.name === unique)) unique += " #2";
    const slot: Slot = { ...meaningOf(unique), at: (at + 1) / 2, alias, name: unique };
    if (!name && whole && OVER.test(after) && !(follows && before.endsWith("(")))
      [slot.role, slot.order] = ["counter", BATCH];
    if (!header && (unit ?? /^%/.exec(after)) && unit !== "it" && !isLoss(slot)) slot.role = "bookkeeping";
    // A duration is no loss, even where it stands after the word.
    if (!header && isDuration) slot.role = "bookkeeping";
    slots.push(slot);
  }
  return slots;
}
