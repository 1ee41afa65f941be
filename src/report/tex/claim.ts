import { isAboutHorizon } from "../../checks/sums/statement.js";
import { type Claim, isPlain, type StatedClaim, speaksOfHorizonOnly, windowOf } from "../../contract/claim.js";
import { isRandomClass } from "../../contract/classes.js";
import { parseTerm } from "../../math/formula.js";
import { AT_SOLUTION, OF_OTHER_RUN, parseNotation } from "../../problems/parts/notation.js";
import { questionFrom } from "../../problems/parts/question.js";
import { isRandom, parseSum } from "../../problems/parts/sum.js";
import { brackets, nameTex } from "./names.js";
import { ATOM, type Piece, POWER, PRODUCT, SUM, termTex } from "./term.js";

const expectation = (tex: string): string => `\\mathbb{E}\\left[${tex}\\right]`;

/** The operators that pool the iterates of a claim's window, up to the step t. */
function poolsOf(claim: Parameters<typeof windowOf>[0], t: string): Record<"least" | "mean" | "weighted", string> {
  const window = windowOf(claim);
  const [from, to] = [window === "after" ? "1" : "0", window === "before" ? `${t}-1` : t];
  const sum = `\\sum_{k=${from}}^{${to}}`;
  const weights = window === "all" ? `(${t}+1)(${t}+2)` : `${t}(${t}+1)`;
  return {
    least: `\\min_{${from}\\le k\\le ${to}}`,
    mean: `\\frac{1}{${window === "all" ? `${t}+1` : t}}${sum}`,
    weighted: `\\frac{2}{${weights}}${sum} ${window === "after" ? "k" : "(k+1)"}\\,`,
  };
}

/** What a claim says of its measure: its bound, or else its rate. */
function relationTex({ bound, rate, factor }: StatedClaim, tex: (formula: string) => string): string | undefined {
  if (bound !== undefined) return `\\;\\le\\; ${tex(bound)}`;
  if (typeof rate === "number") return `= O\\left(t^{${rate}}\\right)`;
  return rate === "linear" ? `= O\\left(r^t\\right),\\quad r ${factor ? `= ${tex(factor)}` : "< 1"}` : undefined;
}

function plainClaimTex(claim: Claim): string[] {
  const { metric = "gap", iterate = "last", bound, lowerBound } = claim;
  const at = (x: string): Piece => [
    {
      gap: `f${brackets(x)} - f^\\star`,
      "distance-squared": `\\left\\lVert ${x} - x^\\star\\right\\rVert^2`,
      "gradient-squared": `\\left\\lVert\\nabla f${brackets(x)}\\right\\rVert^2`,
    }[metric],
    metric === "gap" ? SUM : POWER,
  ];
  const symbol = (name: string): Piece => (name === "previous" ? at("x_{t-1}") : [nameTex(name), ATOM]);
  const tex = (formula: string): string => termTex(parseTerm(formula, [], String), { parts: [], symbol, step: "t" });
  const formula = bound ?? lowerBound?.bound;
  const t = formula && speaksOfHorizonOnly(formula) ? "T" : "t";
  const { least, mean, weighted } = poolsOf(claim, t);
  const [each] = at("x_k");
  const measure = {
    last: at(`x_{${t}}`)[0],
    best: `${least} ${each}`,
    average: at(`${mean} x_k`)[0],
    "weighted-average": at(`${weighted}x_k`)[0],
    "average-value": `${mean} ${metric === "gap" ? brackets(each) : each}`,
  }[iterate];
  const relation = lowerBound && !bound ? `\\;\\ge\\; ${tex(lowerBound.bound)}` : relationTex(claim, tex);
  return relation ? [`${isRandomClass(claim.class) ? expectation(measure) : measure} ${relation}`] : [];
}

/** A symbol of a claim on a sum. Unless it is one of the `constants`, it has the step as its subscript. */
function symbolOnSum(name: string, step: string, constants: readonly string[]): Piece {
  const letters = nameTex(name.replace(AT_SOLUTION, "").replace(OF_OTHER_RUN, ""));
  if (name.endsWith(AT_SOLUTION)) return [`${letters}^\\star`, POWER];
  if (name === "t" || constants.includes(name)) return [name === "t" ? step : letters, ATOM];
  const base = letters.includes("_") ? `{${letters}}` : letters;
  return name.endsWith(OF_OTHER_RUN) ? [`${base}'_{${step}}`, POWER] : [`${base}_{${step}}`, ATOM];
}

function sumClaimTex(claim: StatedClaim): string[] {
  const { iterate = "last", at, sequences } = claim;
  if (iterate === "average" || iterate === "weighted-average" || sequences) return [];
  const [question, parts] = [questionFrom(claim, 1), parseSum(claim.class)];
  const terms = [question.measure, question.start].join(" ").match(/\b[A-Za-z]\w*_\d+(?=\s*\()/g) ?? [];
  const names = [...parts.map(({ name }) => name), ...terms];
  const constants = [...Object.keys(question.hyper), "T", "k", "gap0"];
  const symbol = (name: string, step: string): Piece => symbolOnSum(name, step, constants);
  const t = isAboutHorizon(claim) ? "T" : "t";
  const tex = (text: string, step: string = t, binding = SUM): string =>
    termTex(parseNotation(text, names), { parts, symbol, step }, binding);
  const measure = (step: string, binding?: number): string =>
    parts.some(isRandom) ? expectation(tex(question.measure, step)) : tex(question.measure, step, binding);
  const { least, mean } = poolsOf(claim, t);
  const left = iterate === "last" ? measure(t) : `${iterate === "best" ? least : mean} ${measure("k", PRODUCT)}`;
  const relation = relationTex(claim, tex);
  const conditions = [
    ...(question.start ? [`${tex(question.start, "0")} \\le R^2`] : []),
    ...(at ? [`t = ${typeof at === "string" ? tex(at) : at.join(", ")}`] : []),
    ...((claim.from ?? 1) > 1 ? [`t \\ge ${claim.from}`] : []),
  ];
  if (!relation) return [];
  return [`${left} ${relation}`, ...(conditions.length > 0 ? [`\\text{for } ${conditions.join(",\\quad ")}`] : [])];
}

/**
 * A claim as lines of TeX: its inequality or its rate, and then any conditions. A superlinear rate has no lines, and
 * nor has a claim on a sum that is about a mean of the iterates.
 */
export function claimTex(claim: StatedClaim): string[] {
  return isPlain(claim) ? plainClaimTex(claim) : sumClaimTex(claim);
}
