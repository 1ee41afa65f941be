/** How a column writes 1234.5: with a decimal point, as "1,234.5", or a decimal comma, as "1.234,5". */
export type Notation = "point" | "comma";

/** No number has more characters than this, and the patterns below are slow on very long runs of digits. */
const LONGEST = 400;
const PLAIN = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const GROUPED = {
  point: /^[+-]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$/,
  comma: /^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$/,
};
/** What printing a tensor or a NumPy scalar leaves around a number. */
const WRAPPED = /^(?:[\w.]+\(|\[)\[?([^\s,()[\]]+)\]?(?:\]|\)|, .*\))$/;

/** Up to 15 digits and their power of ten are exact, so their quotient is what `Number` gives, at a third of the cost. */
function shortDecimal(cell: string): number {
  let [digits, scale] = [0, 0];
  for (let i = 0; i < cell.length; i++) {
    const digit = cell.charCodeAt(i) - 48;
    if (digit >= 0 && digit <= 9) {
      digits = 10 * digits + digit;
      scale *= 10;
    } else if (digit === -2 && scale === 0) scale = 1;
    else return Number(cell);
  }
  return digits / (scale || 1);
}

/** A cell's number, which may be NaN or infinite, or undefined if it is empty or text. */
export function parseNumber(cell: unknown, notation: Notation = "point"): number | undefined {
  if (typeof cell !== "string") return typeof cell === "number" ? cell : undefined;
  if (cell === "" || cell.length > LONGEST) return undefined;
  if (notation === "point" || !cell.includes(".")) {
    const pointed = notation === "point" ? cell : cell.replace(",", ".");
    const quick = cell.length <= 15 ? shortDecimal(pointed) : Number(pointed);
    if (quick || (quick === 0 && cell.includes("0"))) return quick;
  }
  let text = cell
    .normalize("NFKC")
    .trim()
    .replace(WRAPPED, "$1")
    .replace(/[−–]/g, "-")
    .replace(/(?<=[\d.])[df](?=[-+]?\d+$)/i, "e");
  text = text.replace(/^'|'$|(?<=\d)[ '’_](?=\d{3}(?!\d))/g, "");
  if (GROUPED[notation].test(text)) text = text.replaceAll(notation === "point" ? "," : ".", "");
  if (notation === "comma") text = text.replace(",", ".");
  if (PLAIN.test(text)) return Number(text);
  if (/^[+-]?inf(inity)?$/i.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  return /^[+-]?nan$/i.test(text) ? Number.NaN : undefined;
}

const LANDSLIDE = 20;

/** The notation that these cells prove, if any: "0,5" and "1.234,5" prove a decimal comma, and "1,234" proves nothing. */
export function provenNotation(cells: readonly unknown[]): Notation | undefined {
  let votes = 0;
  for (const cell of cells) {
    const match =
      typeof cell === "string" && cell.length <= LONGEST
        ? /^[+\-−]?([\d.,\s'’]*)([.,])\d+(e[+-]?\d+)?$/i.exec(cell.trim())
        : null;
    if (!match) continue;
    const mark = match[2] === "," ? "comma" : "point";
    const other = mark === "comma" ? "point" : "comma";
    const winner = match[1].includes(match[2]) ? other : GROUPED[other].test(match[0]) ? undefined : mark;
    if (winner) votes += winner === "comma" ? 1 : -1;
    if (Math.abs(votes) === LANDSLIDE) break;
  }
  return votes === 0 ? undefined : votes > 0 ? "comma" : "point";
}
