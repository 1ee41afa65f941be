import { execFileSync } from "node:child_process";
import { randomFillSync } from "node:crypto";
import { type Backend, type Dataset, type ModelName, train } from "ratecheck/cifar";
import { BATCH_SIZE, epochSize } from "../src/cifar/batches.js";
import { createDataset } from "../src/cifar/data/dataset.js";
import { PIXELS } from "../src/cifar/models.js";
import { sum } from "../src/math/statistics.js";
import { builtIn } from "../src/subjects/resolve.js";

const EPOCHS = { native: 5, wasm: 5, webgpu: 3 };
/** In an epoch without a GPU. On the host the first follows validation or compiling, and is not timed. */
const STEPS = { native: { a: 41, b: 11 }, wasm: { a: 9, b: 3 }, webgpu: { a: 2, b: 1 } };
export const PYTORCH_SECONDS = 3;

export interface Peer {
  python: string;
  /** scripts/cifar-pytorch.py */
  script: string;
}

/** As large as CIFAR-10, so that it takes as much memory. */
export function noise(): Dataset {
  const images = (count: number) => ({
    pixels: randomFillSync(new Uint8Array(count * PIXELS)),
    labels: Uint8Array.from({ length: count }, (_, i) => i % 10),
  });
  return createDataset("noise", images(50_000), images(10_000));
}

/** Runs the real trainer with Adam, on so many training and validation images together. */
async function timeRun(backend: Backend, data: Dataset, model: ModelName, images: number, epochs: number) {
  const [wall, cpu, megabytes]: number[][] = [[], [], []];
  let last: number[] | undefined;
  const onBatch = (): void => {
    const { user, system } = process.cpuUsage();
    const now = [performance.now() / 1e3, (user + system) / 1e6];
    if (last) for (const [i, times] of [wall, cpu].entries()) times.push(now[i] - last[i]);
    last = now;
  };
  const onEpoch = (): void => {
    megabytes.push(Math.round(process.memoryUsage.rss() / 2 ** 20));
    last = undefined;
  };
  const spec = { model, optimizer: "adam", learningRate: 1e-3, hyper: {}, plateau: true, seed: 1, epochs, images };
  // A small test set, since it is not timed.
  const test = { pixels: data.test.pixels, labels: data.test.labels.subarray(0, 1) };
  const run = await train(spec, { subject: builtIn("adam"), data: { ...data, test }, backend, onBatch, onEpoch });
  // The host sees no single step of a device, so whole epochs are timed there, validation and all. The first compiles.
  const later = run.history.slice(1);
  const [each, ...times] = backend.dawn
    ? [epochSize(run.counts.train), later.map(({ seconds }) => seconds), later.map(({ cpuSeconds }) => cpuSeconds)]
    : [BATCH_SIZE, wall, cpu];
  const [perSecond, perCpuSecond] = times.map((seconds) => (each * seconds.length) / sum(seconds));
  return { perSecond, perCpuSecond, megabytes };
}

export function askPytorch({ python, script }: Peer, ...words: (string | number)[]) {
  return JSON.parse(execFileSync(python, [script, ...words.map(String)], { encoding: "utf8" }));
}

export const beside = (ours: number, theirs: number): string =>
  `${theirs.toFixed(0)} (ours is ${(ours / theirs).toFixed(2)} times that)`;

/** Lines that give training images a second for one run at batch 64, beside eager PyTorch. */
export async function compareRun(backend: Backend, data: Dataset, model: ModelName, peer?: Peer): Promise<string[]> {
  const { backend: name, gpu } = backend.device;
  const images = gpu ? data.label.train : Math.ceil((STEPS[name][model] * BATCH_SIZE) / 0.9);
  const { perSecond, perCpuSecond, megabytes } = await timeRun(backend, data, model, images, EPOCHS[name]);
  const lines = [
    `Model ${model.toUpperCase()}, one run: ${perSecond.toFixed(0)} images a second (${perCpuSecond.toFixed(0)} a second of CPU time)`,
    `  resident memory after each epoch: ${megabytes.join(", ")} MB`,
  ];
  if (!peer) return lines;
  const torch = askPytorch(peer, "speed", model, PYTORCH_SECONDS);
  const layouts = `${beside(perSecond, torch.default)}; channels last, ${beside(perSecond, torch.channelsLast)}`;
  return [...lines, `  PyTorch ${torch.version} on ${torch.device}: ${layouts}`];
}
