import { InputError } from "../math/input-error.js";
import { copyOf, freshVector, type Vector } from "../math/vector.js";
import type { Compiled } from "./compile.js";
import type { JavaScriptKernel } from "./javascript.js";
import { type Exchange, INPUT_IDS, type Kernel, NEUTRAL } from "./kernel.js";
import type { Settings } from "./lower.js";
import { type Shape, sizeOf } from "./shapes.js";

/** One tensor's count of steps, and its state by name. */
export interface SavedTensor {
  t: number;
  started: boolean;
  state: [name: string, values: ArrayLike<number>][];
}

const NO_STATE: SavedTensor["state"] = [];

export function requireLength(name: string, { length }: ArrayLike<number>, needed: number): void {
  if (length !== needed) throw new InputError(`The state "${name}" has ${length} entries, and ${needed} are needed.`);
}

/** Writes a kernel's settings and constants among its scalars. */
function writeSettings({ variables }: Kernel, settings: Settings, scalars: Vector): void {
  for (const { id, role, name, value } of variables) {
    if (role === "setting") scalars[id] = Number(settings[name]);
    else if (role === "constant") scalars[id] = value as number;
  }
}

/** A kernel's scalars as they are before the first step of a tensor of this size. */
export function freshScalars(kernel: Kernel, settings: Settings, size: number): Vector {
  const scalars = freshVector(kernel.variables.length);
  scalars[INPUT_IDS.size] = size;
  scalars[INPUT_IDS.first] = 1;
  writeSettings(kernel, settings, scalars);
  return scalars;
}

/** The memory in which the equations run on one tensor: entries `from` to `from + size` of x. */
export class TensorRun {
  kernel: JavaScriptKernel;
  scalars: Vector;
  arrays: Vector[] = [];
  /** The point to score, if the equations assign `output`. It starts at x. */
  output: Vector | undefined = undefined;
  /** Whether the tensor has a gradient in this step. */
  present = true;
  /** The exchange at which this tensor waits for the others. */
  waiting: Exchange | undefined = undefined;
  private phase = 0;
  /** State that the present settings do not use, which is kept in case later settings do. */
  private dormant = NO_STATE;
  private readonly compiled: Compiled;
  settings: Settings;
  readonly from: number;
  readonly size: number;
  private readonly shape: Shape;

  constructor(compiled: Compiled, settings: Settings, from: number, size: number, shape: Shape) {
    this.compiled = compiled;
    this.settings = settings;
    this.from = from;
    this.size = size;
    this.shape = shape;
    this.kernel = compiled.kernelFor(settings, shape);
    this.scalars = this.allocate();
  }

  /** The state is carried over if the new settings need another kernel. */
  configure(settings: Settings): void {
    const kernel = this.compiled.kernelFor(settings, this.shape);
    this.settings = settings;
    if (kernel === this.kernel) {
      writeSettings(kernel, settings, this.scalars);
      return;
    }
    const saved = this.save();
    this.kernel = kernel;
    this.load(saved);
  }

  /** Runs the step as far as the first exchange. The caller has set t and the rate. */
  begin(x: Vector, g: Vector): void {
    this.phase = 0;
    if (this.output && !this.started) this.output.set(x.subarray(this.from, this.from + this.size));
    this.resume(x, g);
  }

  resume(x: Vector, g: Vector): void {
    const { kernel } = this;
    kernel.functions[this.phase](x, g, this.from, this.size, this.scalars, this.arrays, kernel.sides, this.present);
    this.waiting = kernel.phases[this.phase++].exchange;
    if (this.present && !this.waiting) this.scalars[INPUT_IDS.first] = 0;
  }

  /** Whether the tensor has had a step with a gradient. */
  get started(): boolean {
    return this.scalars[INPUT_IDS.first] === 0;
  }

  save(): SavedTensor {
    const state = this.kernel.variables
      .filter(({ role }) => role === "state")
      .map(({ id, name, shape }): [string, Vector] => [
        name,
        shape.length > 0 ? this.arrays[id].slice() : Float64Array.of(this.scalars[id]),
      ]);
    return { t: this.scalars[INPUT_IDS.t], started: this.started, state: [...state, ...structuredClone(this.dormant)] };
  }

  load({ t, started, state }: SavedTensor): void {
    this.scalars = this.allocate();
    this.scalars[INPUT_IDS.t] = t;
    this.scalars[INPUT_IDS.first] = Number(!started);
    this.dormant = [];
    for (const [name, values] of state) {
      const variable = this.kernel.variables.find((one) => one.role === "state" && one.name === name);
      const array = variable && (this.arrays[variable.id] ?? this.scalars.subarray(variable.id, variable.id + 1));
      if (array) {
        requireLength(name, values, array.length);
        array.set(values);
      } else this.dormant.push([name, Float64Array.from(values)]);
    }
  }

  private allocate(): Vector {
    const { variables, stored } = this.kernel;
    this.arrays = new Array(variables.length);
    this.output = undefined;
    for (const { id, name, shape } of stored) {
      this.arrays[id] = freshVector(this.compiled.shapeless ? this.size : sizeOf(shape));
      if (name === "output") this.output = this.arrays[id];
    }
    return freshScalars(this.kernel, this.settings, this.size);
  }
}

function combine(tensors: readonly TensorRun[], { position, operation }: Exchange): void {
  let total = NEUTRAL[operation as "sum"];
  for (let k = 0; k < tensors.length; k++) {
    const { waiting, present, scalars } = tensors[k];
    if (waiting?.position !== position || !present) continue;
    const term = scalars[waiting.source.id];
    total = operation === "sum" ? total + term : operation === "max" ? Math.max(total, term) : Math.min(total, term);
  }
  for (let k = 0; k < tensors.length; k++) {
    const { waiting, scalars } = tensors[k];
    if (waiting?.position === position) scalars[waiting.target.id] = total;
  }
}

/** Takes one gradient at the points that the waiting tensors ask about. Any other tensor stays where it is in x. */
function differentiate(tensors: readonly TensorRun[], position: number, x: Vector, f: Differentiable): void {
  const asking = tensors.flatMap((tensor) =>
    tensor.waiting?.position === position && tensor.present ? { ...tensor.waiting, tensor } : [],
  );
  const point = copyOf(x);
  for (const { tensor, source } of asking) point.set(tensor.arrays[source.id], tensor.from);
  const gradient = f.gradient(point);
  for (const { tensor, target } of asking) {
    for (let i = 0; i < tensor.size; i++) tensor.arrays[target.id][i] = gradient[tensor.from + i];
  }
}

interface Differentiable {
  gradient(x: Vector): ArrayLike<number>;
}

/** Takes the tensors that have begun a step through its exchanges, to its end. */
export function finishStep(tensors: readonly TensorRun[], x: Vector, g: Vector, f: Differentiable): void {
  for (;;) {
    let next: Exchange | undefined;
    for (let k = 0; k < tensors.length; k++) {
      const { waiting } = tensors[k];
      if (waiting && !(next && next.position <= waiting.position)) next = waiting;
    }
    if (!next) return;
    if (next.operation === "gradient") differentiate(tensors, next.position, x, f);
    else combine(tensors, next);
    for (let k = 0; k < tensors.length; k++)
      if (tensors[k].waiting?.position === next.position) tensors[k].resume(x, g);
  }
}
