import type { ConstantNode, FunctionNode, MathNode, OperatorNode, ParenthesisNode, SymbolNode } from "mathjs";
import { create, parseDependencies } from "mathjs/number";
import { BINARY, type Compiled, compileTerm, FUNCTIONS, type Term, UNARY } from "./arithmetic.js";
import { toMathjs } from "./formula-text.js";
import { InputError, messageOf, suggest } from "./input-error.js";
import { log2OfTerm } from "./logarithm.js";

export type Scope = Readonly<Record<string, unknown>>;

/** Arithmetic on named numbers. mathjs only parses it: what is not in our own tables cannot be evaluated. */
export interface Formula {
  text: string;
  symbols: ReadonlySet<string>;
  evaluate(scope: Scope): number;
  /** A function of `variables`, in that order, with all that depends only on `scope` worked out once. */
  compile(scope: Scope, variables: readonly string[]): Compiled;
  /** As `compile`, for the base-2 logarithm of the value, which may be too small for a double. */
  compileLog2(scope: Scope, variables: readonly string[]): Compiled;
  /** Writes the formula in mathjs's own syntax. */
  toString(): string;
}

/** A value below this may have come from a factor that lost its digits to underflow. */
const NEAR_UNDERFLOW = 1e-200;

const CONSTANTS = new Map([
  ["pi", Math.PI],
  ["e", Math.E],
]);

function toTerm(node: MathNode, symbols: Set<string>, further: readonly string[]): Term {
  const apply = (name: string, nodes: MathNode[]): Term => {
    const operands = nodes.map((operand) => toTerm(operand, symbols, further));
    if (further.includes(name)) return { name, operands };
    if (UNARY.has(name) && operands.length === 1) return { name, operands };
    if (BINARY.includes(name) && (operands.length === 2 || (operands.length > 2 && name !== "pow"))) {
      return operands.reduce((a, b) => ({ name, operands: [a, b] }));
    }
    if (UNARY.has(name) || BINARY.includes(name)) throw new Error(`${name} cannot take ${operands.length} arguments`);
    throw new Error(`"${node}" is not arithmetic`);
  };
  switch (node.type) {
    case "ConstantNode":
      if (typeof (node as ConstantNode).value !== "number") break;
      return (node as ConstantNode).value;
    case "SymbolNode": {
      const { name } = node as SymbolNode;
      if (!CONSTANTS.has(name)) symbols.add(name);
      return CONSTANTS.get(name) ?? name;
    }
    case "ParenthesisNode":
      return toTerm((node as ParenthesisNode).content, symbols, further);
    case "OperatorNode":
      return apply((node as OperatorNode).fn, (node as OperatorNode).args);
    case "FunctionNode": {
      const { fn, args } = node as FunctionNode;
      if (fn.type === "SymbolNode") return apply(fn.name, args);
    }
  }
  throw new Error(`"${node}" is not arithmetic`);
}

let parse: ((text: string) => MathNode) | undefined;

/**
 * mathjs's tree of a text as people type it. A name before a bracket is a factor, unless it is one of `functions`.
 * @internal Users have no mathjs, so its types must stay out of the package's declarations.
 */
export function parseTree(text: string, functions: readonly string[]): MathNode {
  parse ??= create({ parseDependencies }).parse;
  return parse(toMathjs(text, functions));
}

function unreadable(text: string, error: unknown): InputError {
  const shown = text.length > 200 ? `${text.slice(0, 200)}…` : text;
  return new InputError(`Cannot read the formula "${shown}": ${messageOf(error).replace(/([^.?])$/, "$1.")}`);
}

/** The term of a formula that may also call the `further` functions, once `rewrite` has put its notation in calls. */
export function parseTerm(text: string, further: readonly string[], rewrite: (text: string) => string): Term {
  try {
    return toTerm(parseTree(rewrite(text), [...FUNCTIONS, ...further]), new Set(), further);
  } catch (error) {
    throw unreadable(text, error);
  }
}

const parsed = new Map<string, Formula>();

export function parseFormula(text: string): Formula {
  let formula = parsed.get(text);
  if (!formula) {
    formula = readFormula(text);
    parsed.set(text, formula);
  }
  return formula;
}

function readFormula(text: string): Formula {
  const symbols = new Set<string>();
  let tree: MathNode;
  let term: Term;
  try {
    tree = parseTree(text, FUNCTIONS);
    term = toTerm(tree, symbols, []);
  } catch (error) {
    throw unreadable(text, error);
  }
  const compile = (scope: Scope, variables: readonly string[]): Compiled =>
    compileTerm(term, variables, (symbol) => {
      const value = Object.hasOwn(scope, symbol) ? scope[symbol] : undefined;
      if (typeof value === "number" || typeof value === "boolean") return Number(value);
      const known = Object.keys(scope).filter((key) => typeof scope[key] === "number");
      throw unknownSymbol(text, symbol, [...variables, ...known]);
    });
  return {
    text,
    symbols,
    evaluate: (scope) => compile(scope, [])([]),
    compile,
    compileLog2(scope, variables) {
      const compiled = compile(scope, variables);
      return (values) => {
        const value = compiled(values);
        if (!(value >= 0 && value < NEAR_UNDERFLOW)) return Math.log2(value);
        return log2OfTerm(term, (symbol) => values[variables.indexOf(symbol)] ?? Number(scope[symbol]));
      };
    },
    toString: () => tree.toString().replace(/\bln\(/g, "log("),
  };
}

export function unknownSymbol(text: string, symbol: string, known: readonly string[]): InputError {
  const first = known.find((name) => symbol.startsWith(name) && known.includes(symbol.slice(name.length)));
  const choices = text.includes(`${symbol}(`) ? [...FUNCTIONS, ...known] : known;
  const advice = first ? `Did you mean "${first} * ${symbol.slice(first.length)}"?` : suggest(symbol, choices);
  return new InputError(`The formula "${text}" has the unknown symbol "${symbol}". ${advice}`);
}

/** Throws unless the formula parses and uses only the `known` symbols. */
export function requireSymbols(text: string, known: readonly string[]): void {
  for (const symbol of parseFormula(text).symbols) {
    if (!known.includes(symbol)) throw unknownSymbol(text, symbol, known);
  }
}
