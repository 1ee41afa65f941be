/// <reference types="@webgpu/types" />
import { createRequire } from "node:module";
import { setImmediate } from "node:timers";
import { type MessagePort, workerData } from "node:worker_threads";
import { messageOf } from "../../math/input-error.js";
import type { TensorFlow } from "./kernels.js";
import { computePass } from "./pass.js";
import { type RecordableBackend, record, replay } from "./recorder.js";
import { type Adapter, isSoftware, type Reply, type Request } from "./webgpu.js";
import { webgpuKernels } from "./webgpu-kernels.js";

/** Between polls the thread sleeps for this share of the time that the request has taken so far. */
const SLEEP_SHARE = 0.01;

const { port, signal } = workerData as { port: MessagePort; signal: Int32Array };

/** Dawn frees its instance when this object is collected. */
let dawn: GPU;
let answer: (request: Request) => Promise<Reply> = open;
let askedAt = 0;

port.on("message", async (request: Request) => {
  askedAt = performance.now();
  const reply = await answer(request).catch((error): Reply => ({ error: messageOf(error) }));
  port.postMessage(reply);
  Atomics.store(signal, 0, 1);
  Atomics.notify(signal, 0);
});

/**
 * Dawn polls the device through the global `setImmediate`. At full speed that takes a whole core, and its garbage stops
 * this thread for 5 to 20 ms at a time, which is several steps of a GPU.
 */
function pacePolling(): void {
  const unchanging = new Int32Array(new SharedArrayBuffer(4));
  const paced = (poll: () => void): NodeJS.Immediate =>
    setImmediate(() => {
      Atomics.wait(unchanging, 0, 0, SLEEP_SHARE * (performance.now() - askedAt));
      poll();
    });
  Object.assign(globalThis, { setImmediate: paced });
}

async function open(): Promise<Reply> {
  pacePolling();
  const { create, globals } = await import("webgpu");
  dawn = create([]);
  Object.assign(globalThis, globals);
  Object.defineProperty(globalThis, "navigator", { value: { gpu: dawn } });
  const found = await dawn.requestAdapter({ powerPreference: "high-performance" });
  if (!found) throw new Error("Dawn found no adapter");
  const { minStorageBufferOffsetAlignment } = found.limits;
  const device = await found.requestDevice({ requiredLimits: { minStorageBufferOffsetAlignment } });
  const { vendor, device: model, description, isFallbackAdapter } = found.info;
  const name = `${vendor} ${model.replace(/-$/, "")}, ${description}`;
  const adapter: Adapter = { name, gpu: !isFallbackAdapter && !isSoftware(name) };

  const require = createRequire(import.meta.url);
  const tf: TensorFlow = require("@tensorflow/tfjs-core");
  const { WebGPUBackend } = require("@tensorflow/tfjs-backend-webgpu");
  tf.removeBackend("webgpu");
  tf.registerBackend("webgpu", () => new WebGPUBackend(device, found.info));
  // Nothing may be worked out on the host, where a recording would freeze it.
  tf.env().setFlags({ WEBGPU_CPU_FORWARD: false, WEBGPU_DEFERRED_SUBMIT_BATCH_SIZE: Number.MAX_SAFE_INTEGER });
  await tf.setBackend("webgpu");
  const recorder = record(tf.backend() as unknown as RecordableBackend, device);
  const kernels = webgpuKernels(tf, recorder);
  const programs: (() => Promise<Reply>)[] = [];

  answer = async (request) => {
    if (request.kind === "run") return programs[request.program]();
    if (request.kind !== "compile") {
      device.destroy();
      return {};
    }
    const { pass, input, output } = request;
    device.pushErrorScope("out-of-memory");
    device.pushErrorScope("validation");
    const given = tf.tensor1d(new Float32Array(input.length));
    const source = recorder.bufferOf(given);
    const result = recorder.bufferOf(tf.tidy(() => computePass(kernels, pass, given)));
    const dispatches = recorder.take();
    const { MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    // Not `queue.writeBuffer`, which allocates afresh for each upload above 4 MiB.
    const writable = device.createBuffer({ size: source.size, usage: MAP_WRITE | COPY_SRC, mappedAtCreation: true });
    const readable = device.createBuffer({ size: result.size, usage: MAP_READ | COPY_DST });
    const encode = (): GPUCommandBuffer => {
      const encoder = device.createCommandEncoder();
      encoder.copyBufferToBuffer(writable, 0, source, 0, source.size);
      replay(encoder, dispatches);
      encoder.copyBufferToBuffer(result, 0, readable, 0, result.size);
      return encoder.finish();
    };
    let commands = encode();
    const faults = [await device.popErrorScope(), await device.popErrorScope()];
    for (const fault of faults) if (fault) throw new Error(fault.message);

    programs.push(async () => {
      new Float32Array(writable.getMappedRange()).set(input);
      writable.unmap();
      device.queue.submit([commands]);
      const mapped = Promise.all([readable.mapAsync(GPUMapMode.READ), writable.mapAsync(GPUMapMode.WRITE)]);
      commands = encode(); // The next step's, while the device works.
      const start = performance.now();
      await mapped;
      const waited = (performance.now() - start) / 1e3;
      output.set(new Float32Array(readable.getMappedRange()));
      readable.unmap();
      return { waited };
    });
    return { program: programs.length - 1, shaders: dispatches.map(({ pipeline }) => pipeline.label) };
  };
  return { adapter };
}
