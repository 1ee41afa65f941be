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

const [PLAIN, RAISED] = ["0123456789-+.tTkn", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺˙ᵗᵀᵏⁿ"];
const GREEK: Record<string, string> = { mu: "μ", kappa: "κ", sigma: "σ", theta: "θ" };
const IN_FORMULAS: Record<string, string> = { learningRate: "η", gap0: "Δ₀", momentum: "β" };

/** Plain-text mathematics with real subscripts, powers and signs. Longer names, such as train_loss, are left alone. */
export function typesetText(text: string): string {
  const lower = (index: string): string =>
    translate(index.replace(/[{}]/g, ""), "+−-NTtkin0123456789", "₊₋₋ɴᴛₜₖᵢₙ₀₁₂₃₄₅₆₇₈₉");
  const raise = (power: string): string => translate(power.replace(/[ ()]/g, "").replace("−", "-"), PLAIN, RAISED);
  return text
    .replace(
      /(?<![\p{L}\d_./-])(\p{L}|Reg)_([NTtkin]|\d+|\{[-+−Ttkin\d]+\})(?![\p{L}\d_])/gu,
      (_, base, index) => base + lower(index),
    )
    .replace(/\^([-−]?\d+(\.\d+)?(?!e)|[tTkn]\b|\([-+\d tTkn]+\))/g, (_, power) => raise(power))
    .replace(
      /(?<![\w./-])(-?\d+(?:\.\d+)?)e([-+]?\d+)\b/g,
      (_, digits, power) => `${digits === "1" ? "" : `${digits}×`}${powerOfTen(Number(power))}`,
    )
    .replace(/(?<=^|[\s([,=])-(?=\d)|(?<=\()-(?=\p{L})|(?<=\S )-(?= \S)/gu, "−")
    .replace(/(?<![\w-])(mu|kappa|sigma|theta(?=\())(?![\w-])/g, (name) => GREEK[name])
    .replace(/\bsqrt\((\p{L})\)/gu, "√$1")
    .replace(/\bsqrt\(/g, "√(")
    .replace(/ \* (?!\d)/g, " ")
    .replace(/\([^()]{1,16}\)|‖[^\s‖²][^‖]{0,12}‖|(?<=[\p{L}\p{N}]) = (?=\S)/gu, (tight) =>
      tight.replaceAll(" ", "\u00a0"),
    );
}

/** Text in pieces, of which the odd ones are powers such as −0.5: Unicode's raised dot is a poor decimal point. */
export function splitAtDecimalPowers(text: string): string[] {
  const pieces = text.split(/(⁻?[⁰¹²³⁴-⁹]+˙[⁰¹²³⁴-⁹]+)/);
  return pieces.map((piece, i) => (i % 2 === 1 ? translate(piece, RAISED, PLAIN).replace("-", "−") : piece));
}

/** As `typesetText`, for a claim's statement, in which a hyperparameter is a symbol. */
export function typesetStatement(statement: string): string {
  return typesetText(
    statement.replace(/(?<![\w-])(learningRate|gap0|momentum)(?![\w-])/g, (name) => IN_FORMULAS[name]),
  );
}

/** The significant digits that show an estimate to two digits of its interval's width, and at most `most`. */
export function digitsFor(estimate: number, [low, high]: readonly number[], most: number, isFactor: boolean): number {
  const place = (value: number): number => Math.floor(Math.log10(Math.abs(value)));
  // A factor such as 0.999991 says nothing until its digits differ from 1.
  const nines = isFactor && estimate > 0.9 && estimate < 1 ? Math.min(9, -place(1 - estimate) - 1) : 0;
  return Math.max(3, nines + 2, Math.min(most + nines, place(estimate) - place(high - low) + 2 || most));
}
