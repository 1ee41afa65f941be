import type { ConstantNode, FunctionNode, MathNode, OperatorNode, ParenthesisNode, SymbolNode } from "mathjs";
import { create, parseDependencies } from "mathjs/number";
import { toMathjs } from "./formula-text.js";
import { InputError, messageOf, suggest } from "./input-error.js";
import { theta } from "./theta.js";

export type Scope = Readonly<Record<string, unknown>>;
export type Compiled = (values: ArrayLike<number>) => number;

/** Arithmetic on named numbers. mathjs only parses it: what is not in the tables below cannot be evaluated. */
export interface Formula {
  text: string;
  symbols: ReadonlySet<string>;
  evaluate(scope: Scope): number;
  /** A function of `variables`, in that order, with all that depends only on `scope` worked out once. */
  compile(scope: Scope, variables: readonly string[]): Compiled;
  /** In mathjs's own syntax. */
  toString(): string;
  toTex(): string;
}

const CONSTANTS = new Map([
  ["pi", Math.PI],
  ["e", Math.E],
]);

const MATH_NAMES = "sqrt cbrt exp expm1 log log1p log2 log10 abs sign floor ceil sin cos tan atan sinh cosh tanh";
const UNARY = new Map<string, (a: number) => number>([
  ...MATH_NAMES.split(" ").map((name) => [name, Math[name as "sqrt"]] as const),
  ["ln", Math.log],
  ["theta", theta],
  ["unaryMinus", (a) => -a],
  ["unaryPlus", (a) => a],
]);

/** One closure for each operator, so that each is compiled with its arithmetic inline. */
const BINARY = new Map<string, (a: Compiled, b: Compiled) => Compiled>([
  ["add", (a, b) => (v) => a(v) + b(v)],
  ["subtract", (a, b) => (v) => a(v) - b(v)],
  ["multiply", (a, b) => (v) => a(v) * b(v)],
  ["divide", (a, b) => (v) => a(v) / b(v)],
  ["pow", (a, b) => (v) => power(a(v), b(v))],
  ["min", (a, b) => (v) => Math.min(a(v), b(v))],
  ["max", (a, b) => (v) => Math.max(a(v), b(v))],
]);

const FUNCTIONS = [...MATH_NAMES.split(" "), "ln", "theta", "min", "max", "pow"];

function power(base: number, exponent: number): number {
  return exponent === 2 ? base * base : base ** exponent;
}

type Term = number | string | { name: string; operands: Term[] };

function toTerm(node: MathNode, symbols: Set<string>): Term {
  const apply = (name: string, nodes: MathNode[]): Term => {
    const operands = nodes.map((operand) => toTerm(operand, symbols));
    if (UNARY.has(name) && operands.length === 1) return { name, operands };
    if (BINARY.has(name) && (operands.length === 2 || (operands.length > 2 && name !== "pow"))) {
      return operands.reduce((a, b) => ({ name, operands: [a, b] }));
    }
    if (UNARY.has(name) || BINARY.has(name)) throw new Error(`${name} cannot take ${operands.length} arguments`);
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
      return toTerm((node as ParenthesisNode).content, symbols);
    case "OperatorNode":
      return apply((node as OperatorNode).fn, (node as OperatorNode).args);
    case "FunctionNode": {
      const { fn, args } = node as FunctionNode;
      if (fn.type === "SymbolNode") return apply(fn.name, args);
    }
  }
  throw new Error(`"${node}" is not arithmetic`);
}

function compileTerm(term: Term, lookUp: (symbol: string) => number | Compiled): number | Compiled {
  if (typeof term === "number") return term;
  if (typeof term === "string") return lookUp(term);
  const operands = term.operands.map((operand) => compileTerm(operand, lookUp));
  const [a, b] = operands.map(asCompiled);
  const unary = UNARY.get(term.name);
  const compiled: Compiled = unary ? (v) => unary(a(v)) : (BINARY.get(term.name)?.(a, b) as Compiled);
  return operands.every((operand) => typeof operand === "number") ? compiled([]) : compiled;
}

function asCompiled(value: number | Compiled): Compiled {
  return typeof value === "number" ? () => value : value;
}

let parse: ((text: string) => MathNode) | undefined;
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
  parse ??= create({ parseDependencies }).parse;
  const symbols = new Set<string>();
  let tree: MathNode;
  let term: Term;
  try {
    tree = parse(toMathjs(text, FUNCTIONS));
    term = toTerm(tree, symbols);
  } catch (error) {
    const shown = text.length > 200 ? `${text.slice(0, 200)}…` : text;
    throw new InputError(`Cannot read the formula "${shown}": ${messageOf(error).replace(/([^.?])$/, "$1.")}`);
  }
  const compile = (scope: Scope, variables: readonly string[]): number | Compiled =>
    compileTerm(term, (symbol) => {
      const index = variables.indexOf(symbol);
      if (index >= 0) return (v) => v[index];
      const value = Object.hasOwn(scope, symbol) ? scope[symbol] : undefined;
      if (typeof value === "number" || typeof value === "boolean") return Number(value);
      const known = Object.keys(scope).filter((key) => typeof scope[key] === "number");
      throw unknownSymbol(text, symbol, [...variables, ...known]);
    });
  return {
    text,
    symbols,
    evaluate: (scope) => compile(scope, []) as number,
    compile: (scope, variables) => asCompiled(compile(scope, variables)),
    toString: () => tree.toString().replace(/\bln\(/g, "log("),
    toTex() {
      // mathjs puts needless brackets round the factors of an implicit product.
      tree.traverse((node) => Object.assign(node, node.type === "OperatorNode" && { implicit: false }));
      return tree.toTex({ parenthesis: "auto" });
    },
  };
}

function unknownSymbol(text: string, symbol: string, known: readonly string[]): InputError {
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
