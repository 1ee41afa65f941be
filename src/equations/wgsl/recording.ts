/// <reference types="@webgpu/types" />
import { COMPUTE_STAGE, USAGE } from "../webgpu-flags.js";
import type { Schedule } from "./schedule.js";
import { WORKGROUPS_PER_SIDE } from "./shader.js";
import type { Orders } from "./split.js";

/** The size of a float32 or a u32. */
export const BYTES = 4;

/** A storage buffer of zeros. One with no entries could not be bound. */
export function createBuffer(device: GPUDevice, length: number): GPUBuffer {
  return device.createBuffer({
    size: BYTES * Math.max(1, length),
    usage: USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST,
  });
}

/** The bindings of x, g, memory, the given numbers and the table. WebGPU's default limit is eight. */
const BINDINGS = ["storage", "storage", "storage", "read-only-storage", "read-only-storage"] as const;

/** Each device compiles a source once. */
const compiled = new WeakMap<GPUDevice, Map<string, GPUComputePipeline>>();

function pipelineOf(device: GPUDevice, code: string): GPUComputePipeline {
  const known = compiled.get(device) ?? new Map<string, GPUComputePipeline>();
  let pipeline = known.get(code);
  if (!pipeline) {
    const entries = BINDINGS.map((type, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer: { type } }));
    const layout = device.createPipelineLayout({ bindGroupLayouts: [device.createBindGroupLayout({ entries })] });
    pipeline = device.createComputePipeline({ layout, compute: { module: device.createShaderModule({ code }) } });
    compiled.set(device, known.set(code, pipeline));
  }
  return pipeline;
}

interface Command {
  pipeline: GPUComputePipeline;
  bindings: GPUBindGroup;
  workgroups: number;
}

/** A schedule with its pipelines and tables on the device. Only given numbers that have changed are sent again. */
export class Recording {
  private readonly commands: (Command | "differentiate")[];
  private readonly buffers: GPUBuffer[];
  /** The given numbers as the device has them: slot by slot, and within a slot run by run. */
  private readonly givens: Float32Array<ArrayBuffer>;
  private readonly slots: number[][];
  private readonly device: GPUDevice;

  /** `shared` are the buffers of x, g and memory. */
  constructor(device: GPUDevice, shared: GPUBuffer[], { dispatches, slots, slotCount }: Schedule, runs: number) {
    this.device = device;
    this.slots = slots;
    this.givens = new Float32Array(slotCount * runs);
    this.buffers = [createBuffer(device, this.givens.length)];
    this.commands = dispatches.map((dispatch) => {
      if (dispatch === "differentiate") return dispatch;
      const table = createBuffer(device, dispatch.table.length);
      device.queue.writeBuffer(table, 0, dispatch.table);
      this.buffers.push(table);
      const pipeline = pipelineOf(device, dispatch.source);
      const entries = [...shared, this.buffers[0], table].map((buffer, binding) => ({ binding, resource: { buffer } }));
      const bindings = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
      return { pipeline, bindings, workgroups: dispatch.workgroups };
    });
  }

  /**
   * Records the commands, given the orders of each run. The pass must be submitted before this recording is played
   * again.
   */
  play(pass: GPUComputePassEncoder, orders: Orders[][], differentiate: () => void): void {
    this.send(orders);
    for (const command of this.commands) {
      if (command === "differentiate") {
        differentiate();
        continue;
      }
      const { pipeline, bindings, workgroups } = command;
      const across = Math.min(workgroups, WORKGROUPS_PER_SIDE);
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindings);
      pass.dispatchWorkgroups(across, Math.ceil(workgroups / across), orders.length);
    }
  }

  private send(orders: Orders[][]): void {
    const { givens, slots } = this;
    let [from, to] = [givens.length, 0];
    for (const [run, parts] of orders.entries()) {
      for (const [part, own] of parts.entries()) {
        for (let k = 0; k < own.givens.length; k++) {
          const at = slots[part][k] * orders.length + run;
          if (Object.is(givens[at], Math.fround(own.givens[k]))) continue;
          givens[at] = own.givens[k];
          [from, to] = [Math.min(from, at), Math.max(to, at + 1)];
        }
      }
    }
    if (from < to) this.device.queue.writeBuffer(this.buffers[0], BYTES * from, givens.subarray(from, to));
  }

  destroy(): void {
    for (const buffer of this.buffers) buffer.destroy();
  }
}
