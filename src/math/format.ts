/** A number for a person: a few significant digits, with no trailing zeros. */
export function formatNumber(value: number, digits = 4): string {
  if (!Number.isFinite(value) || value === 0) return String(value);
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size < 1e-3 || size >= 1e6 ? rounded.toExponential().replace("e+", "e") : String(rounded);
}

/** An exponent that is fitted to measurements, where anything under a thousandth is noise around 0. */
export function formatSlope(slope: number, digits = 4): string {
  return Math.abs(slope) < 1e-3 ? "0" : formatNumber(slope, digits);
}

/** A fitted power of t, with its interval unless the digits shown are too few to tell its ends apart. */
export function formatPower(estimate: number, interval: readonly number[], digits = 4): string {
  const [low, high] = interval.map((end) => formatSlope(end, digits));
  return `t^${formatSlope(estimate, digits)}${low === high ? "" : ` (${low} to ${high})`}`;
}

const SHOWN_COORDINATES = 6;

export function formatVector(x: ArrayLike<number>, digits = 4): string {
  const shown = Array.from({ length: Math.min(x.length, SHOWN_COORDINATES) }, (_, i) => formatNumber(x[i], digits));
  return x.length === 1 ? shown[0] : `(${shown.join(", ")}${x.length > SHOWN_COORDINATES ? ", …" : ""})`;
}

/** A count with its noun, such as "1 problem" or "4,096 steps". */
export function formatCount(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${count === 1 ? "" : "s"}`;
}

/** One argument of a command, quoted for /bin/sh if it needs to be. */
export function posixWord(word: string): string {
  return /^[\w.:=,/@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
