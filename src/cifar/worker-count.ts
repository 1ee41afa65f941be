import { availableCores } from "../contract/cores.js";
import { createRandom } from "../math/random.js";
import { builtIn } from "../subjects/resolve.js";
import type { Backend } from "./backends/backend.js";
import { BATCH_SIZE } from "./batches.js";
import type { Dataset } from "./data/dataset.js";
import { initialWeights, MODELS, type ModelName, PIXELS } from "./models.js";
import { createNetwork } from "./network.js";
import { createStepper } from "./stepper.js";

/** What a worker needs beside the images, with room for an optimizer's state and a checkpoint being written. */
const WORKER_BYTES = 2 ** 30;
const TRIAL_STEPS = 8;
/** The trial finds the GPU at its idle clock, at which an H100 takes four times as long. */
const IDLE_SLOWDOWN = 4;

/**
 * How many runs to train at once. TensorFlow and software renderers already spread each step over all the cores. Each
 * worker starts a `remote` subject's program for itself.
 */
export function defaultWorkers(backend: Backend, model: ModelName, data: Dataset, remote = false): number {
  const { backend: name, gpu } = backend.device;
  if (name === "native" || (name === "webgpu" && !gpu)) return 1;
  const each = (remote ? 2 : 1) * WORKER_BYTES + data.train.pixels.length + data.test.pixels.length;
  const useful = gpu ? workersToFill(backend, model) : Infinity;
  return Math.max(1, Math.min(useful, availableCores(), Math.floor(process.availableMemory() / each)));
}

/**
 * A GPU is idle while the optimizer runs. This is as many runs as would keep it busy, so a small GPU, which has little
 * memory, gets few.
 */
export function workersToFill(backend: Backend, name: ModelName): number {
  const [model, random] = [MODELS[name], createRandom(1)];
  const settings = { hyper: {}, learningRate: 1e-3 };
  const stepper = createStepper(
    builtIn("adam"),
    settings,
    createNetwork(backend, model),
    initialWeights(model, random),
  );
  const pixels = Float32Array.from({ length: BATCH_SIZE * PIXELS }, random.uniform);
  const shares = Array.from({ length: TRIAL_STEPS }, () => {
    const [start, before] = [performance.now(), backend.waited?.() ?? 0];
    stepper.step({ pixels, labels: new Uint8Array(BATCH_SIZE), seed: 0 }, settings.learningRate, random);
    return (1e3 * ((backend.waited?.() ?? 0) - before)) / (performance.now() - start);
  });
  return Math.round(IDLE_SLOWDOWN / shares.sort((a, b) => a - b)[TRIAL_STEPS / 2]);
}
