import type { Term } from "../../math/arithmetic.js";
import type { Part } from "../../problems/parts/sum.js";
import { brackets, nameTex, numberTex } from "./names.js";

/** How tightly a piece of TeX binds. An operand that binds less tightly than its place needs gets brackets. */
export const [SUM, PRODUCT, POWER, ATOM] = [0, 1, 2, 3];
export type Piece = readonly [tex: string, binding: number];

interface Context {
  /** The parts of a sum, which the term may call by their names. */
  parts: readonly Part[];
  /** The step of which the term speaks, in TeX. */
  step: string;
  symbol(name: string, step: string): Piece;
}

/** The parser has put their values in place of these names. */
const CONSTANTS = new Map([
  [Math.PI, "\\pi"],
  [Math.E, "e"],
]);

const FENCES = new Map([
  ["abs", ["|", "|"]],
  ["floor", ["\\lfloor", "\\rfloor"]],
  ["ceil", ["\\lceil", "\\rceil"]],
  ["innerProduct", ["\\langle", "\\rangle"]],
]);

function pieceOf(term: Term, context: Context): Piece {
  if (typeof term === "string") return context.symbol(term, context.step);
  if (typeof term === "number")
    return [CONSTANTS.get(term) ?? numberTex(term), String(term).includes("e") ? PRODUCT : ATOM];
  const { name, operands } = term;
  const at = (index: number, binding = SUM): string => termTex(operands[index], context, binding);
  const [open, close] = FENCES.get(name) ?? [];
  if (open) return [`\\left${open} ${operands.map((_, i) => at(i)).join(", ")}\\right${close}`, ATOM];
  const part = context.parts.find((each) => each.name === operands[0]);
  const [own, step] = [nameTex(String(operands[0])), operands.length > 2 ? `${at(2, PRODUCT)} ` : ""];
  const call = (head: string, ...indices: number[]): Piece => [
    head + brackets(indices.map((i) => at(i)).join(", ")),
    ATOM,
  ];
  switch (name) {
    case "add":
      return [`${at(0)} + ${at(1)}`, SUM];
    case "subtract":
      return [`${at(0)} - ${at(1, PRODUCT)}`, SUM];
    case "unaryMinus":
      return [`-${at(0, PRODUCT)}`, SUM];
    case "unaryPlus":
      return pieceOf(operands[0], context);
    case "multiply":
      return [
        `${at(0, PRODUCT)}${/^\{?[\d.]|^\\frac/.test(at(1, PRODUCT)) ? "\\cdot " : "\\,"}${at(1, PRODUCT)}`,
        PRODUCT,
      ];
    case "divide":
      return [`\\frac{${at(0)}}{${at(1)}}`, PRODUCT];
    case "pow":
      return [`${at(0, ATOM)}^{${at(1)}}`, POWER];
    case "sqrt":
      return [`\\sqrt{${at(0)}}`, POWER];
    case "squaredNorm":
      return [`\\left\\lVert ${at(0)}\\right\\rVert^2`, POWER];
    case "theta":
      return [`\\theta_{${at(0)}}`, ATOM];
    case "atStep":
      return pieceOf(operands[0], { ...context, step: at(1) });
    case "grad":
      if (part?.class.kind === "operator") return call(own, 1);
      return call(part?.class.multivalued ? `${own}'` : `\\nabla ${own}`, 1);
    case "prox":
    case "resolvent":
    case "project":
      if (part?.class.kind === "set") return call(`P_{${own}}`, 1);
      return call(`${part?.class.kind === "function" ? "\\operatorname{prox}" : "J"}_{${step}${own}}`, 1);
    default: {
      const isPart =
        name === "F" || context.parts.some((each) => each.name === name.replace(/_\d+$/, "") || each.name === name);
      return call(isPart ? nameTex(name) : `\\operatorname{${name}}`, ...operands.keys());
    }
  }
}

/** A formula's term in TeX, with brackets if it binds less tightly than `binding`. */
export function termTex(term: Term, context: Context, binding = SUM): string {
  const [tex, own] = pieceOf(term, context);
  return own < binding ? brackets(tex) : tex;
}
