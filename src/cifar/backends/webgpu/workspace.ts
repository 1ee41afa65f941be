import { COMPUTE_STAGE, USAGE } from "../../../equations/webgpu-flags.js";
import { sum } from "../../../math/statistics.js";
import { type Dawn, deviceError, refusal } from "./dawn.js";
import { bindingsOf, type Memory, MOST_RUNS, type Shader, sourceOf, WORD } from "./shader.js";

/** Maps each memory to the one whose buffer it uses. */
export type Layout = ReadonlyMap<Memory, Memory>;

/**
 * Dispatches run in order, so scratch memory takes the buffer of any other of its size that has been used for the last
 * time. `others` are memories that are only copied.
 */
export function layOut(lists: readonly (readonly Shader[])[], others: readonly Memory[] = []): Layout {
  const layout = new Map(others.map((memory) => [memory, memory]));
  const free: Memory[] = [];
  for (const shaders of lists) {
    const used = shaders.map((shader) => new Set(bindingsOf(shader).map(({ memory }) => memory)));
    for (const [step, memories] of used.entries()) {
      for (const memory of memories) {
        if (layout.has(memory)) continue;
        const at = memory.kind === "scratch" ? free.findLastIndex(({ stride }) => stride === memory.stride) : -1;
        layout.set(memory, at < 0 ? memory : free.splice(at, 1)[0]);
      }
      for (const memory of memories) {
        const last = used.findLastIndex((later) => later.has(memory)) === step;
        if (memory.kind === "scratch" && last) free.push(layout.get(memory) as Memory);
      }
    }
  }
  return layout;
}

export const largestBuffer = ({ maxBufferSize, maxStorageBufferBindingSize }: GPUSupportedLimits): number =>
  Math.min(maxBufferSize, maxStorageBufferBindingSize);

/** The bytes that each run takes, and the most runs for which the device could bind every buffer. */
export function demandOf(layout: Layout, limits: GPUSupportedLimits): { bytes: number; mostRuns: number } {
  const shares = [...new Set(layout.values())].flatMap(({ kind, stride }) => (kind === "shared" ? [] : stride * WORD));
  return { bytes: sum(shares), mostRuns: Math.min(MOST_RUNS, Math.floor(largestBuffer(limits) / Math.max(...shares))) };
}

interface Dispatch {
  pipeline: GPUComputePipeline;
  buffers: GPUBindGroup;
}

/** Each device's compiled pipelines are kept by their source. */
const pipelines = new WeakMap<GPUDevice, Map<string, Promise<GPUComputePipeline>>>();

/** The buffers of a number of runs, and shaders that are bound to them. */
export class Workspace {
  private readonly dawn: Dawn;
  private readonly layout: Layout;
  private readonly buffers = new Map<Memory, GPUBuffer>();
  private readonly dispatches = new Map<Shader, Dispatch>();
  private readonly runsLayout: GPUBindGroupLayout;
  /** Each list of runs that has been dispatched keeps its buffer. */
  private readonly lists = new Map<string, { buffer: GPUBuffer; group: GPUBindGroup }>();

  constructor(dawn: Dawn, layout: Layout, runs: number) {
    const { device } = dawn;
    [this.dawn, this.layout] = [dawn, layout];
    for (const memory of new Set(layout.values())) {
      const size = (memory.kind === "shared" ? 1 : runs) * memory.stride * WORD;
      this.buffers.set(memory, device.createBuffer({ size, usage: USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST }));
    }
    this.runsLayout = device.createBindGroupLayout({
      entries: [{ binding: 0, visibility: COMPUTE_STAGE, buffer: {} }],
    });
  }

  /** The buffer, and the byte at which a run's share of it starts. */
  locate(memory: Memory, run = 0): [buffer: GPUBuffer, offset: number] {
    return [this.buffers.get(this.layout.get(memory) as Memory) as GPUBuffer, run * memory.stride * WORD];
  }

  write(memory: Memory, run: number, values: Float32Array | Int32Array | Uint32Array | Uint8Array): void {
    this.dawn.device.queue.writeBuffer(...this.locate(memory, run), values as Uint8Array<ArrayBuffer>);
  }

  copy(encoder: GPUCommandEncoder, run: number, from: Memory, to: Memory): void {
    encoder.copyBufferToBuffer(...this.locate(from, run), ...this.locate(to, run), from.stride * WORD);
  }

  /** Dawn compiles on several threads. */
  async compile(shaders: readonly Shader[]): Promise<void> {
    const { device, wait } = this.dawn;
    const known = pipelines.get(device) ?? new Map<string, Promise<GPUComputePipeline>>();
    pipelines.set(device, known);
    const bind = async (shader: Shader): Promise<void> => {
      const [bindings, code] = [bindingsOf(shader), sourceOf(shader)];
      const layout = device.createBindGroupLayout({
        entries: bindings.map(({ written }, binding) => ({
          binding,
          visibility: COMPUTE_STAGE,
          buffer: { type: written ? "storage" : "read-only-storage" },
        })),
      });
      const pipeline =
        known.get(code) ??
        device.createComputePipelineAsync({
          label: shader.name,
          layout: device.createPipelineLayout({ bindGroupLayouts: [layout, this.runsLayout] }),
          compute: { module: device.createShaderModule({ code }) },
        });
      known.set(code, pipeline);
      const entries = bindings.map(({ memory }, binding) => ({
        binding,
        resource: { buffer: this.locate(memory)[0] },
      }));
      this.dispatches.set(shader, { buffers: device.createBindGroup({ layout, entries }), pipeline: await pipeline });
    };
    await wait(Promise.all([...new Set(shaders)].map(bind)));
  }

  /** Each shader is one dispatch, for all the `runs` and no others. */
  dispatch(pass: GPUComputePassEncoder, shaders: readonly Shader[], runs: readonly number[]): void {
    pass.setBindGroup(1, this.listOf(runs));
    for (const shader of shaders) {
      const { pipeline, buffers } = this.dispatches.get(shader) as Dispatch;
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, buffers);
      pass.dispatchWorkgroups(...shader.groups, runs.length);
    }
  }

  private listOf(runs: readonly number[]): GPUBindGroup {
    const known = this.lists.get(runs.join());
    if (known) return known.group;
    const { device } = this.dawn;
    const buffer = device.createBuffer({ size: MOST_RUNS * 4 * WORD, usage: USAGE.UNIFORM | USAGE.COPY_DST });
    device.queue.writeBuffer(buffer, 0, Int32Array.from(runs.flatMap((run) => [run, 0, 0, 0])));
    const group = device.createBindGroup({ layout: this.runsLayout, entries: [{ binding: 0, resource: { buffer } }] });
    this.lists.set(runs.join(), { buffer, group });
    return group;
  }

  destroy(): void {
    for (const buffer of this.buffers.values()) buffer.destroy();
    for (const { buffer } of this.lists.values()) buffer.destroy();
  }
}

/** Makes something on the device, or gives undefined if the device has too little memory for it. */
export async function allocate<T extends { destroy(): void }>(dawn: Dawn, make: () => T): Promise<T | undefined> {
  const { device, wait } = dawn;
  // Dawn frees the memory of destroyed buffers only once the device has finished a later submission.
  device.queue.submit([device.createCommandEncoder().finish()]);
  await wait(device.queue.onSubmittedWorkDone());
  // Whatever then uses a buffer that could not be allocated is refused too.
  device.pushErrorScope("validation");
  device.pushErrorScope("out-of-memory");
  let made: T;
  let errors: Promise<(GPUError | null)[]>;
  try {
    made = make();
  } finally {
    errors = Promise.all([device.popErrorScope(), device.popErrorScope()]);
  }
  const [lacking, refused] = await wait(errors);
  if (!lacking && !refused) return made;
  made.destroy();
  if (lacking) return undefined;
  throw deviceError(refusal(refused as GPUError));
}
