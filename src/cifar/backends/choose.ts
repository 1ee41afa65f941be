import { fork } from "node:child_process";
import { createRequire } from "node:module";
import { InputError, suggest } from "../../math/input-error.js";
import { BACKEND_NAMES, type Backend, type BackendName } from "./backend.js";
import type { Trial } from "./cifar-trial.worker.js";
import { OPENERS } from "./openers.js";

type Optional = Exclude<BackendName, "wasm">;

/** Tries a back end, and gives nothing for one that is not installed. */
type Examine = (name: Optional) => Promise<Trial | undefined>;

const OPTIONAL: Record<Optional, { peer: string; remedy: string }> = {
  native: {
    peer: "@tensorflow/tfjs-node-gpu",
    remedy: "Run npm rebuild @tensorflow/tfjs-node-gpu, which downloads TensorFlow",
  },
  webgpu: {
    peer: "webgpu",
    remedy: "Install the GPU's driver (on Linux, its Vulkan driver, libvulkan1 and, for NVIDIA's, libegl1)",
  },
};

/** CUDA may compile TensorFlow's kernels for a newer GPU on first use. */
const TRIAL_TIMEOUT_MS = 30 * 60_000;

/**
 * In a child process, since a bad driver crashes the process that loads it. So does Mesa once TensorFlow is loaded,
 * which a user who has both would meet on every run.
 */
async function examineApart(name: Optional): Promise<Trial | undefined> {
  try {
    createRequire(import.meta.url).resolve(OPTIONAL[name].peer);
  } catch {
    return undefined;
  }
  const script = new URL("./cifar-trial.worker.js", import.meta.url);
  const child = fork(script, [name], { stdio: "ignore", execArgv: [], timeout: TRIAL_TIMEOUT_MS });
  return new Promise((done, fail) => {
    let trial: Trial | undefined;
    child.on("error", fail).on("message", (message) => {
      trial = message as Trial;
    });
    // Only now has it given back the GPU's memory.
    child.on("close", (code, signal) => done(trial ?? { fault: `it crashed (${signal ?? `exit status ${code}`})` }));
  });
}

/** The back end asked for, or else the fastest that works. `warn` hears of each that is installed but broken. */
export async function openBackend(wanted?: BackendName, warn: (message: string) => void = () => {}): Promise<Backend> {
  return OPENERS[await chooseBackend(wanted, warn, examineApart)]();
}

/**
 * WebGPU on a GPU comes first, then TensorFlow on CUDA or the CPU, then wasm. A software renderer is slower than any, so
 * it must be asked for.
 */
export async function chooseBackend(
  wanted: BackendName | undefined,
  warn: (message: string) => void,
  examine: Examine,
): Promise<BackendName> {
  if (wanted !== undefined && !BACKEND_NAMES.includes(wanted)) {
    throw new InputError(`There is no back end "${wanted}". ${suggest(wanted, BACKEND_NAMES)}`);
  }
  if (wanted === "wasm") return wanted;
  for (const name of wanted ? [wanted] : (["webgpu", "native"] as const)) {
    const { peer, remedy } = OPTIONAL[name];
    const trial = await examine(name);
    if (trial && "device" in trial) {
      if (wanted || trial.device.gpu || name === "native") return name;
      continue;
    }
    const message = trial
      ? `The ${name} back end does not work: ${trial.fault.split("\n")[0].replace(/[.\s]+$/, "")}. ${remedy}`
      : `The ${name} back end is not installed. Run npm install ${peer}`;
    if (wanted) throw new InputError(`${message}, or leave out --backend.`);
    if (trial) warn(`${message}.`);
  }
  return "wasm";
}
