/// <reference types="@webgpu/types" />
import type { Vector } from "../../math/vector.js";
import { INPUT_IDS, type Variable } from "../kernel.js";
import type { Settings } from "../lower.js";
import { freshScalars, requireLength, type SavedTensor } from "../tensor.js";
import type { HostPart, Layout } from "./layout.js";
import { BYTES, createBuffer, Recording } from "./recording.js";
import { type RunStarts, scheduleOf } from "./schedule.js";
import type { Orders } from "./split.js";

export interface Gpu {
  device: GPUDevice;
  /** The bytes that a buffer holds after the commands submitted so far. */
  read(buffer: GPUBuffer, offset: number, size: number): Promise<ArrayBuffer>;
}

export interface BatchRun {
  settings: Settings;
  /** Where the run starts in x and in g, in floats. */
  start: number;
  /** This is the d by which the rate decays to η/(1 + d(t − 1)). */
  rateDecay: number;
}

/** A rule has a few paths, and a set of runs lasts for an epoch or more. The recordings of older ones are dropped. */
const MOST_RECORDINGS = 32;

const stateOf = ({ kernel }: HostPart): Variable[] => kernel.variables.filter(({ role }) => role === "state");

/** Runs that share a layout, with their state on the device. Those that take the same path share each dispatch. */
export class RuleBatch {
  private readonly memory: GPUBuffer;
  /** The host's variables, for each run and each part of the layout. */
  private readonly scalars: Vector[][];
  private readonly recordings = new Map<string, Recording>();
  private readonly gpu: Gpu;
  private readonly weights: Record<"x" | "g", GPUBuffer>;
  private readonly layout: Layout;
  private readonly runs: readonly BatchRun[];

  constructor(gpu: Gpu, weights: Record<"x" | "g", GPUBuffer>, layout: Layout, runs: readonly BatchRun[]) {
    this.gpu = gpu;
    this.weights = weights;
    this.layout = layout;
    this.runs = runs;
    this.memory = createBuffer(gpu.device, layout.floats * runs.length);
    this.scalars = runs.map(({ settings }) => this.freshScalars(settings));
  }

  private freshScalars(settings: Settings): Vector[] {
    return this.layout.parts.map(({ kernel, size }) => freshScalars(kernel, settings, size));
  }

  /**
   * Records one step of each run that has a rate. `differentiate` records a new gradient for the runs that it is given.
   * With `onFault`, a run whose equations throw is reported and takes no step, and the others go on.
   */
  step(
    pass: GPUComputePassEncoder,
    rates: (number | undefined)[],
    differentiate: (runs: number[]) => void,
    onFault?: (run: number, error: unknown) => void,
  ): void {
    const byPath = new Map<string, { runs: number[]; orders: Orders[][] }>();
    for (const [run, rate] of rates.entries()) {
      if (rate === undefined) continue;
      let orders: Orders[];
      try {
        orders = this.advance(run, rate);
      } catch (error) {
        if (!onFault) throw error;
        onFault(run, error);
        continue;
      }
      const path = orders.map(({ sequence }) => sequence.map((one) => ("id" in one ? one.id : ""))).join(";");
      const alike = byPath.get(path) ?? { runs: [], orders: [] };
      byPath.set(path, alike);
      alike.runs.push(run);
      alike.orders.push(orders);
    }
    for (const [path, { runs, orders }] of byPath) {
      const key = `${runs} ${path}`;
      const recording = this.recordings.get(key) ?? this.record(runs, orders[0]);
      this.recordings.delete(key);
      this.recordings.set(key, recording);
      recording.play(pass, orders, () => differentiate(runs));
    }
    // Commands that are not yet submitted may use a recording, so it is left to the garbage collector.
    for (const key of this.recordings.keys()) if (this.recordings.size > MOST_RECORDINGS) this.recordings.delete(key);
  }

  /** Takes the host's share of one run's step, and gives what the device is to do for each part of the layout. */
  private advance(run: number, rate: number): Orders[] {
    return this.layout.parts.map((part, k) => {
      const scalars = this.scalars[run][k];
      const own: Orders = { sequence: [], givens: [] };
      scalars[INPUT_IDS.learningRate] = rate / (1 + this.runs[run].rateDecay * scalars[INPUT_IDS.t]++);
      part.run(scalars, own);
      scalars[INPUT_IDS.first] = 0;
      return own;
    });
  }

  private record(runs: number[], orders: Orders[]): Recording {
    const starts = runs.map((run): RunStarts => [this.runs[run].start, run * this.layout.floats]);
    const sequences = orders.map(({ sequence }) => sequence);
    const { x, g } = this.weights;
    return new Recording(this.gpu.device, [x, g, this.memory], scheduleOf(this.layout, sequences, starts), runs.length);
  }

  /** Where in memory the tensors that have an `output` keep it. */
  private outputs(): { from: number; size: number; offset: number }[] {
    return this.layout.tensors.flatMap(({ from, size, arrays }) =>
      [...arrays].flatMap(([{ role, name }, { offset }]) =>
        role === "state" && name === "output" ? { from, size, offset } : [],
      ),
    );
  }

  get hasOutput(): boolean {
    return this.outputs().length > 0;
  }

  /** Records a copy of the point to score. `at` is in bytes. */
  copyOutput(encoder: GPUCommandEncoder, run: number, target: GPUBuffer, at: number): void {
    const length = this.layout.tensors.reduce((sum, { size }) => sum + size, 0);
    encoder.copyBufferToBuffer(this.weights.x, BYTES * this.runs[run].start, target, at, BYTES * length);
    if (this.scalars[run][0][INPUT_IDS.first]) return;
    for (const { from, size, offset } of this.outputs()) {
      const source = run * this.layout.floats + offset;
      encoder.copyBufferToBuffer(this.memory, BYTES * source, target, at + BYTES * from, BYTES * size);
    }
  }

  /** The state after the steps so far, all of which must have been submitted. */
  async save(run: number): Promise<SavedTensor[]> {
    const { parts, tensors, floats } = this.layout;
    const scalars = this.scalars[run].map((own) => own.slice());
    const memory = new Float32Array(await this.gpu.read(this.memory, BYTES * run * floats, BYTES * floats));
    return tensors.map(({ part, arrays }) => ({
      t: scalars[part][INPUT_IDS.t],
      started: scalars[part][INPUT_IDS.first] === 0,
      state: stateOf(parts[part]).map((variable) => {
        const array = arrays.get(variable);
        const values = array
          ? memory.subarray(array.offset, array.offset + array.length)
          : [scalars[part][variable.id]];
        return [variable.name, new Float64Array(values)];
      }),
    }));
  }

  /** Every tensor has a gradient at every step, so those that share a part agree on what the host keeps. */
  load(run: number, saved: readonly SavedTensor[]): void {
    const { parts, tensors, floats } = this.layout;
    const scalars = this.freshScalars(this.runs[run].settings);
    const memory = new Float32Array(floats);
    for (const [k, { t, started, state }] of saved.entries()) {
      const { part, arrays } = tensors[k];
      scalars[part][INPUT_IDS.t] = t;
      scalars[part][INPUT_IDS.first] = Number(!started);
      for (const [name, values] of state) {
        const variable = stateOf(parts[part]).find((one) => one.name === name);
        if (!variable) continue;
        const array = arrays.get(variable);
        requireLength(name, values, array?.length ?? 1);
        if (array) memory.set(values, array.offset);
        else scalars[part][variable.id] = values[0];
      }
    }
    this.scalars[run] = scalars;
    this.gpu.device.queue.writeBuffer(this.memory, BYTES * run * floats, memory);
  }

  destroy(): void {
    this.memory.destroy();
    for (const recording of this.recordings.values()) recording.destroy();
  }
}
