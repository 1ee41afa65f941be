import type { HyperValue } from "../contract/hyper.js";
import type { InputError } from "../math/input-error.js";
import { KernelBuilder } from "./builder.js";
import { constantOf } from "./constant.js";
import { INPUT_IDS, type Kernel, literal, read, type Value, type Variable } from "./kernel.js";
import { type Context, entrywise, lowerCall } from "./lower-call.js";
import { CONSTANTS } from "./operations.js";
import {
  broadcast,
  describeShape,
  heldShape,
  isSameShape,
  SCALAR,
  type Shape,
  shapeConstant,
  shapeFunction,
} from "./shapes.js";
import {
  type Assignment,
  type Block,
  type Call,
  type Expression,
  errorAt,
  expressionsOf,
  type Line,
  type Name,
  namesAssigned,
  partsOf,
  type Statement,
} from "./syntax.js";

export type Settings = Readonly<Record<string, HyperValue>>;

/** Equations whose names have been checked. */
export interface Program {
  statements: Block;
  /** The names that are hyperparameters. */
  hyper: ReadonlySet<string>;
  /** A quotient whose divisor is 0 is 0, so that with ε = 0 a zero gradient is no step. */
  zeroQuotients?: boolean;
}

/** A question that was put to the settings. A kernel serves all settings that give the same answers. */
export interface Guard {
  ask(settings: Settings): number | string | undefined;
  answer: number | string | undefined;
}

/** What earlier passes have learnt. State is read before it is assigned, so one pass cannot know its shape. */
interface Inference {
  state: Set<string>;
  types: Map<string, { shape: Shape; own: boolean }>;
}

/** One pass over the equations, for one shape of tensor. */
class Lowering implements Context {
  readonly builder: KernelBuilder;
  readonly guards: Guard[] = [];
  /** Something was learnt after it had been relied on, so another pass is needed. */
  outdated = false;
  /** The first fault. It counts only in the last pass, when the shapes are right. */
  error: InputError | undefined;
  /** Blocks whose running is decided step by step, each with whether the tensor's entries decide it. */
  private readonly controls: boolean[] = [];
  private readonly current = new Map<string, Variable>();
  private readonly keys = new Map<Variable, string>();
  private definite = new Set(["x", "g"]);
  private line: Line = { number: 0, text: "" };
  private axis: { name: string; value: number } | undefined;
  private assignments = 0;
  readonly program: Program;
  private readonly assigned: ReadonlySet<string>;
  private readonly settings: Settings;
  readonly tensor: Shape;
  private readonly inference: Inference;

  constructor(
    program: Program,
    assigned: ReadonlySet<string>,
    settings: Settings,
    tensor: Shape,
    inference: Inference,
  ) {
    this.program = program;
    this.assigned = assigned;
    this.settings = settings;
    this.tensor = tensor;
    this.inference = inference;
    this.builder = new KernelBuilder(heldShape(tensor));
    for (const name of ["x", "g"] as const) this.current.set(name, this.builder.variables[INPUT_IDS[name]]);
  }

  fail(problem: string): Value {
    this.error ??= errorAt(this.line, problem);
    return literal(0);
  }

  mismatch(problem: string): Value {
    return this.fail(`the shapes do not fit. When x is ${describeShape(this.tensor)}, ${problem}.`);
  }

  decide(expression: Expression): number | string | undefined {
    const { axis, tensor, assigned, program } = this;
    const shape = (name: string, argument: number) => shapeFunction(tensor, name, argument);
    const ask: Guard["ask"] = (settings) =>
      constantOf(expression, {
        shape,
        name(name) {
          if (name === axis?.name) return axis.value;
          if (program.hyper.has(name)) return settings[name];
          return assigned.has(name) ? undefined : (CONSTANTS.get(name) ?? shapeConstant(tensor, name));
        },
      });
    const answer = ask(this.settings);
    if (partsOf(expression).some((part) => part.kind === "name" && program.hyper.has(part.name))) {
      this.guards.push({ ask, answer });
    }
    return answer;
  }

  positionOf(call: Call): number {
    if (this.controls.length > 0 || this.axis) {
      this.fail(
        `${call.name} involves every tensor, so it cannot be in a loop, a start, or an "if" that varies by step.`,
      );
    }
    return expressionsOf(this.program.statements).indexOf(call);
  }

  value(expression: Expression): Value {
    if (expression.kind === "number") return literal(expression.value);
    if (expression.kind === "word") return this.fail("a word is not a number.");
    return expression.kind === "name" ? this.lookUp(expression) : lowerCall(this, expression);
  }

  block(block: Block): void {
    for (const statement of block) {
      this.line = statement.line;
      if (statement.kind === "assign") this.assignment(statement);
      else if (statement.kind === "if") this.branch(statement);
      else if (statement.kind === "repeat") {
        const count = this.scalar(statement.value, "the count of a repeat must be a single number");
        this.spareGradient(statement.body);
        const { body } = this.controlled(count, () => this.block(statement.body));
        this.builder.add({ kind: "repeat", count, body });
      } else {
        for (let value = 0; value < Math.max(1, this.tensor.length); value++) {
          this.axis = { name: statement.index, value };
          this.block(statement.body);
        }
        this.axis = undefined;
      }
    }
  }

  private scalar(expression: Expression, requirement: string): Value {
    const value = this.value(expression);
    return value.shape.length === 0
      ? value
      : this.mismatch(`this is ${describeShape(value.shape)}, but ${requirement}`);
  }

  private branch({ value, body, otherwise }: Statement & { kind: "if" }): void {
    const holds = this.decide(value);
    if (holds !== undefined) {
      this.block(holds !== 0 ? body : otherwise);
      return;
    }
    const condition = this.scalar(value, '"if" needs a single number. Entry by entry, write condition ? a : b');
    this.spareGradient([...body, ...otherwise]);
    const [yes, no] = [body, otherwise].map((block) => this.controlled(condition, () => this.block(block)));
    for (const name of yes.definite) if (no.definite.has(name)) this.definite.add(name);
    this.builder.add({ kind: "if", condition, body: yes.body, otherwise: no.body });
  }

  /** A block that may not run assigns in place, and the caller's gradient must never be written to. */
  private spareGradient(block: Block): void {
    const isGiven = this.current.get("g")?.role === "input";
    if (isGiven && namesAssigned(block).has("g")) this.assign("g", this.builder.input("g"));
  }

  /** Lowers a block that may not run. What it assigns is returned, and does not count as assigned after it. */
  private controlled(control: Value, write: () => void) {
    const before = this.definite;
    const definite = new Set(before);
    this.definite = definite;
    this.controls.push(control.own);
    const body = this.builder.nested(write);
    this.controls.pop();
    this.definite = before;
    return { body, definite };
  }

  private fullName({ name, index }: Name): string {
    return index === undefined ? name : `${name}[${this.axis?.value}]`;
  }

  private lookUp(symbol: Name): Value {
    const { builder } = this;
    const name = this.fullName(symbol);
    if (this.definite.has(name)) return read(this.current.get(name) as Variable);
    if (this.assigned.has(symbol.name)) return read(this.stateNamed(name));
    if (this.program.hyper.has(name)) {
      const known = builder.variables.find((variable) => variable.role === "setting" && variable.name === name);
      return read(known ?? builder.declare("setting", SCALAR, name));
    }
    if (name === "t" || name === "learningRate" || (name === "size" && name !== this.axis?.name))
      return builder.input(name);
    const value = this.decide(symbol);
    return typeof value === "number" ? builder.constant(value) : this.fail(`no line assigns "${name}".`);
  }

  private stateNamed(name: string): Variable {
    const known = this.current.get(name);
    if (known?.role === "state") return known;
    if (known) this.outdated = true;
    this.inference.state.add(name);
    return this.declare("state", name, name, name === "output" ? heldShape(this.tensor) : SCALAR);
  }

  private declare(role: "state" | "temporary", name: string, key: string, least: Shape, own = false): Variable {
    const type = this.inference.types.get(key);
    const shape = (type && broadcast(type.shape, least)) ?? least;
    const variable = this.builder.declare(role, shape, name, own || shape.length > 0 || Boolean(type?.own));
    this.current.set(name, variable);
    this.keys.set(variable, key);
    return variable;
  }

  private assignment(statement: Assignment): void {
    const name = this.fullName(statement.target);
    if (!statement.start) {
      this.assign(name, this.value(statement.value));
      return;
    }
    // State that the entries do not touch moves with a shared count, and so starts with that count.
    const condition = this.stateNamed(name).own
      ? this.builder.input("first")
      : entrywise(this, "equal", this.builder.input("t"), literal(1));
    const { body } = this.controlled(condition, () => this.assign(name, this.value(statement.value)));
    this.builder.add({ kind: "if", condition, body, otherwise: [] });
  }

  /** A temporary gets a new variable at each assignment that is sure to run, so its shape may change from line to line. */
  private assign(name: string, value: Value): void {
    const own = value.own || this.controls.includes(true);
    const key = `${name} ${this.assignments++}`;
    const isFixed = name === "x" || name === "output";
    let target = name === "output" || this.inference.state.has(name) ? this.stateNamed(name) : this.current.get(name);
    if (!target || (!isFixed && target.role !== "state" && this.controls.length === 0)) {
      const least = name === "g" ? (broadcast(value.shape, heldShape(this.tensor)) ?? value.shape) : value.shape;
      target = this.declare("temporary", name, key, least, own);
    }
    const shape = broadcast(target.shape, value.shape);
    if (!shape || ((isFixed || name === "g") && !isSameShape(shape, heldShape(this.tensor)))) {
      const wanted = isFixed || name === "g" ? "must have its shape" : `is ${describeShape(target.shape)} elsewhere`;
      this.mismatch(`the right side is ${describeShape(value.shape)}, but "${name}" ${wanted}`);
    } else if (!isSameShape(shape, target.shape) || (own && !target.own)) {
      Object.assign(target, { shape, own: true });
      this.inference.types.set(this.keys.get(target) as string, { shape, own: true });
      this.outdated = true;
    }
    this.definite.add(name);
    this.builder.assign(target, value);
  }

  run(): Kernel {
    this.block(this.program.statements);
    return this.builder.finish();
  }
}

/** The kernel for one shape of tensor. Shapes only grow from pass to pass, so the passes end. */
export function lower(program: Program, settings: Settings, tensor: Shape): { kernel: Kernel; guards: Guard[] } {
  const inference: Inference = { state: new Set(), types: new Map() };
  const assigned = namesAssigned(program.statements);
  for (;;) {
    const pass = new Lowering(program, assigned, settings, tensor, inference);
    const kernel = pass.run();
    if (pass.outdated) continue;
    if (pass.error) throw pass.error;
    return { kernel, guards: pass.guards };
  }
}
