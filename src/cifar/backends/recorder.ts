import { createRequire } from "node:module";
import type { KernelBackend, TensorInfo } from "@tensorflow/tfjs-core";
import type { Dawn } from "./dawn.js";
import type { Tensor, TensorFlow } from "./kernels.js";
import { type Shader, sourceOf } from "./wgsl.js";

/** One shader, bound to its buffers. */
interface Dispatch {
  pipeline: GPUComputePipeline;
  bindings: GPUBindGroup;
  groups: [number, number, number];
}

/** The parts of TensorFlow.js's WebGPU back end that recording replaces or reads. */
interface RecordableBackend extends KernelBackend {
  bufferManager: object;
  commandQueueOwnedIds: object;
  commandEncoder: object;
  computePassEncoder: object;
  uploadToGPU(id: object): void;
  tensorMap: { get(id: object): { resource: GPUBuffer | GPUBufferBinding } };
  makeTensorInfo(shape: number[], dtype: "float32"): TensorInfo;
}

export interface Recorder {
  tf: TensorFlow;
  /** Part of the input, from index `first` on, with no dispatch. Undefined where the device cannot bind it. */
  view(first: number, shape: number[]): Tensor | undefined;
  /** Adds a dispatch that fills a new tensor, or part of a given one. The shader may be changed until recording ends. */
  run(shader: Shader, result: number[] | Tensor): Tensor;
}

/** Replaying `dispatches` turns what is in `source` into `result`. */
export interface Recording {
  source: GPUBuffer;
  result: GPUBuffer;
  dispatches: Dispatch[];
}

/**
 * Writes down the dispatches that `compute` asks for, and runs none. Replaying them costs a few microseconds each,
 * where TensorFlow.js spends about fifty on checks, uniforms and a bind group.
 */
export function record(dawn: Dawn, length: number, compute: (recorder: Recorder, input: Tensor) => Tensor): Recording {
  return withBackend(dawn, (tf, backend) => {
    const { device } = dawn;
    const steps = intercept(backend, device);
    const resources = new WeakMap<Tensor, GPUBufferBinding>(); // A tensor may be gone by the end.
    const resourceOf = (tensor: Tensor): GPUBufferBinding => {
      if (!resources.has(tensor)) {
        backend.uploadToGPU(tensor.dataId);
        const { resource } = backend.tensorMap.get(tensor.dataId);
        resources.set(tensor, "buffer" in resource ? resource : { buffer: resource });
      }
      return resources.get(tensor) as GPUBufferBinding;
    };
    const empty = (shape: number[]): Tensor =>
      tf.engine().makeTensorFromTensorInfo(backend.makeTensorInfo(shape, "float32"));
    const input = tf.tensor1d(new Float32Array(length));
    const source = resourceOf(input).buffer;
    const view: Recorder["view"] = (first, shape) => {
      const [offset, size] = [first, tf.util.sizeFromShape(shape)].map((n) => n * Float32Array.BYTES_PER_ELEMENT);
      if (offset % device.limits.minStorageBufferOffsetAlignment !== 0) return undefined;
      const part = empty(shape);
      backend.tensorMap.get(part.dataId).resource = { buffer: source, offset, size };
      return part;
    };
    const run: Recorder["run"] = (shader, into) => {
      const result = Array.isArray(into) ? empty(into) : into;
      const bound = (): GPUBindingResource[] => [...Object.values(shader.inputs), result].map(resourceOf);
      bound(); // The result takes its buffer now, from those that are free at this point.
      steps.push(() => compile(device, shader, bound()));
      return result;
    };
    const result = resourceOf(compute({ tf, view, run }, input)).buffer;
    return { source, result, dispatches: steps.map((step) => step()) };
  });
}

function compile(device: GPUDevice, shader: Shader, resources: GPUBindingResource[]): Dispatch {
  const module = device.createShaderModule({ code: sourceOf(shader) });
  const pipeline = device.createComputePipeline({ label: shader.name, layout: "auto", compute: { module } });
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  const bindings = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  return { pipeline, bindings, groups: [...shader.groups, 1] };
}

/** Leaves TensorFlow.js as it was, since the user's optimizer may be written on it. */
function withBackend<T>({ device, info }: Dawn, use: (tf: TensorFlow, backend: RecordableBackend) => T): T {
  const require = createRequire(import.meta.url);
  const tf: TensorFlow = require("@tensorflow/tfjs-core");
  const { WebGPUBackend } = require("@tensorflow/tfjs-backend-webgpu");
  // Its constructor refuses to work without `navigator.gpu`, which it never uses.
  const navigator = Object.getOwnPropertyDescriptor(globalThis, "navigator");
  Object.defineProperty(globalThis, "navigator", { value: { gpu: {} }, configurable: true });
  const backend: RecordableBackend = new WebGPUBackend(device, info);
  if (navigator) Object.defineProperty(globalThis, "navigator", navigator);
  else Reflect.deleteProperty(globalThis, "navigator");

  // Nothing may be worked out on the host, where a recording would freeze it.
  tf.env().set("WEBGPU_CPU_FORWARD", false);
  tf.env().set("WEBGPU_DEFERRED_SUBMIT_BATCH_SIZE", Number.MAX_SAFE_INTEGER);
  const before = tf.getBackend();
  tf.registerBackend("webgpu", () => backend);
  void tf.setBackend("webgpu");
  tf.engine().startScope();
  try {
    return use(tf, backend);
  } finally {
    tf.engine().endScope();
    tf.removeBackend("webgpu");
    if (before) void tf.setBackend(before);
  }
}

/** Makes the back end submit nothing and destroy nothing. Returns the list that its dispatches will be added to. */
function intercept(backend: RecordableBackend, device: GPUDevice): (() => Dispatch)[] {
  // Dispatches run in order, so a buffer that shaders fill can be reused as soon as its tensor is gone. One that the
  // host filled, with constants or uniforms, is read by every replay and is never reused.
  const scratch = new Set<GPUBuffer>();
  const free = new Set<GPUBuffer>();
  backend.bufferManager = {
    acquireBuffer(size: number, usage: number, mappedAtCreation = false): GPUBuffer {
      if (mappedAtCreation || usage & GPUBufferUsage.UNIFORM)
        return device.createBuffer({ size, usage, mappedAtCreation });
      const buffer = [...free].findLast((old) => old.size === size) ?? device.createBuffer({ size, usage });
      free.delete(buffer);
      scratch.add(buffer);
      return buffer;
    },
    releaseBuffer: (buffer: GPUBuffer) => scratch.has(buffer) && free.add(buffer),
  };
  backend.dispose = () => {};
  backend.commandQueueOwnedIds = { add() {}, has: () => false };

  const steps: (() => Dispatch)[] = [];
  const next = {} as Dispatch;
  backend.commandEncoder = {};
  backend.computePassEncoder = {
    setPipeline: (pipeline: GPUComputePipeline) => Object.assign(next, { pipeline }),
    setBindGroup: (_: number, bindings: GPUBindGroup) => Object.assign(next, { bindings }),
    dispatchWorkgroups(...groups: Dispatch["groups"]) {
      const dispatch = { ...next, groups };
      steps.push(() => dispatch);
    },
  };
  return steps;
}

export function replay(encoder: GPUCommandEncoder, dispatches: readonly Dispatch[]): void {
  const pass = encoder.beginComputePass();
  for (const { pipeline, bindings, groups } of dispatches) {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    pass.dispatchWorkgroups(groups[0], groups[1], groups[2]);
  }
  pass.end();
}
