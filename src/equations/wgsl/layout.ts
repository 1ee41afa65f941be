import { type Combination, type Exchange, INPUT_IDS, type Kernel, type Variable } from "../kernel.js";
import { type Shape, sizeOf } from "../shapes.js";
import { COPY } from "./axes.js";
import { type Launch, launchesOf, type Place } from "./shader.js";
import { type SplitKernel, splitKernel } from "./split.js";

/** The host's work for the tensors that share it. */
export interface HostPart extends SplitKernel {
  kernel: Kernel;
  size: number;
}

export interface TensorLayout {
  /** Where the tensor starts in a run's x, and its length. */
  from: number;
  size: number;
  /** The index of its part in `Layout.parts`. */
  part: number;
  /** Where each stored variable is in a run's memory, and its length. */
  arrays: Map<Variable, { offset: number; length: number }>;
  /** The launches of each pass, by the pass's id. */
  launches: Launch[][];
}

/** Lists of launches, each of which may run beside the others, or a new gradient at x. */
export type Stage = Launch[][] | "differentiate";

/** A rule compiled for one list of tensors. It serves all runs whose settings make the same choices. */
export class Layout {
  readonly parts: HostPart[] = [];
  readonly tensors: TensorLayout[] = [];
  /** What happens when the tensors meet at an exchange, by its position. */
  readonly exchanges = new Map<number, Stage[]>();
  /** The floats of memory that a run needs. */
  floats = 0;

  /** With `shapeless`, each of a kernel's arrays is as long as the tensor. Throws `HostOnly`. */
  constructor(kernels: readonly Kernel[], sizes: readonly number[], shapeless: boolean) {
    let from = 0;
    for (const [k, size] of sizes.entries()) {
      this.tensors.push({ from, size, part: this.partFor(kernels[k], size), arrays: new Map(), launches: [] });
      from += size;
    }
    const meetings = new Map<number, [TensorLayout, Exchange][]>();
    const actualIn = (tensor: TensorLayout) => (shape: Shape) =>
      shapeless && shape.length > 0 ? [tensor.size] : shape;
    for (const tensor of this.tensors) {
      const { stored, exchanges } = this.parts[tensor.part];
      for (const variable of stored) {
        const length = sizeOf(actualIn(tensor)(variable.shape));
        tensor.arrays.set(variable, { offset: this.allocate(length).offset, length });
      }
      for (const one of exchanges) meetings.set(one.position, [...(meetings.get(one.position) ?? []), [tensor, one]]);
    }
    for (const [position, members] of meetings) {
      const { operation } = members[0][1];
      this.exchanges.set(position, operation === "gradient" ? this.gradient(members) : this.total(members, operation));
    }
    for (const tensor of this.tensors) {
      tensor.launches = this.parts[tensor.part].passes.map(({ lines, operands, guard, axes }) => {
        const places = operands.map((operand) => placeOf(tensor, operand));
        return launchesOf({ lines, guard, places, axes: axes(actualIn(tensor)) }, this.allocate);
      });
    }
  }

  private readonly allocate = (length: number): Place => {
    this.floats += length;
    return { buffer: "memory", offset: this.floats - length };
  };

  private partFor(kernel: Kernel, size: number): number {
    const known = this.parts.findIndex((part) => part.kernel === kernel && (!part.readsSize || part.size === size));
    return known >= 0 ? known : this.parts.push({ ...splitKernel(kernel), kernel, size }) - 1;
  }

  /** The tensors' terms are moved side by side, and they all read one total. */
  private total(members: [TensorLayout, Exchange][], combine: Combination): Stage[] {
    const [terms, total] = [this.allocate(members.length), this.allocate(1)];
    for (const [k, [{ arrays }, { source, target }]] of members.entries()) {
      arrays.set(source, { offset: terms.offset + k, length: 1 }).set(target, { offset: total.offset, length: 1 });
    }
    const axes = [{ length: members.length, strides: [0, 1], reduced: true }];
    return [[launchesOf({ lines: [{ ...COPY[0], combine }], axes, places: [total, terms] }, this.allocate)]];
  }

  /** The network is differentiated where it stands, so x and g are put aside meanwhile. */
  private gradient(members: [TensorLayout, Exchange][]): Stage[] {
    const copy = (length: number, to?: Place, from?: Place): Launch[] =>
      launchesOf({ lines: COPY, axes: [{ length, strides: [1, 1] }], places: [to, from] }, this.allocate);
    const length = this.tensors.reduce((sum, { size }) => sum + size, 0);
    const whole = (["x", "g"] as const).map((buffer) => [{ buffer, offset: 0 }, this.allocate(length)]);
    return [
      whole.map(([place, aside]) => copy(length, aside, place)),
      members.map(([own, { source }]) => copy(own.size, { buffer: "x", offset: own.from }, placeOf(own, source))),
      "differentiate",
      members.map(([own, { target }]) => copy(own.size, placeOf(own, target), { buffer: "g", offset: own.from })),
      whole.map(([place, aside]) => copy(length, place, aside)),
    ];
  }
}

function placeOf({ from, arrays }: TensorLayout, variable: Variable): Place | undefined {
  if (variable.role === "input") return { buffer: variable.id === INPUT_IDS.x ? "x" : "g", offset: from };
  const array = arrays.get(variable);
  return array && { buffer: "memory", offset: array.offset };
}
