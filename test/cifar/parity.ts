import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Backend } from "../../src/cifar/backends/backend.js";
import { dropoutMask } from "../../src/cifar/backends/kernels.js";
import { initialWeights, MODELS, type ModelName, PIXELS, SIDE } from "../../src/cifar/models.js";
import { type Batch, createNetwork } from "../../src/cifar/network.js";
import { createRandom } from "../../src/math/random.js";

export const PARITY_TOLERANCE = 1e-4;

export interface Answers {
  loss: number;
  /** Without dropout, and with this batch's statistics as the running ones. */
  evaluationLoss: number;
  gradient: ArrayLike<number>;
  statistics: ArrayLike<number>;
}

/** A small batch, and weights in which no bias is 0 and no scale 1. Negative biases make pooling windows all negative. */
export function parityCase(name: ModelName): { parameters: Float32Array; batch: Batch } {
  const random = createRandom(1);
  const parameters = Float32Array.from(initialWeights(MODELS[name], random).parameters, (value) =>
    value === 0 || value === 1 ? value + 0.2 * (random.uniform() - 0.6) : value,
  );
  const labels = Uint8Array.of(3, 0, 9);
  const pixels = Float32Array.from({ length: labels.length * PIXELS }, random.normal);
  return { parameters, batch: { pixels, labels, seed: 2 ** 24 - 3 } };
}

export function ourAnswers(backend: Backend, name: ModelName): Answers {
  const { parameters, batch } = parityCase(name);
  const network = createNetwork(backend, MODELS[name]);
  // Other inputs first: a recorded pass must not replay them.
  const other = { pixels: batch.pixels.toReversed(), labels: batch.labels.toReversed(), seed: 1 };
  network.differentiate(parameters.toReversed(), other);
  const { loss, gradient, statistics } = structuredClone(network.differentiate(parameters, batch));
  const evaluationLoss = network.evaluate(parameters, statistics, batch).loss / batch.labels.length;
  return { loss: loss / batch.labels.length, evaluationLoss, gradient, statistics };
}

/** `script` is scripts/cifar-pytorch.py. */
export function pytorchAnswers(python: string, script: string, name: ModelName): Answers & { negativeWindows: number } {
  const { parameters, batch } = parityCase(name);
  const folder = mkdtempSync(join(tmpdir(), "ratecheck-parity-"));
  const files: Record<string, Float32Array> = {
    parameters,
    pixels: batch.pixels,
    labels: Float32Array.from(batch.labels),
  };
  let [masks, size] = [0, batch.labels.length * SIDE * SIDE * 32];
  MODELS[name].layers.forEach((layer, index) => {
    if (layer.kind !== "dropout") return;
    files[`mask${masks++}`] = dropoutMask(size / 4, layer.rate, batch.seed, index);
    size /= 2;
  });
  try {
    for (const [file, values] of Object.entries(files)) writeFileSync(join(folder, file), values);
    const scalars = JSON.parse(execFileSync(python, [script, "gradients", name, folder], { encoding: "utf8" }));
    const read = (file: string) => new Float64Array(new Uint8Array(readFileSync(join(folder, file))).buffer);
    return { ...scalars, gradient: read("gradient"), statistics: read("statistics") };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The worst error in a loss or a tensor, each relative to its own largest entry. NaN if anything is. */
export function worstError(name: ModelName, ours: Answers, reference: Answers): number {
  const errors = (["loss", "evaluationLoss"] as const).map((key) => Math.abs(ours[key] / reference[key] - 1));
  const sizes = { gradient: MODELS[name].parameters.map(({ size }) => size), statistics: MODELS[name].statistics };
  for (const key of ["gradient", "statistics"] as const) {
    let at = 0;
    for (const size of sizes[key]) {
      let [error, largest] = [0, 0];
      for (const end = at + size; at < end; at++) {
        error = Math.max(error, Math.abs(ours[key][at] - reference[key][at]));
        largest = Math.max(largest, Math.abs(reference[key][at]));
      }
      errors.push(error / largest);
    }
  }
  return Math.max(...errors);
}

/** Both losses, and Σ gᵢ sin i. */
export function summarize({ loss, evaluationLoss, gradient }: Answers): number[] {
  return [
    loss,
    evaluationLoss,
    Float64Array.from(gradient).reduce((total, value, i) => total + value * Math.sin(i), 0),
  ];
}

/** From PyTorch 2.10 in float64, for tests that have no Python. */
export const PYTORCH_SUMMARIES: Record<ModelName, number[]> = {
  a: [2.3079496937, 2.3079496937, -1.512036471],
  b: [6.9459492695, 3.1226527575, -237.94119913],
};
