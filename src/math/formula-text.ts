import { InputError } from "./input-error.js";

export const MAX_LENGTH = 20_000;
const MAX_NESTING = 100;

/** The spellings that people paste from papers and from Python. */
const SPELLINGS: Record<string, string> = {
  "**": "^",
  "²": "^2 ",
  "³": "^3 ",
  "−": "-",
  "·": "*",
  "×": "*",
  μ: " mu ",
  κ: " kappa ",
  σ: " sigma ",
  β: " beta ",
  ρ: " rho ",
};

function nesting(text: string): number {
  let depth = 0;
  let deepest = 0;
  for (const character of text) {
    if (character === "(") deepest = Math.max(deepest, ++depth);
    if (character === ")") depth--;
  }
  return deepest;
}

const unclearDivisor = (excerpt: string): string =>
  `in "${excerpt}" it is unclear where the divisor ends. Add brackets or a *`;

/**
 * mathjs reads R/2L as R/(2L), but 1/2L as L/2. Stored files may hold such a fraction, so the parser takes it, and it
 * is refused only where a user states a formula.
 */
export function refuseUnclearFraction(name: string, text: string): void {
  const [fraction] = /(?<![\w.]|(?:\^|\*\*)\s?)\d[\d.]*\s*\/\s*\d[\d.]*(?![eE][-+]?\d)[A-Za-z(]/.exec(text) ?? [];
  if (fraction) throw new InputError(`${name}: ${unclearDivisor(`${fraction}…`)}.`);
}

/** Rewrites a formula as people type it into one that mathjs reads the same way. Throws where readers would differ. */
export function toMathjs(text: string, functions: readonly string[]): string {
  if (text.trim() === "") throw new Error("it is empty");
  if (text.length > MAX_LENGTH || nesting(text) > MAX_NESTING) {
    throw new Error(`a formula may have at most ${MAX_LENGTH} characters and ${MAX_NESTING} nested brackets`);
  }
  const rooted = text.replace(/√\s*([\w.]+|[μκσβρ])/g, "√($1)").replaceAll("√", " sqrt");
  const plain = rooted.replace(/\*\*|[²³−·×μκσβρ]/g, (spelling) => SPELLINGS[spelling]).trim();
  const [, divisor, factor] = /\/\s*([\w.]+)\s+([\w(])/.exec(plain) ?? [];
  if (divisor && !functions.includes(divisor)) throw new Error(unclearDivisor(`/ ${divisor} ${factor}…`));
  // To mathjs, "L (t + 1)" is a call of L, and "(L) (t + 1)" is the product that was meant.
  // That puts a bracket after G in "G R (t + 1)", so it is done until nothing changes.
  let [before, after] = ["", plain];
  while (after !== before) {
    before = after;
    after = before.replace(/(?<![A-Za-z_]\w*)(?<![\d.](?=[eE]\d))[A-Za-z_]\w*(?=\s*\()/g, (name) =>
      functions.includes(name) ? name : `(${name})`,
    );
  }
  return after;
}
