/// <reference types="@webgpu/types" />
import { createRequire } from "node:module";
import { setImmediate as nextTurn } from "node:timers/promises";
import { InputError } from "../../math/input-error.js";

/** A GPU, opened through Dawn. */
export interface Dawn {
  device: GPUDevice;
  info: GPUAdapterInfo;
  /**
   * Maps the buffers, each for the use that it was made for, and blocks until the device has finished with them.
   * `meanwhile` runs while it works. Returns the seconds then spent waiting.
   */
  map(buffers: readonly GPUBuffer[], meanwhile: () => void): number;
  /** Throws if the device has refused anything. WebGPU would skip that work and go on. */
  requireSound(): void;
}

/** A software renderer needs some seconds for a step of Model B. */
const TIMEOUT_MS = 600_000;
/** Between polls the thread sleeps for this share of the wait so far. Each poll leaves garbage. */
const SLEEP_SHARE = 0.01;

/** Dawn frees its instance when this object is collected, even if devices remain. */
let instance: GPU | undefined;

function deviceError(what: string): InputError {
  return new InputError(
    `The WebGPU device ${what}. Check its driver, and its free memory or give fewer --workers; the same command then resumes the run.`,
  );
}

export async function openDawn(): Promise<Dawn> {
  const loaded = Object.keys(createRequire(import.meta.url).cache);
  if (process.platform === "linux" && loaded.some((path) => path.endsWith("tfjs_binding.node"))) {
    throw new InputError(
      "Mesa crashes in a process that has loaded TensorFlow. Open webgpu first, or in another process.",
    );
  }
  const { create, globals } = await import("webgpu");
  Object.assign(globalThis, globals);
  instance ??= create([]);
  const adapter = await instance.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("Dawn found no adapter");
  const { minStorageBufferOffsetAlignment } = adapter.limits;
  const device = await adapter.requestDevice({ requiredLimits: { minStorageBufferOffsetAlignment } });
  await nextTurn(); // Dawn hands out no poll while the one for these requests is still queued.

  let fault: string | undefined;
  device.addEventListener("uncapturederror", ({ error }) => {
    fault ??= error.message;
  });
  const requireSound = (): void => {
    if (fault) throw deviceError(`refused a command: ${fault.split("\n")[0].replace(/\.$/, "")}`);
  };
  return {
    device,
    info: adapter.info,
    map(buffers, meanwhile) {
      const waited = mapNow(buffers, meanwhile);
      requireSound();
      if (buffers.some(({ mapState }) => mapState !== "mapped")) throw deviceError("stopped answering");
      return waited;
    },
    requireSound,
  };
}

const unchanging = new Int32Array(new SharedArrayBuffer(4));
/** The last one caught. It still serves while Dawn, with one queued for another device, hands out no other. */
let poll: (() => void) | undefined;

/**
 * WebGPU maps buffers asynchronously, and a rule's `f.gradient` is synchronous. Dawn learns that the device has
 * finished in a callback that it hands to the global `setImmediate`, so this catches that callback and calls it.
 */
function mapNow(buffers: readonly GPUBuffer[], meanwhile: () => void): number {
  const { setImmediate } = globalThis;
  const catchPoll = (callback: () => void): void => {
    poll = callback;
  };
  Object.assign(globalThis, { setImmediate: catchPoll });
  try {
    for (const buffer of buffers) {
      const mode = buffer.usage & GPUBufferUsage.MAP_READ ? GPUMapMode.READ : GPUMapMode.WRITE;
      buffer.mapAsync(mode).catch(() => {}); // A failure shows in `mapState`.
    }
    meanwhile();
    const start = performance.now();
    const waited = (): number => performance.now() - start;
    while (poll && buffers.some(({ mapState }) => mapState === "pending") && waited() < TIMEOUT_MS) {
      Atomics.wait(unchanging, 0, 0, SLEEP_SHARE * waited());
      poll();
    }
    return waited() / 1e3;
  } finally {
    Object.assign(globalThis, { setImmediate });
    if (poll) setImmediate(poll); // Dawn may be counting on one more.
  }
}
