// npm run build, then: .ci/cifar npx jiti bench/cifar.ts [wasm] [webgpu] [native]
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { type BackendName, openBackend } from "ratecheck/cifar";
import { BACKEND_NAMES } from "../src/cifar/backends/backend.js";
import { MODEL_NAMES } from "../src/cifar/models.js";
import { describeDevice } from "../src/cifar/table.js";
import { messageOf } from "../src/math/input-error.js";
import { compareRun, noise } from "./cifar-measure.js";

const python = process.env.RATECHECK_PYTHON;
const script = fileURLToPath(new URL("../scripts/cifar-pytorch.py", import.meta.url));

const named = process.argv.slice(2);
const names = BACKEND_NAMES.toReversed().filter((name) => named.length === 0 || named.includes(name));
if (names.length > 1) {
  // Each in a process of its own, as in use: what one back end leaves in memory slows the next.
  for (const name of names) execFileSync("npx", ["jiti", fileURLToPath(import.meta.url), name], { stdio: "inherit" });
} else {
  if (!python) console.log("RATECHECK_PYTHON is not set, so PyTorch is not timed.");
  const backend = await openBackend(named[0] as BackendName).catch((error) => console.log(messageOf(error)));
  if (backend) {
    console.log(describeDevice(backend.device));
    const [data, peer] = [noise(), python ? { python, script } : undefined];
    for (const model of MODEL_NAMES) console.log((await compareRun(backend, data, model, peer)).join("\n"));
    await backend.close();
  }
}
