import type { Term } from "../../math/arithmetic.js";
import { parseTerm } from "../../math/formula.js";
import { MAX_LENGTH } from "../../math/formula-text.js";
import { InputError } from "../../math/input-error.js";
import type { SumQuestion } from "./question.js";

/** Papers write these as x* and x′, and a formula's symbols end in them. */
export const AT_SOLUTION = "__solution";
export const OF_OTHER_RUN = "__other";

export const CALLS = ["squaredNorm", "innerProduct", "atStep", "grad", "prox", "resolvent", "project", "F"];

const LATEX: Record<string, string> = { nabla: "∇", langle: "⟨", rangle: "⟩", star: "⋆", ast: "⋆", cdot: "·" };

/** Each pattern of papers' notation, and the call or symbol that stands for it. They apply in this order. */
const REWRITES: readonly (readonly [RegExp, string | ((match: string, group: string) => string)])[] = [
  [/\\(?:left|right|big|Big)\b|\\[,;!]|\$/g, " "],
  [/\\(nabla|langle|rangle|star|ast|cdot)(?![A-Za-z])/g, (_, name) => LATEX[name]],
  [/[_^](?:\{[*⋆∗]\}|[*⋆∗])|∗/g, "⋆"],
  [/\^\{([^{}]*)\}/g, (_, power) => (power === "2" ? "^2" : `^(${power})`)],
  [/(?:\\\||\|\||‖)(?:_2|₂)?/g, "|"],
  [/(?<=\b[u-z]'?)_(?:k\b|\{k\b([^{}]*)\})/g, "_{t$1}"],
  [/′/g, "'"],
  [/∇\s*(\w+)\s*\(/g, "grad($1, "],
  [/₀|(?<=\bx'?)0\b/g, "[0]"],
  [/_\{([^{}]*)\}|_([tT])\b|(?<=\b[u-z]'?)_(\d+)\b(?!\s*\()/g, "[$1$2$3]"],
  // A star before a bar that opens a norm, as in mu*|x|^2, is a product.
  [/\b([A-Za-z]\w*)(?:⋆|\*(?=\s*(?:$|[-+−),⟩>]|\|\s*(?:[\^²]|\*\*))))/g, `$1${AT_SOLUTION}`],
  [/\b([A-Za-z]\w*)(\[[^[\]]*\])?'/g, `$1${OF_OTHER_RUN}$2`],
  [/\b([A-Za-z]\w*)\[([^[\]]*)\]/g, " atStep($1, $2)"],
  [/\|([^|]+)\|\s*(?:(?:\^|\*\*)\s*2(?![\d.])|²)/g, " squaredNorm($1)"],
  [/[<⟨]([^<>⟨⟩]*)[>⟩]/g, " innerProduct($1)"],
  // Nothing can be divided by a norm, so L/2 |x|^2 has only one meaning.
  [/(?<=[\w)²μκσβρ])\s+(?=squaredNorm|innerProduct)/g, " * "],
];

/** A formula with its notation put in calls. */
export function inCalls(text: string): string {
  if (text.length > MAX_LENGTH) return text;
  return REWRITES.reduce((written, [pattern, call]) => written.replace(pattern, call as string), text);
}

/** The points and numbers that a formula names, but not x*, a part or a function. */
export function symbolsIn(text: string): string[] {
  const calls = inCalls(text).replace(/\b(?:grad|prox|resolvent|project)\s*\(\s*\w+/g, "(");
  const names = calls.match(/(?<![A-Za-z_]\w*|[\d.](?=[eE][-+]?\d))[A-Za-z]\w*\b(?!\s*\()/g) ?? [];
  return names.filter((name) => !name.endsWith(AT_SOLUTION)).map((name) => name.replace(OF_OTHER_RUN, ""));
}

function rewrite(text: string): string {
  const calls = inCalls(text);
  if (calls.length > MAX_LENGTH) throw new Error(`with its norms written out, it has over ${MAX_LENGTH} characters`);
  if (calls.includes("|")) throw new Error("a norm must be squared, as in |x - x*|^2, so that it is an inner product");
  return calls;
}

const parsed = new Map<string, Term>();

/** A formula in points, which may call the problem's parts by their `names`. */
export function parseNotation(text: string, names: readonly string[]): Term {
  const key = `${names}\n${text}`;
  if (!parsed.has(key)) parsed.set(key, parseTerm(text, [...CALLS, ...names], rewrite));
  return parsed.get(key) as Term;
}

/** The formulas that a condition such as "|x - x*|^2 = 2 (F(x) - F*)" says are at most 0. */
export function sidesOf(condition: string): string[] {
  const [left, relation, right, ...more] = condition
    .replace(/<(?!=)([^<>]*,[^<>]*)>/g, "⟨$1⟩")
    .split(/(<=|>=|≤|≥|==?)/);
  if (!right || more.length > 0)
    throw new InputError(`The condition "${condition}" needs exactly one of =, <= and >=.`);
  const [below, above] = [`(${left}) - (${right})`, `(${right}) - (${left})`];
  return /[<≤]/.test(relation) ? [below] : /[>≥]/.test(relation) ? [above] : [below, above];
}

/** Whether one of a question's formulas has a prime, and so compares two runs. */
export function comparesRuns({
  start,
  measure,
  given = [],
}: Pick<SumQuestion, "start" | "measure" | "given">): boolean {
  return [start, measure, ...given].some((text) => /['′]/.test(text ?? ""));
}
