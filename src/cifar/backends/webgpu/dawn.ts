/// <reference types="@webgpu/types" />
import { createRequire } from "node:module";
import { setImmediate as nextTurn } from "node:timers/promises";
import { MAP_MODE, USAGE } from "../../../equations/webgpu-flags.js";
import { InputError } from "../../../math/input-error.js";
import { DeviceFault } from "../backend.js";

/** A GPU, opened through Dawn. */
export interface Dawn {
  device: GPUDevice;
  info: GPUAdapterInfo;
  /** Waits for a promise of the device. It rejects if the device is lost, or has refused a command and gone on. */
  wait<T>(work: Promise<T>): Promise<T>;
  /** The bytes that a buffer holds after the commands submitted so far. */
  read(buffer: GPUBuffer, offset?: number, size?: number): Promise<ArrayBuffer>;
  close(): void;
}

/** A software renderer needs some minutes for a step of many runs of Model B. */
export const TIMEOUT_MS = 30 * 60_000;
/** Between Dawn's polls the thread sleeps for this share of the wait so far, up to a limit. */
const SLEEP_SHARE = 0.01;
const LONGEST_SLEEP_MS = 0.5;
const unchanging = new Int32Array(new SharedArrayBuffer(4));

/** Dawn frees its instance when this object is collected, even if devices remain. */
let instance: GPU | undefined;

export function deviceError(what: string): DeviceFault {
  return new DeviceFault(
    `The WebGPU device ${what}. Check its driver, and its free memory or give fewer --workers; the same command then resumes the run.`,
  );
}

const firstLine = (message: string): string => message.split("\n")[0].replace(/\.$/, "");

export const refusal = ({ message }: GPUError): string => `refused a command: ${firstLine(message)}`;

export async function findAdapter(): Promise<GPUAdapter> {
  const loaded = Object.keys(createRequire(import.meta.url).cache);
  if (process.platform === "linux" && loaded.some((path) => path.endsWith("tfjs_binding.node"))) {
    throw new InputError(
      "Mesa crashes in a process that has loaded TensorFlow. Open webgpu first, or in another process.",
    );
  }
  instance ??= (await import("webgpu")).create([]);
  const adapter = await instance.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("Dawn found no adapter");
  return adapter;
}

/** Buffers may be as large as the adapter allows. All other limits are WebGPU's defaults. */
export async function openDawn(given?: GPUAdapter): Promise<Dawn> {
  const adapter = given ?? (await findAdapter());
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const device = await adapter.requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } });

  let fault: string | undefined;
  device.addEventListener("uncapturederror", (event) => {
    event.preventDefault(); // Or Dawn prints it on standard output, again at every step.
    fault ??= refusal(event.error);
  });
  void device.lost.then(({ message }) => {
    fault = `was lost: ${firstLine(message)}`;
  });

  const wait = async <T>(work: Promise<T>): Promise<T> => {
    let settled = false;
    const settle = (): void => {
      settled = true;
    };
    work.then(settle, settle);
    // Dawn polls the device at every turn of the event loop, which would take a whole core.
    const start = performance.now();
    for (await nextTurn(); !settled && !fault; await nextTurn()) {
      const waited = performance.now() - start;
      if (waited > TIMEOUT_MS) fault = "stopped answering";
      Atomics.wait(unchanging, 0, 0, Math.min(LONGEST_SLEEP_MS, SLEEP_SHARE * waited));
    }
    if (fault) throw deviceError(fault);
    return work;
  };
  return {
    device,
    info: adapter.info,
    wait,
    async read(buffer, offset = 0, size = buffer.size - offset) {
      const copy = device.createBuffer({ size, usage: USAGE.MAP_READ | USAGE.COPY_DST });
      try {
        const encoder = device.createCommandEncoder();
        encoder.copyBufferToBuffer(buffer, offset, copy, 0, size);
        device.queue.submit([encoder.finish()]);
        await wait(copy.mapAsync(MAP_MODE.READ));
        return copy.getMappedRange().slice(0);
      } finally {
        copy.destroy();
      }
    },
    close: () => device.destroy(),
  };
}
