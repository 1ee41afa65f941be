// What the bundle runs: parity, the benchmark, and then `ratecheck cifar` on both models, with any arguments passed on,
// timed beside PyTorch.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { benchmark } from "../bench/cifar-measure.js";
import { compareSweep } from "../bench/cifar-sweep.js";
import { AGREEMENT, disagreement } from "../src/cifar/backends/compare.js";
import { BATCH_SIZE } from "../src/cifar/batches.js";
import { type BackendName, type CifarResults, formatCifarResults, openBackend } from "../src/cifar/index.js";
import { MODEL_NAMES, MODELS } from "../src/cifar/models.js";
import { describeDevice } from "../src/cifar/table.js";
import { packagePath } from "../src/contract/package.js";
import { messageOf } from "../src/math/input-error.js";
import {
  ourAnswers,
  PARITY_TOLERANCE,
  PYTORCH_SUMMARIES,
  pytorchAnswers,
  summarize,
  worstError,
} from "../test/cifar/parity.js";

const passedOn = process.argv.slice(2);
const text = { type: "string" } as const;
const { values } = parseArgs({ options: { backend: text, model: text, folder: text }, strict: false });
const backend = await openBackend((values.backend ?? "webgpu") as BackendName).catch((error) => {
  console.error(messageOf(error));
  process.exit(2);
});
if (!backend.device.gpu && !values.backend) {
  console.error(
    `There is no GPU: the back end is ${describeDevice(backend.device)}. To run without one, give --backend.`,
  );
  process.exit(2);
}

const python = process.env.RATECHECK_PYTHON ?? "python3";
const script = packagePath("cifar-pytorch.py");
const hasPytorch = spawnSync(python, ["-c", "import numpy, torch"]).status === 0;
if (!hasPytorch)
  console.log(
    `${python} has no PyTorch, so parity uses its recorded figures and it is not timed. Set RATECHECK_PYTHON.`,
  );

const wasm = await openBackend("wasm");
console.log(`Parity of ${describeDevice(backend.device)}`);
for (const model of MODEL_NAMES) {
  const ours = ourAnswers(backend, model);
  const error = hasPytorch
    ? worstError(model, ours, pytorchAnswers(python, script, model))
    : Math.max(...summarize(ours).map((figure, i) => Math.abs(figure / PYTORCH_SUMMARIES[model][i] - 1)));
  console.log(
    `  Model ${model.toUpperCase()}: worst relative error ${error.toExponential(1)}, of ${PARITY_TOLERANCE} allowed`,
  );
  const apart = disagreement(backend, wasm, MODELS[model], BATCH_SIZE);
  console.log(`    on a full batch, ${apart.toExponential(1)} from the wasm back end, of ${AGREEMENT} allowed`);
  if (!(error < PARITY_TOLERANCE && apart < AGREEMENT)) process.exit(1);
}

const peer = hasPytorch ? { python, script } : undefined;
await benchmark(backend, peer);
await backend.close();

const options = [
  ...(values.model ? [] : ["--model", "both"]),
  "--backend",
  backend.device.backend,
  "--data",
  packagePath("data"),
];
const cli = join(import.meta.dirname, "cli.js");
const folder = String(values.folder ?? join(".ratecheck", "cifar"));
const resumes = existsSync(folder) && readdirSync(folder).some((name) => name.startsWith("checkpoint"));
if (resumes) console.log(`There are checkpoints in ${folder}, so the sweep may resume and will not be timed.`);
const start = performance.now();
const { status, stdout } = spawnSync(process.execPath, [cli, "cifar", ...options, ...passedOn, "--json"], {
  stdio: ["inherit", "pipe", "inherit"],
  encoding: "utf8",
  maxBuffer: Infinity,
});
const seconds = (performance.now() - start) / 1e3;
if (stdout && (status === 0 || status === 1)) {
  const results: CifarResults = JSON.parse(stdout);
  process.exitCode = status;
  console.log(formatCifarResults(results));
  if (!resumes) compareSweep(results.runs, seconds, peer);
} else process.exitCode = 2;
