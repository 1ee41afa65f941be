import type {
  AccessorNode,
  ConditionalNode,
  ConstantNode,
  FunctionNode,
  MathNode,
  OperatorNode,
  ParenthesisNode,
  RelationalNode,
  SymbolNode,
} from "mathjs";
import { parseTree } from "../math/formula.js";
import { FUNCTIONS, INFIX } from "./operations.js";
import { call, type Expression, named, number } from "./syntax.js";

const GREEK: Record<string, string> = {
  α: "alpha",
  β: "beta",
  γ: "gamma",
  δ: "delta",
  ε: "epsilon",
  η: "learningRate",
  θ: "theta",
  λ: "lambda",
  μ: "mu",
  ν: "nu",
  π: "pi",
  ρ: "rho",
  σ: "sigma",
  τ: "tau",
};

const SIGNS: Record<string, string> = {
  "←": "=",
  ":=": "=",
  "⊙": "*",
  "⋅": "*",
  "≤": "<=",
  "≥": ">=",
  "≠": "!=",
  ᵀ: "'",
  ᵗ: "^t ",
};

/** Spells out what people paste from papers. Subscript digits join their name, and m̂ is `mHat`. */
export function plainSpelling(text: string): string {
  return text
    .normalize("NFD")
    .replaceAll("=\u0338", "!=")
    .replace(/[₀-₉ϵϑµ\u00a0]/g, (character) => character.normalize("NFKC"))
    .replaceAll("\u0302", "Hat")
    .replace(/√\s*([α-ω]\d*)/g, "√($1)")
    .replace(/([α-ω])(?:_?(\d+))?/g, (whole, letter, digits = "") =>
      letter in GREEK ? ` ${GREEK[letter]}${digits} ` : whole,
    )
    .replace(/[−\p{Dash_Punctuation}]/gu, "-")
    .replace(/:=|[←⊙⋅≤≥ᵀᵗ]/g, (sign) => SIGNS[sign])
    .replace(/‖([^‖]+)‖/g, " norm($1)")
    .replace(/\|([^|]+)\|/g, " abs($1)");
}

/** mathjs has no `@`, so its `.*`, which has the same precedence, stands for the matrix product. */
const OPERATORS: Record<string, string> = {
  dotMultiply: "matmul",
  ctranspose: "transpose",
  unaryMinus: "negate",
  not: "not",
  mod: "mod",
};

function convertCall(name: string, operands: Expression[]): Expression {
  const [least, most] = FUNCTIONS.get(name) ?? [];
  if (least === undefined || most === undefined) throw new Error(`${name} is not a function`);
  if (operands.length < least || operands.length > most) {
    throw new Error(`${name} takes ${least}${most > least ? ` or ${most > 2 ? "more" : most}` : ""} arguments`);
  }
  if (name === "dot") return call("sum", call("multiply", ...operands));
  if (most === Infinity && operands.length > 2) return operands.reduce((a, b) => call(name, a, b));
  return call(name === "ln" ? "log" : name, ...operands);
}

function convertOperator(node: OperatorNode): Expression | undefined {
  const { fn, args, isPercentage } = node as OperatorNode & { isPercentage?: boolean };
  const operator: string = fn;
  if (isPercentage) return undefined;
  if (operator === "divide" && (args[1] as OperatorNode).implicit) {
    throw new Error("it is unclear where the divisor ends. Add brackets or a *");
  }
  if (operator === "unaryPlus") return convert(args[0]);
  const name = INFIX.has(operator) ? operator : OPERATORS[operator];
  return name ? call(name, ...args.map(convert)) : undefined;
}

/** mathjs only parses. Its tree is copied into ours through a list of allowed nodes, and is never evaluated. */
function convert(node: MathNode): Expression {
  switch (node.type) {
    case "ConstantNode": {
      const value: unknown = (node as ConstantNode).value;
      if (typeof value === "string") return { kind: "word", value };
      if (typeof value === "number" || typeof value === "boolean") return number(Number(value));
      break;
    }
    case "SymbolNode":
      return named((node as SymbolNode).name);
    case "ParenthesisNode":
      return convert((node as ParenthesisNode).content);
    case "OperatorNode": {
      const converted = convertOperator(node as OperatorNode);
      if (converted) return converted;
      break;
    }
    case "ConditionalNode": {
      const { condition, trueExpr, falseExpr } = node as ConditionalNode;
      return call("select", ...[condition, trueExpr, falseExpr].map(convert));
    }
    case "RelationalNode": {
      const { conditionals, params } = node as RelationalNode;
      return conditionals
        .map((name, k) => call(name, convert(params[k]), convert(params[k + 1])))
        .reduce((a, b) => call("and", a, b));
    }
    case "FunctionNode": {
      const { fn, args } = node as FunctionNode;
      if (fn.type === "SymbolNode") return convertCall(fn.name, args.map(convert));
      break;
    }
    case "AccessorNode": {
      const { object, index } = node as AccessorNode;
      const [axis, ...others] = index.dimensions;
      if (object.type !== "SymbolNode" || axis?.type !== "SymbolNode" || others.length > 0) break;
      return { ...named((object as SymbolNode).name), index: (axis as SymbolNode).name };
    }
  }
  throw new Error(`"${node}" is not arithmetic`);
}

const CALLABLE = [...FUNCTIONS.keys(), "and", "or", "not"];

/** Throws a plain error, to which the caller adds the line. */
export function parseExpression(text: string): Expression {
  return convert(parseTree(text.replace(/\.([*/^])/g, "$1").replaceAll("@", " .* "), CALLABLE));
}
