/** A proof's finding gives its potential on a line of its own, and then says what any unusual symbols mean. */
const POTENTIAL = /^\s+(V_t\S*) = (.+?)(?:, (where .*)|\.)$/;

/** A column holds this many characters of plain text, at the size of a displayed formula. */
const LINE_LENGTH = 58;

const REWRITES: [RegExp, string][] = [
  [/(\d)e(-?\d+)/g, "$1{\\times}10^{$2}"],
  [/(?<=\d)\^(-?\d+)/g, "^{$1}"],
  [/weighted sum\[so far\]/g, "\\textstyle\\sum_k w_k"],
  [/sum\[so far\]/g, "\\textstyle\\sum_k"],
  [/min\[so far\]/g, "\\min\\nolimits_k"],
  [/‖²/g, "\\rVert^2"],
  [/‖/g, "\\lVert "],
  [/(?<=[\d}]) (?![+−])/g, "\\,"],
  [/−/g, "-"],
  [/\*/g, "^\\star "],
  [/′/g, "'"],
  [/∇/g, "\\nabla "],
  [/Δ/g, "\\Delta "],
  [/⟨/g, "\\langle "],
  [/⟩/g, "\\rangle "],
  [/₀/g, "_0"],
];

const texOf = (plain: string): string => REWRITES.reduce((tex, [from, to]) => tex.replace(from, to), plain);

/** Cuts a sum before each sign that is outside parentheses and, unless `insideNorms` is set, outside norms. */
function termsOf(sum: string, insideNorms: boolean): string[] {
  const terms = [""];
  let [depth, isInNorm] = [0, false];
  for (const [i, character] of sum.split("").entries()) {
    if (character === "‖") isInNorm = !isInNorm;
    depth += Number("(⟨".includes(character)) - Number(")⟩".includes(character));
    if (depth === 0 && (insideNorms || !isInNorm) && /^ [+−] /.test(sum.slice(i, i + 3))) terms.push("");
    terms[terms.length - 1] += character;
  }
  return terms;
}

/** Joins terms into lines. A term that is too long for any line has one to itself. */
function packed(terms: readonly string[]): string[] {
  const lines: string[] = [];
  for (const term of terms) {
    if (lines.length > 0 && lines[lines.length - 1].length + term.length <= LINE_LENGTH) {
      lines[lines.length - 1] += term;
    } else lines.push(term);
  }
  return lines;
}

/** The potential in a line of a finding's details, as a display that fits a column. Other lines give undefined. */
export function potentialTex(line: string): { tex: string; text: string; legend?: string } | undefined {
  const [, name, sum, legend] = POTENTIAL.exec(line) ?? [];
  if (!name) return undefined;
  const lines = packed(termsOf(sum, false)).flatMap((long) =>
    packed(termsOf(long, true)).map((part, i) => `&${i > 0 ? "\\qquad{}" : ""}${texOf(part)}`),
  );
  const tex = `\\begin{aligned}${texOf(name)}={}${lines.join("\\\\")}\\end{aligned}`;
  return { tex, text: `${name} = ${sum}`, legend };
}
