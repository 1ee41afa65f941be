import { type Claim, type Measure, speaksOfHorizonOnly, windowOf } from "../contract/claim.js";
import { parseFormula } from "../math/formula.js";

export const SYMBOLS = new Map([
  ["learningRate", "\\eta"],
  ["momentum", "\\beta"],
  ["beta1", "\\beta_1"],
  ["beta2", "\\beta_2"],
  ["c1", "c_1"],
  ["c2", "c_2"],
  ["batchSize", "b"],
  ["gap0", "\\Delta_0"],
]);

function measureTex(measure: Measure, t: string): string {
  const { metric = "gap", iterate = "last" } = measure;
  const at = (x: string): string =>
    ({
      gap: `f\\left(${x}\\right) - f^\\star`,
      "distance-squared": `\\left\\lVert ${x} - x^\\star\\right\\rVert^2`,
      "gradient-squared": `\\left\\lVert\\nabla f\\left(${x}\\right)\\right\\rVert^2`,
    })[metric];
  const window = windowOf(measure);
  const [from, to] = [window === "after" ? "1" : "0", window === "before" ? `${t}-1` : t];
  const sum = `\\sum_{k=${from}}^{${to}}`;
  const mean = `\\frac{1}{${window === "all" ? `${t}+1` : t}}${sum}`;
  const weights = window === "all" ? `(${t}+1)(${t}+2)` : `${t}(${t}+1)`;
  return {
    last: at(`x_{${t}}`),
    best: `\\min_{${from}\\le k\\le ${to}} ${at("x_k")}`,
    average: at(`${mean} x_k`),
    "weighted-average": at(`\\frac{2}{${weights}}${sum} ${window === "after" ? "k" : "(k+1)"}\\,x_k`),
    "average-value": metric === "gap" ? `${mean}\\bigl(${at("x_k")}\\bigr)` : `${mean} ${at("x_k")}`,
  }[iterate];
}

function formulaTex(formula: string, measure: Measure): string {
  const previous = measureTex({ metric: measure.metric }, "t-1");
  return parseFormula(formula)
    .toTex()
    .replace(/\\cdot(?!\s*\{?\s*[\d.])|~/g, "\\,")
    .replace(/(?<![\\\w]|\\mathrm\{|\\_)[A-Za-z](\w|\\_)+/g, (name) => {
      if (name === "previous") return (measure.metric ?? "gap") === "gap" ? `\\bigl(${previous}\\bigr)` : previous;
      return SYMBOLS.get(name) ?? `\\mathit{${name}}`;
    })
    .replace(/\\mathrm\{theta\}\\left\(([^()]*)\\right\)/g, "\\theta_{$1}")
    .replace(/\{(\\theta_\{[^{}]*\})\}\^/g, "$1^");
}

/** A claim's inequality, or else its rate. A claim of neither kind has none. */
export function claimTex(claim: Claim, random: boolean): string | undefined {
  const formula = claim.bound ?? claim.lowerBound?.bound;
  const measure = measureTex(claim, formula && speaksOfHorizonOnly(formula) ? "T" : "t");
  const left = random ? `\\mathbb{E}\\left[${measure}\\right]` : measure;
  if (formula) return `${left} \\;${claim.bound ? "\\le" : "\\ge"}\\; ${formulaTex(formula, claim)}`;
  if (typeof claim.rate === "number") return `${left} = O\\left(t^{${claim.rate}}\\right)`;
  if (claim.rate !== "linear") return undefined;
  return `${left} = O\\left(r^t\\right),\\quad r ${claim.factor ? `= ${formulaTex(claim.factor, claim)}` : "< 1"}`;
}
