import { MATH_FUNCTIONS } from "../math/arithmetic.js";
import type { Vector } from "../math/vector.js";
import {
  type Combination,
  INPUT_IDS,
  type Instruction,
  type Kernel,
  type Loop,
  NEUTRAL,
  type Phase,
  repeats,
  type Value,
  type Variable,
  variablesIn,
} from "./kernel.js";
import { MATRIX_FUNCTIONS } from "./matrix.js";
import { COMPARISONS, INFIX } from "./operations.js";
import { sizeOf, withAxesOf } from "./shapes.js";

// The JavaScript target. Its source is put together from the fixed strings in this file, variables' ids and printed
// numbers. No name or other text of the equations reaches it.

/** Scalars and arrays are both indexed by variable id. With `present` false, only the scalar work is done. */
export type PhaseFunction = (
  x: Vector,
  g: Vector,
  from: number,
  size: number,
  scalars: Vector,
  arrays: readonly Vector[],
  sides: Int32Array,
  present: boolean,
) => void;

export interface JavaScriptKernel extends Kernel {
  sources: string[];
  functions: PhaseFunction[];
  sides: Int32Array;
  /** The variables that need memory. Any other array lives one entry at a time, inside one loop. */
  stored: Variable[];
}

function operation(name: string, [a, b, c]: string[]): string {
  if (MATH_FUNCTIONS.includes(name)) return `Math.${name}(${a})`;
  if (COMPARISONS.includes(name)) return `${a} ${INFIX.get(name)?.[0]} ${b} ? 1 : 0`;
  const sources: Record<string, string> = {
    negate: `-${a}`,
    not: `${a} === 0 ? 1 : 0`,
    add: `${a} + ${b}`,
    subtract: `${a} - ${b}`,
    multiply: `${a} * ${b}`,
    divide: `${a} / ${b}`,
    divideOrZero: `${b} === 0 ? 0 : ${a} / ${b}`,
    pow: b === "(2)" ? `${a} * ${a}` : `${a} ** ${b}`,
    mod: `${a} - ${b} * Math.floor(${a} / ${b})`,
    min: `Math.min(${a}, ${b})`,
    max: `Math.max(${a}, ${b})`,
    equal: `${a} === ${b} ? 1 : 0`,
    unequal: `${a} !== ${b} ? 1 : 0`,
    and: `${a} !== 0 && ${b} !== 0 ? 1 : 0`,
    or: `${a} !== 0 || ${b} !== 0 ? 1 : 0`,
    clip: `Math.max(${b}, Math.min(${c}, ${a}))`,
    select: `${a} !== 0 ? ${b} : ${c}`,
  };
  return sources[name];
}

function combination(combine: Combination, total: string, term: string): string {
  return `${total} = ${operation(combine === "sum" ? "add" : combine, [total, term])};`;
}

function instructionsIn(instructions: Instruction[]): Instruction[] {
  return instructions.flatMap((one) => {
    if (one.kind === "if") return instructionsIn([...one.body, ...one.otherwise]);
    return one.kind === "repeat" ? instructionsIn(one.body) : one;
  });
}

function variablesOfLoop({ stores }: Loop): Variable[] {
  return [...new Set(stores.flatMap(({ target, value }) => [...variablesIn(value), target]))];
}

function storedVariables({ variables, phases }: Kernel): Set<Variable> {
  const stored = new Set(variables.filter(({ role }) => role === "state"));
  const met = new Set<Variable>();
  for (const { instructions, exchange } of phases) {
    if (exchange) stored.add(exchange.source).add(exchange.target);
    for (const one of instructionsIn(instructions)) {
      if (one.kind === "matrix") for (const variable of [one.target, ...one.operands]) stored.add(variable);
      if (one.kind !== "loop") continue;
      for (const variable of variablesOfLoop(one)) (met.has(variable) ? stored : met).add(variable);
      for (const { target, combine } of one.stores) if (combine) stored.add(target);
    }
  }
  return new Set([...stored].filter(({ role, shape }) => shape.length > 0 && role !== "input"));
}

class PhaseWriter {
  private readonly lines: string[] = [];
  private readonly scalars = new Set<Variable>();
  private readonly changed = new Set<Variable>();
  private readonly arrays = new Set<Variable>();
  private temporaries = 0;
  private readonly kernel: Kernel;
  private readonly stored: ReadonlySet<Variable>;
  private readonly sides: number[];

  constructor(kernel: Kernel, stored: ReadonlySet<Variable>, sides: number[]) {
    this.kernel = kernel;
    this.stored = stored;
    this.sides = sides;
  }

  write({ instructions }: Phase): string {
    this.block(instructions);
    const kept = [...this.changed].filter(({ role }) => role === "state" || this.kernel.phases.length > 1);
    return [
      ...[...this.scalars].map(({ id }) => `let v${id} = scalars[${id}];`),
      ...[...this.arrays].map(({ id }) => `const a${id} = arrays[${id}];`),
      ...this.lines,
      ...kept.map(({ id, own, role }) => `${own && role === "state" ? "if (present) " : ""}scalars[${id}] = v${id};`),
    ].join("\n");
  }

  private scalar(variable: Variable, changes = false): string {
    this.scalars.add(variable);
    if (changes) this.changed.add(variable);
    return `v${variable.id}`;
  }

  private array(variable: Variable): string {
    if (variable.role === "input") return variable.id === INPUT_IDS.x ? "x" : "g";
    this.arrays.add(variable);
    return `a${variable.id}`;
  }

  private side(length: number): string {
    return `sides[${this.sides.push(length) - 1}]`;
  }

  private constant(source: string): string {
    this.lines.push(`const c${this.temporaries} = ${source};`);
    return `c${this.temporaries++}`;
  }

  /** Each operation gets a line, so an operand that is used twice is worked out once. */
  private value(value: Value): string {
    if (value.kind === "number") return `(${Number(value.value)})`;
    if (value.kind === "read")
      return value.variable.shape.length === 0 ? this.scalar(value.variable) : `e${value.variable.id}`;
    const operands = value.operands.map((operand) => this.value(operand));
    return this.constant(operation(value.name, operands));
  }

  private block(instructions: Instruction[]): void {
    const { lines } = this;
    for (const one of instructions) {
      if (one.kind === "loop") this.loop(one);
      else if (one.kind === "scalar") lines.push(`${this.scalar(one.target, true)} = ${this.value(one.value)};`);
      else if (one.kind === "matrix") {
        const operands = [one.target, ...one.operands].map((v) =>
          v.shape.length > 0 ? this.array(v) : this.scalar(v),
        );
        lines.push(`if (present) matrix.${one.name}(${[...operands, ...one.sides.map((side) => this.side(side))]});`);
      } else if (one.kind === "if") {
        lines.push(`if (${this.value(one.condition)} !== 0) {`);
        this.block(one.body);
        lines.push("} else {");
        this.block(one.otherwise);
        lines.push("}");
      } else {
        lines.push(`for (let left = repeats(${this.value(one.count)}); left > 0; left--) {`);
        this.block(one.body);
        lines.push("}");
      }
    }
  }

  /** Opens the `for` statements, and returns how many. Neighbouring axes that every array treats alike share one. */
  private openLoops(loop: Loop, arrays: Variable[]): { depth: number; entry(variable: Variable): string } {
    const axes: { length: number; users: Variable[] }[] = [];
    for (const [k, length] of loop.shape.entries()) {
      if (length === 1) continue;
      const users = arrays.filter(({ shape }) => withAxesOf(shape, loop.shape)?.[k] !== 1);
      const last = axes.at(-1);
      if (last?.users.length === users.length && users.every((user) => last.users.includes(user)))
        last.length *= length;
      else axes.push({ length, users });
    }
    if (axes.length === 0) axes.push({ length: 1, users: arrays });
    const size = sizeOf(this.kernel.variables[INPUT_IDS.x].shape);
    const lengths = axes.map(({ length }) => (length === size ? "size" : this.constant(this.side(length))));
    for (const [k, length] of lengths.entries()) this.lines.push(`for (let i${k} = 0; i${k} < ${length}; i${k}++) {`);
    const entry = (variable: Variable): string => {
      const index = axes.reduce(
        (sum, { users }, k) => (!users.includes(variable) ? sum : sum ? `(${sum}) * ${lengths[k]} + i${k}` : `i${k}`),
        "",
      );
      return `${this.array(variable)}[${variable.role === "input" ? "from + " : ""}${index || 0}]`;
    };
    return { depth: axes.length, entry };
  }

  private loop(loop: Loop): void {
    const { lines } = this;
    for (const { target, combine } of loop.stores) {
      if (!combine) continue;
      if (target.shape.length === 0) lines.push(`${this.scalar(target, true)} = ${NEUTRAL[combine]};`);
      else lines.push(`${this.array(target)}.fill(${NEUTRAL[combine]});`);
    }
    lines.push("if (present) {");
    const arrays = variablesOfLoop(loop).filter(({ shape }) => shape.length > 0);
    const { depth, entry } = this.openLoops(loop, arrays);
    const loaded = new Set<Variable>();
    const written = new Set<Variable>();
    for (const { target, value, combine } of loop.stores) {
      for (const variable of variablesIn(value)) {
        if (variable.shape.length > 0 && !loaded.has(variable)) lines.push(`let e${variable.id} = ${entry(variable)};`);
        loaded.add(variable);
      }
      const result = this.value(value);
      if (combine) lines.push(combination(combine, target.shape.length > 0 ? entry(target) : `v${target.id}`, result));
      else {
        lines.push(`${loaded.has(target) ? "" : "let "}e${target.id} = ${result};`);
        loaded.add(target);
        if (this.stored.has(target) || target.role === "input") written.add(target);
      }
    }
    for (const variable of written) lines.push(`${entry(variable)} = e${variable.id};`);
    lines.push("}".repeat(depth + 1));
  }
}

/** Kernels with the same source share a function, which V8 then optimises once. Diagnosis tries thousands. */
const functions = new Map<string, PhaseFunction>();
const MAX_FUNCTIONS = 4096;

function functionOf(source: string): PhaseFunction {
  let phase = functions.get(source);
  if (!phase) {
    const body = `"use strict"; return (x, g, from, size, scalars, arrays, sides, present) => {\n${source}\n};`;
    phase = new Function("matrix", "repeats", body)(MATRIX_FUNCTIONS, repeats) as PhaseFunction;
    if (functions.size === MAX_FUNCTIONS) functions.clear();
    functions.set(source, phase);
  }
  return phase;
}

export function toJavaScript(kernel: Kernel): JavaScriptKernel {
  const stored = storedVariables(kernel);
  const sides: number[] = [];
  const sources = kernel.phases.map((phase) => new PhaseWriter(kernel, stored, sides).write(phase));
  return { ...kernel, sources, functions: sources.map(functionOf), sides: Int32Array.from(sides), stored: [...stored] };
}
