import type { Vector } from "../../math/vector.js";
import {
  type Exchange,
  INPUT_IDS,
  type Instruction,
  type Kernel,
  type Loop,
  literal,
  read,
  repeats,
  type Store,
  type Value,
  type Variable,
  variablesIn,
} from "../kernel.js";
import { ENTRYWISE } from "../operations.js";
import { isSameShape, SCALAR, type Shape } from "../shapes.js";
import { axesOfLoop, MATRIX_WORK } from "./axes.js";
import type { Axis, Line, Term } from "./shader.js";

// Splits a kernel between host and device. Whatever needs no tensor's entries stays on the host, in float64: in float32,
// 1 − βᵗ at β = 0.999 would keep four digits, and RAdam's span none. The host also takes the branches that such numbers
// decide, so a step is a list of passes for the device, with the numbers that they are given.

/** Equations that the device cannot run. The message is the reason, and follows "since". */
export class HostOnly extends Error {}

/** One piece of work for the device, before any tensor's addresses are known. */
export interface Pass {
  id: number;
  lines: Line[];
  operands: Variable[];
  /** The index of the operand that is 0 if the pass is in a branch that the device does not take. */
  guard?: number;
  /** For each given number, whether it changes from step to step. */
  varying: boolean[];
  /** `actual` turns a shape in the kernel into this tensor's. */
  axes(actual: (shape: Shape) => Shape): Axis[];
}

/** What one step asks of the device. */
export interface Orders {
  sequence: (Pass | Exchange)[];
  givens: number[];
}

type HostWork = (scalars: Vector, orders: Orders) => void;

export interface SplitKernel {
  passes: Pass[];
  exchanges: Exchange[];
  /** The variables that the device keeps, the inputs x and g aside. */
  stored: Variable[];
  /** Whether the host's work reads the tensor's size, and so differs among tensors that share the kernel. */
  readsSize: boolean;
  /** Does the host's work in one step. Scalars are indexed by variable id, and the caller has set the inputs. */
  run: HostWork;
}

const reads = (value: Value, among: ReadonlySet<Variable>): boolean => variablesIn(value).some((one) => among.has(one));

/** The variables that depend on those in `seeds`, through what is assigned to them or through whether it is. */
function dependents({ phases }: Kernel, seeds: Variable[]): Set<Variable> {
  const found = new Set(seeds);
  const visit = (instructions: Instruction[], controlled: boolean): void => {
    for (const one of instructions) {
      if (one.kind === "if") visit([...one.body, ...one.otherwise], controlled || reads(one.condition, found));
      else if (one.kind === "repeat") visit(one.body, controlled || reads(one.count, found));
      else if (one.kind === "loop") for (const { target } of one.stores) found.add(target);
      else if (one.kind === "scalar" && (controlled || reads(one.value, found))) found.add(one.target);
    }
  };
  for (let known = -1; known < found.size; ) {
    known = found.size;
    for (const { instructions } of phases) visit(instructions, false);
  }
  return found;
}

function evaluator(value: Value): (scalars: Vector) => number {
  if (value.kind === "number") return () => value.value;
  if (value.kind === "read") return (scalars) => scalars[value.variable.id];
  const apply = ENTRYWISE.get(value.name) ?? ((a: number, b: number): number => (b === 0 ? 0 : a / b));
  const [a, b, c] = value.operands.map(evaluator);
  return (scalars) => apply(a(scalars), b?.(scalars), c?.(scalars));
}

function inTurn(all: HostWork[]): HostWork {
  return (scalars, orders) => {
    for (const one of all) one(scalars, orders);
  };
}

function condition(name: string, ...operands: Value[]): Value {
  return { kind: "apply", name, operands, shape: SCALAR, own: true };
}

class Splitter {
  private readonly passes: Pass[] = [];
  private readonly exchanges: Exchange[];
  private readonly onDevice: Set<Variable>;
  private readonly changing: Set<Variable>;
  private readonly readOnHost = new Set<Variable>();
  private work: HostWork[] = [];
  /** The pass that the next store may join, with the shape of its loop and of its reductions. */
  private open: { pass: Pass; shape: Shape; kept?: Shape; guard?: Variable } | undefined;
  private guard: Variable | undefined;
  private readonly kernel: Kernel;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    const { variables, phases } = kernel;
    this.exchanges = phases.flatMap(({ exchange }) => exchange ?? []);
    const exchanged = this.exchanges.flatMap(({ source, target }) => [source, target]);
    this.onDevice = dependents(kernel, [...variables.filter(({ shape }) => shape.length > 0), ...exchanged]);
    this.changing = dependents(kernel, [variables[INPUT_IDS.t], ...variables.filter(({ role }) => role === "state")]);
  }

  split(): SplitKernel {
    const { variables, phases } = this.kernel;
    const output = variables.find(({ role, name }) => role === "state" && name === "output");
    if (output) {
      const start: Loop = {
        kind: "loop",
        shape: output.shape,
        stores: [{ target: output, value: read(variables[INPUT_IDS.x]) }],
      };
      this.block([{ kind: "if", condition: read(variables[INPUT_IDS.first]), body: [start], otherwise: [] }]);
    }
    for (const { instructions, exchange } of phases) {
      this.block(instructions);
      this.open = undefined;
      if (exchange) this.work.push((_, { sequence }) => sequence.push(exchange));
    }
    const { passes, exchanges } = this;
    const readsSize = this.readOnHost.has(variables[INPUT_IDS.size]);
    return { passes, exchanges, stored: this.stored(), readsSize, run: inTurn(this.work) };
  }

  /** The variables that need memory on the device. Any other lives inside one pass, an entry at a time. */
  private stored(): Variable[] {
    const stored = new Set([...this.onDevice].filter(({ role }) => role === "state"));
    const met = new Set(this.exchanges.flatMap(({ source, target }) => [source, target]));
    for (const variable of met) stored.add(variable);
    for (const { operands, lines } of this.passes) {
      for (const variable of operands) (met.has(variable) ? stored : met).add(variable);
      for (const { target, combine } of lines) if (combine) stored.add(operands[target]);
    }
    return [...stored].filter(({ role }) => role !== "input");
  }

  private block(instructions: Instruction[]): void {
    for (const one of instructions) {
      if (one.kind === "loop") {
        this.open = undefined;
        for (const store of one.stores) this.store(one.shape, store);
      } else if (one.kind === "matrix") this.matrix(one);
      else if (one.kind === "if") this.branch(one);
      else if (one.kind === "repeat") {
        if (reads(one.count, this.onDevice)) throw new HostOnly("the count of a repeat depends on a tensor's entries");
        const [count, body] = [this.onHost(one.count), this.nested(one.body)];
        this.work.push((scalars, orders) => {
          for (let left = repeats(count(scalars)); left > 0; left--) body(scalars, orders);
        });
      } else if (this.onDevice.has(one.target)) this.store(SCALAR, one);
      else {
        const value = this.onHost(one.value);
        this.work.push((scalars) => {
          scalars[one.target.id] = value(scalars);
        });
      }
    }
  }

  private onHost(value: Value): (scalars: Vector) => number {
    for (const variable of variablesIn(value)) this.readOnHost.add(variable);
    return evaluator(value);
  }

  private nested(instructions: Instruction[], guard = this.guard): HostWork {
    const [outer, outerGuard] = [this.work, this.guard];
    [this.work, this.guard, this.open] = [[], guard, undefined];
    this.block(instructions);
    const inner = inTurn(this.work);
    [this.work, this.guard, this.open] = [outer, outerGuard, undefined];
    return inner;
  }

  /** If the entries decide a branch, both sides are dispatched, and the threads of one return at once. */
  private branch({ condition: holds, body, otherwise }: Instruction & { kind: "if" }): void {
    if (!reads(holds, this.onDevice)) {
      const [test, yes, no] = [this.onHost(holds), this.nested(body), this.nested(otherwise)];
      this.work.push((scalars, orders) => (test(scalars) !== 0 ? yes : no)(scalars, orders));
      return;
    }
    const outer = this.guard;
    this.guard = undefined;
    const guards = [holds, condition("not", holds)].map((value) => {
      const target: Variable = { id: -1, role: "temporary", name: "", shape: SCALAR, own: true };
      this.onDevice.add(target);
      this.store(SCALAR, { target, value: outer ? condition("and", read(outer), value) : value });
      return target;
    });
    this.guard = outer;
    const sides = [this.nested(body, guards[0]), this.nested(otherwise, guards[1])];
    this.work.push(...sides);
  }

  private begin(lines: Line[], operands: Variable[], axes: Pass["axes"]): Pass {
    const guard = this.guard && operands.push(this.guard) - 1;
    const pass: Pass = { id: this.passes.length, lines, operands, guard, varying: [], axes };
    this.passes.push(pass);
    this.work.push((_, { sequence }) => sequence.push(pass));
    return pass;
  }

  /** A pass has reductions of one shape, so a loop with those of rows and of columns is cut in two. */
  private store(shape: Shape, { target, value, combine }: Store): void {
    const { guard } = this;
    let { open } = this;
    const clashes = combine && open?.kept && !isSameShape(open.kept, target.shape);
    if (!open || open.shape !== shape || open.guard !== guard || clashes) {
      const operands: Variable[] = [];
      const pass = this.begin([], operands, (actual) => {
        const shapes = operands.map((operand) => actual(operand.shape));
        return axesOfLoop(actual(shape), shapes, opened.kept && actual(opened.kept));
      });
      const opened: NonNullable<Splitter["open"]> = { pass, shape, guard };
      open = opened;
    }
    this.open = open;
    if (combine) open.kept = target.shape;
    const term = this.term(open.pass, value);
    open.pass.lines.push({ target: this.operand(open.pass, target), term, combine });
  }

  private matrix({ name, target, operands, sides }: Instruction & { kind: "matrix" }): void {
    const work = MATRIX_WORK[name]?.(...sides);
    if (!work) throw new HostOnly(`its ${name} needs float64, which WGSL lacks`);
    this.open = undefined;
    const pass = this.begin(work.lines, [target, ...operands, ...(name === "gram" ? operands : [])], () => work.axes);
    if (name === "identity") this.term(pass, literal(1));
  }

  private operand({ operands }: Pass, variable: Variable): number {
    return operands.includes(variable) ? operands.indexOf(variable) : operands.push(variable) - 1;
  }

  private term(pass: Pass, value: Value): Term {
    if (value.kind === "number" || !reads(value, this.onDevice)) {
      const given = this.onHost(value);
      this.work.push((scalars, { givens }) => givens.push(given(scalars)));
      pass.varying.push(reads(value, this.changing));
      return { kind: "given" };
    }
    if (value.kind === "read") return { kind: "operand", index: this.operand(pass, value.variable) };
    const [base, exponent] = value.operands;
    const isSquare = value.name === "pow" && exponent.kind === "number" && exponent.value === 2;
    const operands = (isSquare ? [base] : value.operands).map((operand) => this.term(pass, operand));
    return { kind: "apply", name: isSquare ? "square" : value.name, operands };
  }
}

/** Throws `HostOnly` if the device cannot run the kernel. */
export function splitKernel(kernel: Kernel): SplitKernel {
  return new Splitter(kernel).split();
}
