import { execFileSync } from "node:child_process";
import { randomFillSync } from "node:crypto";
import { type Backend, type Dataset, type ModelName, train } from "ratecheck/cifar";
import { BATCH_SIZE } from "../src/cifar/batches.js";
import { createDataset } from "../src/cifar/data/dataset.js";
import { MODEL_NAMES, PIXELS, sum } from "../src/cifar/models.js";
import { describeDevice } from "../src/cifar/table.js";
import type { Subject } from "../src/contract/subject.js";
import { builtIn } from "../src/subjects/resolve.js";

const EPOCHS = 5;
const PYTORCH_SECONDS = { cpu: 3, gpu: 1 };

export interface Peer {
  python: string;
  /** scripts/cifar-pytorch.py */
  script: string;
}

/** As large as CIFAR-10, so that it takes as much memory. */
function noise(): Dataset {
  const images = (count: number) => ({
    pixels: randomFillSync(new Uint8Array(count * PIXELS)),
    labels: Uint8Array.from({ length: count }, (_, i) => i % 10),
  });
  return createDataset("noise", images(50_000), images(10_000));
}

/** Runs the real trainer. An epoch's first step follows validation or compiling, and is not timed. */
async function timeSteps(
  backend: Backend,
  data: Dataset,
  model: ModelName,
  subject: Subject,
  steps: number,
  epochs: number,
) {
  const [wall, cpu, host, megabytes]: number[][] = [[], [], [], []];
  let last: number[] | undefined;
  const onBatch = (): void => {
    const { user, system } = process.cpuUsage();
    const now = [performance.now(), (user + system) / 1e3, performance.now() - 1e3 * (backend.waited?.() ?? 0)];
    if (last) for (const [i, times] of [wall, cpu, host].entries()) times.push(now[i] - last[i]);
    last = now;
  };
  const onEpoch = (): void => {
    megabytes.push(Math.round(process.memoryUsage.rss() / 2 ** 20));
    last = undefined;
  };
  const images = Math.ceil(((steps + 1) * BATCH_SIZE) / 0.9);
  const spec = {
    model,
    optimizer: subject.name,
    learningRate: 1e-3,
    hyper: {},
    plateau: true,
    seed: 1,
    epochs,
    images,
  };
  // A small test set, since it is not timed.
  const test = { pixels: data.test.pixels, labels: data.test.labels.subarray(0, 1) };
  await train(spec, { subject, data: { ...data, test }, backend, onBatch, onEpoch });
  const rate = (times: number[]): number => (1e3 * BATCH_SIZE * times.length) / sum(times);
  return {
    perSecond: rate(wall),
    perCpuSecond: rate(cpu),
    host: host.sort((a, b) => a - b)[host.length >> 1],
    megabytes,
  };
}

/** A software renderer's threads would take the core of the host that is being timed, as a GPU never does. */
async function onOwnCore<T>(measure: () => Promise<T>): Promise<T> {
  const taskset = (...words: string[]): string =>
    execFileSync("taskset", [...words, `${process.pid}`], { encoding: "utf8" });
  const all = BigInt(`0x${taskset("--pid").split(": ")[1].trim().replaceAll(",", "")}`);
  const own = all & -all;
  if (own === all) return measure();
  taskset("--all-tasks", "--pid", (all - own).toString(16));
  taskset("--pid", own.toString(16));
  return measure().finally(() => taskset("--all-tasks", "--pid", all.toString(16)));
}

/** Prints training images a second with Adam at batch 64, beside eager PyTorch, and WebGPU's host time. */
export async function benchmark(backend: Backend, peer?: Peer): Promise<void> {
  const { device } = backend;
  const data = noise();
  console.log(describeDevice(device));
  for (const model of MODEL_NAMES) {
    const label = `  Model ${model.toUpperCase()}`;
    const software = device.backend === "webgpu" && !device.gpu;
    const steps = device.gpu
      ? 100
      : software
        ? 31
        : { native: { a: 40, b: 10 }, wasm: { a: 8, b: 2 } }[device.backend][model];
    if (device.backend === "webgpu") {
      const idle = { ...builtIn("sgd"), create: () => ({ step() {} }) };
      const time = () => timeSteps(backend, data, model, idle, steps, 1);
      const { host } = await (software && process.platform === "linux" ? onOwnCore(time) : time());
      console.log(`${label}: median host time ${host.toFixed(2)} ms a step, apart from the optimizer`);
    }
    if (software) continue;
    const { perSecond, perCpuSecond, megabytes } = await timeSteps(
      backend,
      data,
      model,
      builtIn("adam"),
      steps,
      EPOCHS,
    );
    console.log(`${label}: ${perSecond.toFixed(0)} images a second (${perCpuSecond.toFixed(0)} a second of CPU time)`);
    console.log(`    resident memory after each epoch: ${megabytes.join(", ")} MB`);
    if (!peer) continue;
    const seconds = PYTORCH_SECONDS[device.gpu ? "gpu" : "cpu"];
    const output = execFileSync(peer.python, [peer.script, "speed", model, `${seconds}`], { encoding: "utf8" });
    const torch = JSON.parse(output);
    const beside = (rate: number): string => `${rate.toFixed(0)} (ours is ${(perSecond / rate).toFixed(2)} times that)`;
    console.log(
      `    PyTorch ${torch.version} on ${torch.device}: ${beside(torch.default)}; channels last, ${beside(torch.channelsLast)}`,
    );
  }
}
