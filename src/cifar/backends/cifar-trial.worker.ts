// Runs as a child process: opens the back end that is named, takes one gradient, and reports the device or the fault.
import { messageOf } from "../../math/input-error.js";
import { CLASS_COUNT, MODELS, PIXELS } from "../models.js";
import { createNetwork } from "../network.js";
import type { BackendName, Device } from "./backend.js";
import { OPENERS } from "./openers.js";

export type Trial = { device: Device } | { fault: string };

async function attempt(name: BackendName): Promise<Trial> {
  const backend = await OPENERS[name]();
  const batch = { pixels: new Float32Array(PIXELS), labels: Uint8Array.of(CLASS_COUNT - 1), seed: 0 };
  const { gradient } = createNetwork(backend, MODELS.a).differentiate(new Float32Array(MODELS.a.trainable), batch);
  // With no weights every class is equally likely, so the label's bias has the gradient 1/10 − 1.
  const error = Math.abs((gradient.at(-1) as number) - (1 / CLASS_COUNT - 1));
  await backend.close();
  return error < 1e-4 ? { device: backend.device } : { fault: "it got a trial gradient wrong" };
}

const trial = await attempt(process.argv[2] as BackendName).catch((error): Trial => ({ fault: messageOf(error) }));
process.send?.(trial, () => process.exit());
