/** The letter eta is left out, since it stands for the learning rate. */
const GREEK = "alpha beta gamma delta epsilon theta kappa lambda mu nu pi rho sigma tau".split(" ");

const SYMBOLS = new Map([
  ["learningRate", "\\eta"],
  ["weightDecay", "\\lambda"],
  ["momentum", "\\beta"],
  ["batchSize", "b"],
]);

/** Names and words are the user's text, so all but letters and digits is left out or escaped. */
export const escaped = (text: string): string => text.replace(/[^\w -]/g, "").replaceAll("_", "\\_");

/** A name as a symbol. Its last digits become a subscript, and so does any `index`, which is given in TeX. */
export function nameTex(name: string, index?: string): string {
  const [, stem = "", digits] = /^(.*?)(?:_?(\d+))?$/.exec(name) ?? [];
  const word = stem.length === 1 ? escaped(stem) : `\\mathit{${escaped(stem)}}`;
  const base = name === "gap0" ? "\\Delta" : (SYMBOLS.get(stem) ?? (GREEK.includes(stem) ? `\\${stem}` : word));
  const subscript = [digits, index].filter(Boolean).join(",");
  return subscript ? `${base}_{${subscript}}` : base;
}

export function numberTex(value: number): string {
  return String(value)
    .replace(/(.*)e\+?(.*)/, "{$1 \\cdot 10^{$2}}")
    .replace("Infinity", "\\infty");
}

export const brackets = (tex: string): string => `\\left(${tex}\\right)`;
