import { mkdtemp, rm } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { epochSize } from "../src/cifar/batches.js";
import type { ModelName } from "../src/cifar/models.js";
import { planRuns } from "../src/cifar/plan.js";
import { SETTINGS } from "../src/cifar/protocol.js";
import type { JointTraining } from "../src/cifar/train-batch.js";
import { trainTogether } from "../src/cifar/train-together.js";
import { sum } from "../src/math/statistics.js";
import { builtIn } from "../src/subjects/resolve.js";
import { askPytorch, beside, type Peer, PYTORCH_SECONDS } from "./cifar-measure.js";

const EPOCHS = 3;

export const EIGHT = Object.keys(SETTINGS).map(builtIn);

/**
 * Training images a second of the eight optimizers at both rates, as one batch on the device. Ours are whole epochs
 * after the first, with validation and checkpoints. PyTorch is timed on its steps alone, with a process for each run.
 */
export async function compareSweep(
  training: Pick<JointTraining, "backend" | "data">,
  model: ModelName,
  images?: number,
  peer?: Peer,
): Promise<{ perSecond: number; lines: string[] }> {
  const specs = planRuns(EIGHT, { models: [model], epochs: EPOCHS, images });
  const folder = await mkdtemp(join(tmpdir(), "ratecheck-sweep-"));
  const jobs = specs.map((spec, i) => ({ spec, subject: builtIn(spec.optimizer), checkpoint: join(folder, `${i}`) }));
  let [together, trained, seconds] = [1, 0, 0];
  const start = performance.now();
  await trainTogether(jobs, {
    ...training,
    onStart(count) {
      together = count;
    },
    onResult(_, { history, counts }) {
      trained += history.slice(1).length * epochSize(counts.train);
      // Each run's seconds are those of its whole batch.
      seconds += sum(history.slice(1).map((epoch) => epoch.seconds)) / together;
    },
  }).finally(() => rm(folder, { recursive: true }));
  const perSecond = trained / seconds;
  const whole = `${EPOCHS} epochs, with compiling and testing, took ${((performance.now() - start) / 1e3).toFixed(1)} s`;
  const lines = [
    `Model ${model.toUpperCase()}, ${jobs.length} runs, ${together} at a time: ${perSecond.toFixed(0)} images a second (${whole})`,
  ];
  if (peer) {
    const processes = training.backend.device.gpu ? jobs.length : Math.min(jobs.length, availableParallelism());
    const { inTurn, sideBySide } = askPytorch(peer, "sweep", model, PYTORCH_SECONDS, processes)[model];
    lines.push(
      `  PyTorch in ${processes} processes on ${availableParallelism()} cores: ${beside(perSecond, sideBySide)}`,
      `  PyTorch, one run at a time: ${beside(perSecond, inTurn)}`,
    );
  }
  return { perSecond, lines };
}
