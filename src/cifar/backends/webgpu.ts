import { createRequire } from "node:module";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import { InputError } from "../../math/input-error.js";
import { sum } from "../models.js";
import { type Backend, inputSizes, outputSizes, type Pass } from "./backend.js";

export type Request =
  | { kind: "open" | "close" }
  /** Both arrays are shared memory. Transferring ordinary ones at each step takes up to twice the host time. */
  | { kind: "compile"; pass: Pass; input: Float32Array; output: Float32Array }
  | { kind: "run"; program: number };

export interface Adapter {
  name: string;
  gpu: boolean;
}

export interface Reply {
  error?: string;
  adapter?: Adapter;
  program?: number;
  shaders?: string[];
  waited?: number;
}

/** A software renderer needs some tens of seconds for a step of Model B. */
const TIMEOUT_MS = 600_000;

/** Mesa's, Google's and Microsoft's renderers that run on the CPU. */
export function isSoftware(adapter: string): boolean {
  return /llvmpipe|lavapipe|softpipe|swiftshader|basic.render|\bwarp\b|software/i.test(adapter);
}

/**
 * WebGPU through Dawn. A GPU can only be read asynchronously, and a rule's `f.gradient` is synchronous, so a worker
 * owns the device and this thread waits for it.
 */
export async function openWebGpu(): Promise<Backend> {
  const loaded = Object.keys(createRequire(import.meta.url).cache);
  if (process.platform === "linux" && loaded.some((path) => path.endsWith("tfjs_binding.node"))) {
    throw new InputError(
      "Mesa crashes in a process that has loaded TensorFlow. Open webgpu first, or in another process.",
    );
  }
  const { port1: port, port2 } = new MessageChannel();
  const signal = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(new URL("./cifar-webgpu.worker.js", import.meta.url), {
    workerData: { port: port2, signal },
    transferList: [port2],
    execArgv: [],
  });
  const ask = (request: Request): Reply => {
    Atomics.store(signal, 0, 0);
    port.postMessage(request);
    if (Atomics.wait(signal, 0, 0, TIMEOUT_MS) === "timed-out") throw new Error("The WebGPU device stopped answering.");
    const reply: Reply = receiveMessageOnPort(port)?.message;
    if (reply.error) throw new Error(reply.error);
    return reply;
  };
  worker.unref();
  const adapter = ask({ kind: "open" }).adapter as Adapter;
  let waited = 0;
  return {
    device: { backend: "webgpu", ...adapter },
    compile(pass) {
      const [input, output] = [inputSizes(pass), outputSizes(pass)].map(
        (sizes) => new Float32Array(new SharedArrayBuffer(sum(sizes) * Float32Array.BYTES_PER_ELEMENT)),
      );
      const { program = 0, shaders } = ask({ kind: "compile", pass, input, output });
      const run = (): Float32Array => {
        waited += ask({ kind: "run", program }).waited as number;
        return output;
      };
      return { input, run, shaders };
    },
    waited: () => waited,
    async close() {
      ask({ kind: "close" });
      await worker.terminate();
    },
  };
}
