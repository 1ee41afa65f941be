import {
  type Combination,
  type Exchange,
  INPUT_IDS,
  type Instruction,
  type Kernel,
  type Loop,
  literal,
  type Phase,
  read,
  type Value,
  type Variable,
  variablesIn,
} from "./kernel.js";
import { isSameShape, SCALAR, type Shape } from "./shapes.js";

/**
 * Collects a kernel's instructions, and fuses them. One loop is open at a time, and a store joins it unless it has
 * another shape or needs a reduction that the loop has yet to finish. Scalar work goes ahead of the open loop, which is
 * safe because a loop reads only copies of scalars, taken where each store was written.
 */
export class KernelBuilder {
  readonly variables: Variable[] = [];
  private readonly phases: Phase[] = [];
  private instructions: Instruction[] = [];
  private open: Loop | undefined;

  constructor(tensor: Shape) {
    for (const name of Object.keys(INPUT_IDS))
      this.declare("input", name === "x" || name === "g" ? tensor : SCALAR, name);
  }

  declare(role: Variable["role"], shape: Shape, name = "", own = shape.length > 0): Variable {
    const variable = { id: this.variables.length, role, name, shape, own };
    this.variables.push(variable);
    return variable;
  }

  input(name: keyof typeof INPUT_IDS): Value {
    return read(this.variables[INPUT_IDS[name]]);
  }

  constant(value: number): Value {
    return read(Object.assign(this.declare("constant", SCALAR), { value }));
  }

  assign(target: Variable, value: Value): void {
    if (target.shape.length > 0) this.store(target.shape, target, value);
    else {
      this.await(value);
      this.instructions.push({ kind: "scalar", target, value });
    }
  }

  /** A temporary that holds the value. */
  copy(value: Value, shape = value.shape): Variable {
    const target = this.declare("temporary", shape, "", value.own || shape.length > 0);
    this.assign(target, value);
    return target;
  }

  reduce(combine: Combination, value: Value, shape: Shape): Value {
    const target = this.declare("temporary", shape, "", true);
    this.store(value.shape, target, value, combine);
    return read(target);
  }

  add(instruction: Instruction): void {
    this.close();
    this.instructions.push(instruction);
  }

  /** The instructions that `write` adds, as the body of a branch or a repeat. */
  nested(write: () => void): Instruction[] {
    this.close();
    const outer = this.instructions;
    const inner: Instruction[] = [];
    this.instructions = inner;
    write();
    this.close();
    this.instructions = outer;
    return inner;
  }

  endPhase(exchange?: Exchange): void {
    this.close();
    this.phases.push({ instructions: this.instructions, exchange });
    this.instructions = [];
  }

  finish(): Kernel {
    this.endPhase();
    return { variables: this.variables, phases: this.phases };
  }

  private store(shape: Shape, target: Variable, written: Value, combine?: Combination): void {
    const value = this.hoist(written);
    this.await(value);
    if (this.open && !isSameShape(this.open.shape, shape)) this.close();
    this.open ??= { kind: "loop", shape, stores: [] };
    this.open.stores.push({ target, value, combine });
  }

  /** Moves what is the same at every entry out of the loop. Dividing by such a number becomes a multiplication. */
  private hoist(value: Value): Value {
    if (value.kind === "number") return value;
    if (value.shape.length === 0) return read(this.copy(value));
    if (value.kind === "read") return value;
    const [numerator, divisor] = value.operands;
    if (value.name.startsWith("divide") && divisor.shape.length === 0) {
      const reciprocal = { ...value, shape: SCALAR, operands: [literal(1), divisor] };
      return this.hoist({ ...value, name: "multiply", operands: [numerator, reciprocal] });
    }
    return { ...value, operands: value.operands.map((operand) => this.hoist(operand)) };
  }

  private await(value: Value): void {
    const needed = variablesIn(value);
    if (this.open?.stores.some(({ target, combine }) => combine && needed.includes(target))) this.close();
  }

  private close(): void {
    if (this.open) this.instructions.push(this.open);
    this.open = undefined;
  }
}
