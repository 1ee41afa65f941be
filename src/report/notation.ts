import { formatNumber } from "../math/format.js";

const translate = (text: string, from: string, to: string): string =>
  [...text].map((character) => [...to][from.indexOf(character)] ?? character).join("");

export function powerOfTen(exponent: number | string): string {
  return `10${translate(String(exponent), "-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")}`;
}

/** A number as it is printed in a paper: −2.5 × 10⁻⁴. */
export function typesetNumber(value: number, digits = 4): string {
  const [mantissa, exponent] = formatNumber(value, digits).replace("Infinity", "∞").split("e");
  const signed = mantissa.replace("-", "−");
  if (exponent === undefined) return signed;
  return signed === "1" ? powerOfTen(exponent) : `${signed}×${powerOfTen(exponent)}`;
}

/** Plain-text mathematics with real subscripts, powers and signs. Longer names, such as train_loss, are left alone. */
export function typesetText(text: string): string {
  return text
    .replace(/\p{Cc}/gu, " ")
    .replace(
      /(?<![\p{L}\d_./-])(\p{L})_([tkin\d])(?![\p{L}\d_])/gu,
      (_, base, index) => base + translate(index, "tkin0123456789", "ₜₖᵢₙ₀₁₂₃₄₅₆₇₈₉"),
    )
    .replace(/\^([23])(?![\d.])/g, (_, power) => (power === "2" ? "²" : "³"))
    .replace(/(?<=^|[\s([,=])-(?=\d)/g, "−");
}

/** The significant digits that show an estimate to two digits of its interval's width, and at most `most`. */
export function digitsFor(estimate: number, [low, high]: readonly number[], most: number, isFactor: boolean): number {
  const place = (value: number): number => Math.floor(Math.log10(Math.abs(value)));
  // A factor such as 0.999991 says nothing until its digits differ from 1.
  const nines = isFactor && estimate > 0.9 && estimate < 1 ? Math.min(9, -place(1 - estimate) - 1) : 0;
  return Math.max(3, nines + 2, Math.min(most + nines, place(estimate) - place(high - low) + 2 || most));
}
