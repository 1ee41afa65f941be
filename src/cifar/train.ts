import { setImmediate } from "node:timers/promises";
import type { Subject } from "../contract/subject.js";
import { createRandom, deriveSeed } from "../math/random.js";
import { allFinite } from "../math/vector.js";
import type { Backend } from "./backends/backend.js";
import { batches, epochSize, type Part } from "./batches.js";
import { readCheckpoint, writeCheckpoint } from "./checkpoint.js";
import type { Dataset } from "./data/dataset.js";
import { MODELS, type Weights } from "./models.js";
import { createNetwork, type Network, type Score } from "./network.js";
import {
  bestEpoch,
  cannotResume,
  DIVERGED_LOSS,
  epochOf,
  firstProgress,
  goesOn,
  partsOf,
  rateAfter,
  resultOf,
  seedAfter,
  stopwatch,
} from "./progress.js";
import { PROTOCOLS } from "./protocol.js";
import type { Epoch, RunResult, RunSpec } from "./run.js";
import { createStepper } from "./stepper.js";
import { trainTogether, updatesOnDevice } from "./train-together.js";

export interface Training {
  subject: Subject;
  data: Dataset;
  backend: Backend;
  /** A file that is written after each epoch, and resumed from if it is there. */
  checkpoint?: string;
  /**
   * This is called after each batch, or each chunk of batches on a device, with the epochs done so far as a fraction.
   */
  onBatch?(epochs: number): void;
  onEpoch?(history: readonly Epoch[]): void;
  warn?(message: string): void;
  signal?: AbortSignal;
}

/** Trains one network under its model's protocol, then tests the weights that had the lowest validation loss. */
export async function train(spec: RunSpec, training: Training): Promise<RunResult> {
  const job = { ...training, spec };
  if (!(await updatesOnDevice(job, training.backend, training.warn))) return trainOnHost(spec, training);
  const [result] = await trainTogether([job], {
    ...training,
    onBatch: (_, epochs) => training.onBatch?.(epochs),
    onEpoch: (_, history) => training.onEpoch?.(history),
  });
  return result;
}

/** The back end gives each batch's gradient, and the subject's own `step` makes the update. */
export async function trainOnHost(spec: RunSpec, training: Training): Promise<RunResult> {
  const { subject, data, backend, checkpoint, signal } = training;
  const saved = checkpoint ? await readCheckpoint(checkpoint) : undefined;
  if (saved && "result" in saved) return saved.result;

  const network = createNetwork(backend, MODELS[spec.model]);
  const parts = partsOf(spec, data);
  const progress = saved?.progress ?? firstProgress(spec);
  const { history, weights } = progress;
  const stepper = createStepper(subject, spec, network, weights);
  try {
    if (saved) stepper.load(progress.rule);
  } catch (error) {
    throw cannotResume(error, checkpoint);
  }
  if (checkpoint && !stepper.save && spec.epochs > 1) {
    training.warn?.(
      `${subject.name} has no save and load, so if this run is interrupted it starts again from epoch 1.`,
    );
  }

  const trainEpoch = async (): Promise<Epoch | undefined> => {
    const elapsed = stopwatch();
    const learningRate = rateAfter(spec, history);
    const random = createRandom(seedAfter(spec, history));
    const ruleRandom = createRandom(deriveSeed(spec.seed, "rule", history.length));
    const count = epochSize(parts.train.indices.length, spec.shortBatch);
    let [loss, correct, seen] = [0, 0, 0];
    for (const batch of batches(parts.train, { random, augment: PROTOCOLS[spec.model].augment, count })) {
      const score = stepper.step(batch, learningRate, ruleRandom);
      if (!(score.loss / batch.labels.length < DIVERGED_LOSS)) return undefined;
      [loss, correct, seen] = [loss + score.loss, correct + score.correct, seen + batch.labels.length];
      training.onBatch?.(history.length + seen / count);
      await setImmediate(undefined, { signal });
    }
    const validation = await evaluate(network, stepper.output(), parts.validation, signal);
    const means = { loss: loss / count, correct: correct / count };
    return epochOf(learningRate, { training: means, validation, diverged: !allFinite(weights.parameters) }, elapsed());
  };

  let diverged = false;
  while (goesOn(spec, history)) {
    const epoch = await trainEpoch();
    diverged = !epoch;
    if (!epoch) break;
    history.push(epoch);
    if (bestEpoch(history) === history.length) progress.best = structuredClone(stepper.output());
    if (checkpoint && stepper.save)
      await writeCheckpoint(checkpoint, { progress: { ...progress, rule: stepper.save() } });
    training.onEpoch?.(history);
  }

  const test = diverged ? undefined : await evaluate(network, progress.best, parts.test, signal);
  const result = resultOf(spec, backend.device, parts, history, test);
  if (checkpoint) await writeCheckpoint(checkpoint, { result });
  return result;
}

/** Gives the mean loss and the accuracy on a part of the data. */
async function evaluate(network: Network, weights: Weights, part: Part, signal?: AbortSignal): Promise<Score> {
  let [loss, correct] = [0, 0];
  for (const batch of batches(part)) {
    const score = network.evaluate(weights.parameters, weights.statistics, batch);
    [loss, correct] = [loss + score.loss, correct + score.correct];
    await setImmediate(undefined, { signal });
  }
  return { loss: loss / part.indices.length, correct: correct / part.indices.length };
}
