import { setImmediate } from "node:timers/promises";
import type { Hyper } from "../contract/hyper.js";
import type { Subject } from "../contract/subject.js";
import { InputError, messageOf } from "../math/input-error.js";
import { createRandom, deriveSeed } from "../math/random.js";
import { allFinite } from "../math/vector.js";
import { reduceOnPlateau } from "../optimizers/schedules/plateau.js";
import type { Backend } from "./backends/backend.js";
import { batches, epochSize, type Part, split } from "./batches.js";
import { type Progress, readCheckpoint, writeCheckpoint } from "./checkpoint.js";
import type { Dataset } from "./data/dataset.js";
import { CLASS_COUNT, initialWeights, MODELS, sum, type Weights } from "./models.js";
import { createNetwork, type Network, type Score } from "./network.js";
import { PROTOCOLS } from "./protocol.js";
import type { Epoch, RunResult, RunSpec } from "./run.js";
import { createStepper } from "./stepper.js";

/** A mean loss a thousand times that of guessing. Dead ReLUs can keep a run that has blown up finite. */
const DIVERGED_LOSS = 1000 * Math.log(CLASS_COUNT);

export interface Training {
  subject: Subject;
  data: Dataset;
  backend: Backend;
  /** A file that is written after each epoch, and resumed from if it is there. */
  checkpoint?: string;
  /** Called after each batch, with the epochs done so far as a fraction. */
  onBatch?(epochs: number): void;
  onEpoch?(history: readonly Epoch[]): void;
  warn?(message: string): void;
  signal?: AbortSignal;
}

/** Trains one network under its model's protocol, then tests the weights that had the lowest validation loss. */
export async function train(spec: RunSpec, training: Training): Promise<RunResult> {
  const { subject, data, backend, checkpoint, signal } = training;
  const saved = checkpoint ? await readCheckpoint(checkpoint) : undefined;
  if (saved && "result" in saved) return saved.result;

  const [model, protocol] = [MODELS[spec.model], PROTOCOLS[spec.model]];
  const network = createNetwork(backend, model);
  const parts = split(data, { seed: spec.seed, limit: spec.images, standardize: protocol.standardize });
  const weights = saved?.progress.weights ?? initialWeights(model, createRandom(deriveSeed(spec.seed, "weights")));
  const progress: Progress = saved?.progress ?? { history: [], weights, best: weights, rule: undefined };
  const { history } = progress;
  const stepper = createStepper(subject, spec, network, weights);
  try {
    if (saved) stepper.load(progress.rule);
  } catch (error) {
    throw new InputError(`${messageOf(error)}\nDelete ${checkpoint} to start that run again.`, { cause: error });
  }
  if (checkpoint && !stepper.save && spec.epochs > 1) {
    training.warn?.(
      `${subject.name} has no save and load, so if this run is interrupted it starts again from epoch 1.`,
    );
  }

  const trainEpoch = async (): Promise<Epoch | undefined> => {
    const [start, cpuStart] = [performance.now(), process.cpuUsage()];
    const learningRate = rateAfter(spec, history);
    const random = createRandom(deriveSeed(spec.seed, "epoch", history.length));
    const ruleRandom = createRandom(deriveSeed(spec.seed, "rule", history.length));
    const count = epochSize(parts.train.indices.length, spec.shortBatch);
    let [loss, correct, seen] = [0, 0, 0];
    for (const batch of batches(parts.train, { random, augment: protocol.augment, count })) {
      const score = stepper.step(batch, learningRate, ruleRandom);
      if (!(score.loss / batch.labels.length < DIVERGED_LOSS)) return undefined;
      [loss, correct, seen] = [loss + score.loss, correct + score.correct, seen + batch.labels.length];
      training.onBatch?.(history.length + seen / count);
      await setImmediate(undefined, { signal });
    }
    const validation = await evaluate(network, stepper.output(), parts.validation, signal);
    if (!(validation.loss < DIVERGED_LOSS && allFinite(weights.parameters))) return undefined;
    const cpu = process.cpuUsage(cpuStart);
    return {
      learningRate,
      loss: loss / count,
      accuracy: correct / count,
      validationLoss: validation.loss,
      validationAccuracy: validation.correct,
      seconds: (performance.now() - start) / 1e3,
      cpuSeconds: (cpu.user + cpu.system) / 1e6,
    };
  };

  let diverged = false;
  while (history.length < spec.epochs && history.length - bestEpoch(history) < protocol.stopPatience) {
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
  const result: RunResult = {
    ...spec,
    parameters: model.trainable + model.untrainable,
    trainable: model.trainable,
    device: backend.device,
    counts: {
      train: parts.train.indices.length,
      validation: parts.validation.indices.length,
      test: parts.test.indices.length,
    },
    ending: diverged ? "diverged" : history.length < spec.epochs ? "stopped-early" : "completed",
    history,
    bestEpoch: test ? bestEpoch(history) : null,
    testLoss: test?.loss ?? null,
    testAccuracy: test?.correct ?? null,
    seconds: sum(history.map(({ seconds }) => seconds)),
  };
  if (checkpoint) await writeCheckpoint(checkpoint, { result });
  return result;
}

/** Counts from 1, and is 0 before the first. */
function bestEpoch(history: readonly Epoch[]): number {
  const losses = history.map(({ validationLoss }) => validationLoss);
  return losses.indexOf(Math.min(...losses)) + 1;
}

/** Replays the validation losses through the built-in schedule. */
export function rateAfter(spec: RunSpec, history: readonly Pick<Epoch, "validationLoss">[]): number {
  const { learningRate } = spec;
  const { plateau } = PROTOCOLS[spec.model];
  if (!spec.plateau || learningRate <= plateau.minRate) return learningRate;
  const schedule = reduceOnPlateau.subject.schedule?.({ ...plateau, learningRate } as Hyper);
  return history.reduce((_, { validationLoss }, t) => schedule?.(t, validationLoss) as number, learningRate);
}

/** Means over the part. */
async function evaluate(network: Network, weights: Weights, part: Part, signal?: AbortSignal): Promise<Score> {
  let [loss, correct] = [0, 0];
  for (const batch of batches(part)) {
    const score = network.evaluate(weights.parameters, weights.statistics, batch);
    [loss, correct] = [loss + score.loss, correct + score.correct];
    await setImmediate(undefined, { signal });
  }
  return { loss: loss / part.indices.length, correct: correct / part.indices.length };
}
