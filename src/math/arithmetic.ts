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

/** In the order of the cases of `execute`. */
export const BINARY = ["add", "subtract", "multiply", "divide", "pow", "min", "max"];

export const FUNCTIONS = [...MATH_FUNCTIONS, "ln", "theta", "min", "max", "pow"];

/** registers[to] ← registers[left] ∘ registers[right]. */
interface Instruction {
  binary: number;
  unary?: (a: number) => number;
  left: number;
  right: number;
  to: number;
}

function execute({ binary, unary, left, right, to }: Instruction, registers: number[]): void {
  const a = registers[left];
  const b = registers[right];
  if (unary) registers[to] = unary(a);
  else if (binary === 0) registers[to] = a + b;
  else if (binary === 1) registers[to] = a - b;
  else if (binary === 2) registers[to] = a * b;
  else if (binary === 3) registers[to] = a / b;
  else if (binary === 4) registers[to] = b === 2 ? a * a : a ** b;
  else registers[to] = binary === 5 ? Math.min(a, b) : Math.max(a, b);
}

/**
 * A bound is evaluated at every step, so a term becomes a flat list of instructions, in which all that does not depend
 * on the variables has been worked out already.
 */
export function compileTerm(
  term: Term,
  variables: readonly string[],
  constantOf: (symbol: string) => number,
): Compiled {
  const registers = variables.map(() => Number.NaN);
  const varying = new Set(variables.keys());
  const program: Instruction[] = [];
  const emit = (part: Term): number => {
    if (typeof part === "string" && variables.includes(part)) return variables.indexOf(part);
    if (typeof part !== "object") return registers.push(typeof part === "number" ? part : constantOf(part)) - 1;
    const [left, right = left] = part.operands.map(emit);
    const to = registers.push(Number.NaN) - 1;
    const instruction = { binary: BINARY.indexOf(part.name), unary: UNARY.get(part.name), left, right, to };
    if (varying.has(left) || varying.has(right)) {
      varying.add(to);
      program.push(instruction);
    } else execute(instruction, registers);
    return to;
  };
  const result = emit(term);
  return (values) => {
    for (let i = 0; i < variables.length; i++) registers[i] = values[i];
    for (let k = 0; k < program.length; k++) execute(program[k], registers);
    return registers[result];
  };
}
