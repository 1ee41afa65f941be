import type { TensorInfo } from "@tensorflow/tfjs-core";

/** One shader, bound to its buffers. */
export interface Dispatch {
  pipeline: GPUComputePipeline;
  bindings: GPUBindGroup;
  groups: [number, number, number];
}

/** The parts of TensorFlow.js's WebGPU back end that recording replaces or reads. */
export interface RecordableBackend {
  bufferManager: object;
  commandQueueOwnedIds: object;
  commandEncoder: object;
  computePassEncoder: object;
  uploadToGPU(id: object): void;
  tensorMap: { get(id: object): { resource: GPUBuffer | GPUBufferBinding } };
  makeTensorInfo(shape: number[], dtype: "float32"): TensorInfo;
}

export interface Recorder {
  /** Where the tensor's values are. While the tensor lives, nothing else uses the buffer. */
  bufferOf(tensor: TensorInfo): GPUBuffer;
  /** Part of a live tensor, from index `first` on, with no dispatch. Undefined where the device cannot bind it. */
  view(flat: TensorInfo, first: number, shape: number[]): TensorInfo | undefined;
  /** The dispatches that were asked for since the last call. None has run. */
  take(): Dispatch[];
}

/**
 * Makes the back end write its dispatches down and submit nothing. Replaying them costs a few microseconds each,
 * where TensorFlow.js spends about fifty on checks, uniforms and a bind group.
 */
export function record(backend: RecordableBackend, device: GPUDevice): Recorder {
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
  backend.commandQueueOwnedIds = { add() {}, has: () => false };

  const dispatches: Dispatch[] = [];
  const next = {} as Dispatch;
  backend.commandEncoder = {};
  backend.computePassEncoder = {
    setPipeline: (pipeline: GPUComputePipeline) => Object.assign(next, { pipeline }),
    setBindGroup: (_: number, bindings: GPUBindGroup) => Object.assign(next, { bindings }),
    dispatchWorkgroups: (...groups: Dispatch["groups"]) => dispatches.push({ ...next, groups }),
  };
  const bufferOf = ({ dataId }: TensorInfo): GPUBuffer => {
    backend.uploadToGPU(dataId);
    return backend.tensorMap.get(dataId).resource as GPUBuffer;
  };
  return {
    bufferOf,
    view(flat, first, shape) {
      const offset = first * Float32Array.BYTES_PER_ELEMENT;
      if (offset % device.limits.minStorageBufferOffsetAlignment !== 0) return undefined;
      const size = shape.reduce((bytes, length) => bytes * length, Float32Array.BYTES_PER_ELEMENT);
      const part = backend.makeTensorInfo(shape, "float32");
      backend.tensorMap.get(part.dataId).resource = { buffer: bufferOf(flat), offset, size };
      return part;
    },
    take: () => dispatches.splice(0),
  };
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
