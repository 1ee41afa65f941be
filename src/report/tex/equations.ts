import { precedenceOf, type Row, rowsOf } from "../../equations/print.js";
import { type Block, type Call, type Expression, isCall, type Name } from "../../equations/syntax.js";
import { brackets, escaped, nameTex, numberTex } from "./names.js";

const OPERATORS = new Map(
  Object.entries({
    or: "\\text{ or }",
    and: "\\text{ and }",
    smaller: "<",
    smallerEq: "\\le",
    larger: ">",
    largerEq: "\\ge",
    equal: "=",
    unequal: "\\ne",
    add: "+",
    subtract: "-",
    matmul: "\\times",
  }),
);

const indexedTex = ({ name, index }: Name): string => nameTex(name, index && nameTex(index));

/** Only a name, a number or a call stands bare under a power. */
const POWER_BASE = 10;

function bracketed(expression: Expression, needed: number): string {
  const tex = expressionTex(expression);
  // A fraction's bar is its bracket, except under a power.
  const isBare = precedenceOf(expression) >= needed || (isCall(expression, "divide") && needed < POWER_BASE);
  return isBare ? tex : brackets(tex);
}

/** A thin space would let a number or a word run into the factor beside it. */
const needsDot = (left: string, right: string): boolean =>
  /^(\{?\d|\\mathit)/.test(right) || /\\mathit\{[^{}]*\}$/.test(left);

function callTex(expression: Call): string {
  const { name, operands } = expression;
  const [a, b, c] = operands.map(expressionTex);
  const precedence = precedenceOf(expression);
  const [left, right] = [0, 1].map((k) => operands[k] && bracketed(operands[k], precedence + k));
  const operator = OPERATORS.get(name);
  if (operator) return `${left} ${operator} ${right}`;
  if (name === "multiply") return `${left} ${needsDot(left, right) ? "\\cdot" : "\\,"} ${right}`;
  if (name === "divide") return `\\frac{${a}}{${b}}`;
  if (name === "pow") return `${bracketed(operands[0], POWER_BASE)}^{${b}}`;
  if (name === "transpose") return `${bracketed(operands[0], POWER_BASE)}^{\\top}`;
  if (name === "negate" || name === "not") return `${name === "not" ? "\\text{not }" : "-"}${left}`;
  if (name === "select") return `\\begin{cases}${b} & \\text{if } ${a} \\\\ ${c} & \\text{otherwise}\\end{cases}`;
  if (name === "sqrt") return `\\sqrt{${a}}`;
  if (name === "abs") return `\\left|${a}\\right|`;
  // Bars that stretch would shrink to the height of a small letter.
  if (name === "norm" && !b)
    return operands[0].kind === "name" ? `\\lVert ${a}\\rVert` : `\\left\\lVert ${a}\\right\\rVert`;
  return `\\operatorname{${name}}\\left(${operands.map(expressionTex).join(", ")}\\right)`;
}

function expressionTex(expression: Expression): string {
  if (expression.kind === "call") return callTex(expression);
  if (expression.kind === "name") return indexedTex(expression);
  if (expression.kind === "word") return `\\text{${escaped(expression.value)}}`;
  return numberTex(expression.value);
}

function rowTex({ depth, keyword, target, value }: Row): string {
  const parts = [
    keyword && `\\textbf{${escaped(keyword)} }`,
    target && `${indexedTex(target)} \\leftarrow`,
    value && expressionTex(value),
  ];
  return `{}${"\\quad ".repeat(depth)}${parts.filter(Boolean).join(" ")}`;
}

/** One formula for each line that `printEquations` gives. */
export function equationsTex(block: Block): string[] {
  return rowsOf(block).map(rowTex);
}
