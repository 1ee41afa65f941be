// npm run build, then: .ci/cifar npx jiti bench/cifar.ts [wasm] [webgpu] [native]
import { fileURLToPath } from "node:url";
import { openBackend } from "ratecheck/cifar";
import { BACKEND_NAMES } from "../src/cifar/backends/backend.js";
import { messageOf } from "../src/math/input-error.js";
import { benchmark } from "./cifar-measure.js";

const python = process.env.RATECHECK_PYTHON;
const script = fileURLToPath(new URL("../scripts/cifar-pytorch.py", import.meta.url));
if (!python) console.log("RATECHECK_PYTHON is not set, so PyTorch is not timed.");

const named = process.argv.slice(2);
for (const name of BACKEND_NAMES.toReversed().filter((name) => named.length === 0 || named.includes(name))) {
  const backend = await openBackend(name).catch((error) => console.log(messageOf(error)));
  if (!backend) continue;
  await benchmark(backend, python ? { python, script } : undefined);
  await backend.close();
}
