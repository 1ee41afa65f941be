import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import type { ModelName, RunResult } from "ratecheck/cifar";
import { epochSize } from "../src/cifar/batches.js";
import { sum } from "../src/cifar/models.js";
import type { Peer } from "./cifar-measure.js";

const PYTORCH_SECONDS = 1;
const RUNS = 16;

/**
 * Prints the training images a second of a finished sweep, whose `seconds` include reading the images, starting the
 * workers, validation, checkpoints and testing. PyTorch is timed on its steps alone, with the eight optimizers.
 */
export function compareSweep(runs: readonly RunResult[], seconds: number, peer?: Peer): void {
  const images = runs.map(({ history, counts, shortBatch }) => history.length * epochSize(counts.train, shortBatch));
  const perSecond = sum(images) / seconds;
  console.log(
    `The sweep trained on ${sum(images)} images in ${seconds.toFixed(1)} s: ${perSecond.toFixed(0)} a second`,
  );
  if (!peer) return;
  const models = [...new Set(runs.map(({ model }) => model))].join("");
  const processes = Math.min(RUNS, availableParallelism());
  const words = [peer.script, "sweep", models, `${PYTORCH_SECONDS}`, `${processes}`];
  const { status, stdout } = spawnSync(peer.python, words, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
  if (status !== 0) {
    console.log("  PyTorch's sweep failed, so it is not timed.");
    return;
  }
  const torch: Record<ModelName, Record<string, number>> = JSON.parse(stdout);
  for (const [way, label] of Object.entries({ inTurn: "one run at a time", sideBySide: `in ${processes} processes` })) {
    const rate = sum(images) / sum(runs.map(({ model }, i) => images[i] / torch[model][way]));
    console.log(`  Eager PyTorch, ${label}: ${rate.toFixed(0)} (ours is ${(perSecond / rate).toFixed(2)} times that)`);
  }
}
