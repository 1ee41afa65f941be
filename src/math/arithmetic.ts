import { theta } from "./theta.js";

/** A number, a symbol, or one of the operations below. */
export type Term = number | string | { name: string; operands: Term[] };
export type Compiled = (values: ArrayLike<number>) => number;

const MATH_NAMES = "sqrt cbrt exp expm1 log log1p log2 log10 abs sign floor ceil sin cos tan atan sinh cosh tanh";

/** The functions of one number that are JavaScript's own. */
export const MATH_FUNCTIONS = MATH_NAMES.split(" ");

export const UNARY = new Map<string, (a: number) => number>([
  ...MATH_FUNCTIONS.map((name) => [name, Math[name as "sqrt"]] as const),
  ["ln", Math.log],
  ["theta", theta],
  ["unaryMinus", (a) => -a],
  ["unaryPlus", (a) => a],
]);

const BINARY_SOURCES = new Map<string, (a: string, b: string) => string>([
  ["add", (a, b) => `${a} + ${b}`],
  ["subtract", (a, b) => `${a} - ${b}`],
  ["multiply", (a, b) => `${a} * ${b}`],
  ["divide", (a, b) => `${a} / ${b}`],
  ["pow", (a, b) => `${b} === 2 ? ${a} * ${a} : ${a} ** ${b}`],
  ["min", (a, b) => `Math.min(${a}, ${b})`],
  ["max", (a, b) => `Math.max(${a}, ${b})`],
]);

export const BINARY = [...BINARY_SOURCES.keys()];

export const FUNCTIONS = [...MATH_FUNCTIONS, "ln", "theta", "min", "max", "pow"];

/** Makes a term's function from its numbers and its functions of one number. Terms of the same form share one. */
type Factory = (inputs: readonly unknown[]) => Compiled;

const factories = new Map<string, Factory>();

/**
 * A bound is evaluated at every step, so a term becomes JavaScript, in which all that does not depend on the variables
 * is worked out once. The source is put together from the strings in this file and from indices. No name or number of
 * the formula reaches it.
 */
export function compileTerm(
  term: Term,
  variables: readonly string[],
  constantOf: (symbol: string) => number,
): Compiled {
  const inputs: unknown[] = [];
  const varying = new Set<string>();
  let once = "";
  let always = "";
  let count = 0;
  const define = (source: string, varies: boolean): string => {
    const register = `r${count++}`;
    if (varies) {
      varying.add(register);
      always += `const ${register} = ${source};`;
    } else once += `const ${register} = ${source};`;
    return register;
  };
  const input = (value: unknown): string => define(`inputs[${inputs.push(value) - 1}]`, false);
  const emit = (part: Term): string => {
    if (typeof part === "number") return input(part);
    if (typeof part === "string") {
      return variables.includes(part) ? define(`values[${variables.indexOf(part)}]`, true) : input(constantOf(part));
    }
    const [a, b = a] = part.operands.map(emit);
    const source = BINARY_SOURCES.get(part.name)?.(a, b) ?? `${input(UNARY.get(part.name))}(${a})`;
    return define(source, varying.has(a) || varying.has(b));
  };
  const result = emit(term);
  const body = `${once} return (values) => { ${always} return ${result}; };`;
  let factory = factories.get(body);
  if (!factory) {
    factory = new Function("inputs", body) as Factory;
    factories.set(body, factory);
  }
  return factory(inputs);
}
