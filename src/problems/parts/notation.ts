import type { Term } from "../../math/arithmetic.js";
import { parseTerm } from "../../math/formula.js";
import { MAX_LENGTH } from "../../math/formula-text.js";
import { InputError } from "../../math/input-error.js";
import type { SumQuestion } from "./question.js";

/** Papers write these as x* and x′, and a formula's symbols end in them. */
export const AT_SOLUTION = "__solution";
export const OF_OTHER_RUN = "__other";

const CALLS = ["squaredNorm", "innerProduct", "atStep", "grad", "prox", "resolvent", "project", "F"];

/** Each pattern of papers' notation, and the call or symbol that stands for it. They apply in this order. */
const REWRITES: readonly (readonly [RegExp, string])[] = [
  [/\|\||‖/g, "|"],
  [/′/g, "'"],
  [/∇\s*(\w+)\s*\(/g, "grad($1, "],
  [/₀|(?<=\bx'?)0\b/g, "[0]"],
  [/_\{([^{}]*)\}|_([tT])\b|(?<=\b[u-z]'?)_(\d+)\b(?!\s*\()/g, "[$1$2$3]"],
  [/\b([A-Za-z]\w*)\^?(?:⋆|\*(?=\s*(?:$|[-+−),|⟩>])))/g, `$1${AT_SOLUTION}`],
  [/\b([A-Za-z]\w*)(\[[^[\]]*\])?'/g, `$1${OF_OTHER_RUN}$2`],
  [/\b([A-Za-z]\w*)\[([^[\]]*)\]/g, " atStep($1, $2)"],
  [/\|([^|]+)\|\s*(?:(?:\^|\*\*)\s*2(?![\d.])|²)/g, " squaredNorm($1)"],
  [/[<⟨]([^<>⟨⟩]*)[>⟩]/g, " innerProduct($1)"],
];

function rewrite(text: string): string {
  if (text.length > MAX_LENGTH) return text;
  const calls = REWRITES.reduce((written, [pattern, call]) => written.replace(pattern, call), text);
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
