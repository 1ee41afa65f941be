// Runs as a child process: opens the back end that is named, checks a gradient, and reports the device or the fault.
import { messageOf } from "../../math/input-error.js";
import { MODELS } from "../models.js";
import type { BackendName, Device } from "./backend.js";
import { AGREEMENT, disagreement } from "./compare.js";
import { OPENERS } from "./openers.js";

export type Trial = { device: Device } | { fault: string };

async function attempt(name: BackendName): Promise<Trial> {
  const [reference, backend] = [await OPENERS.wasm(), await OPENERS[name]()];
  const agrees = disagreement(backend, reference, MODELS.a, 2) < AGREEMENT;
  await backend.close();
  return agrees ? { device: backend.device } : { fault: "it got a trial gradient wrong" };
}

const trial = await attempt(process.argv[2] as BackendName).catch((error): Trial => ({ fault: messageOf(error) }));
process.send?.(trial, () => process.exit());
