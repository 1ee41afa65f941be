import type { Hyper } from "../contract/hyper.js";
import { InputError, messageOf } from "../math/input-error.js";
import { createRandom, deriveSeed } from "../math/random.js";
import { sum } from "../math/statistics.js";
import { reduceOnPlateau } from "../optimizers/schedules/plateau.js";
import type { Device } from "./backends/backend.js";
import { type Parts, split } from "./batches.js";
import type { Progress } from "./checkpoint.js";
import type { Dataset } from "./data/dataset.js";
import { CLASS_COUNT, initialWeights, MODELS } from "./models.js";
import type { Score } from "./network.js";
import { PROTOCOLS } from "./protocol.js";
import type { Epoch, RunResult, RunSpec } from "./run.js";

// What a run does from one epoch to the next, whether its rule updates on the host or on a device.

/** A mean loss a thousand times that of guessing. Dead ReLUs can keep a run that has blown up finite. */
export const DIVERGED_LOSS = 1000 * Math.log(CLASS_COUNT);
/** The share of batch norm's running statistics that each batch replaces. It is PyTorch's default. */
export const STATISTICS_RATE = 0.1;

/** Means over an epoch's images. */
export interface EpochScores {
  training: Score;
  validation: Score;
  /** A batch's mean loss was not below `DIVERGED_LOSS`, or a weight is not finite. */
  diverged: boolean;
}

export function partsOf({ model, seed, images }: RunSpec, data: Dataset): Parts {
  return split(data, { seed, limit: images, standardize: PROTOCOLS[model].standardize });
}

export function firstProgress({ model, seed }: RunSpec): Progress {
  const weights = initialWeights(MODELS[model], createRandom(deriveSeed(seed, "weights")));
  return { history: [], weights, best: weights, rule: undefined };
}

/** Says what to do about a checkpoint whose state the rule would not load. */
export function cannotResume(error: unknown, checkpoint?: string): InputError {
  return new InputError(`${messageOf(error)}\nDelete ${checkpoint} to start that run again.`, { cause: error });
}

/** The seed of the next epoch's batches. */
export const seedAfter = ({ seed }: RunSpec, history: readonly Epoch[]): number =>
  deriveSeed(seed, "epoch", history.length);

/** Replays the validation losses through the built-in schedule. */
export function rateAfter(spec: RunSpec, history: readonly Pick<Epoch, "validationLoss">[]): number {
  const { learningRate } = spec;
  const { plateau } = PROTOCOLS[spec.model];
  if (!spec.plateau || learningRate <= plateau.minRate) return learningRate;
  const schedule = reduceOnPlateau.subject.schedule?.({ ...plateau, learningRate } as Hyper);
  return history.reduce((_, { validationLoss }, t) => schedule?.(t, validationLoss) as number, learningRate);
}

/** Counts from 1, and is 0 before the first. */
export function bestEpoch(history: readonly Epoch[]): number {
  const losses = history.map(({ validationLoss }) => validationLoss);
  return losses.indexOf(Math.min(...losses)) + 1;
}

export function goesOn({ model, epochs }: RunSpec, history: readonly Epoch[]): boolean {
  return history.length < epochs && history.length - bestEpoch(history) < PROTOCOLS[model].stopPatience;
}

type Times = Pick<Epoch, "seconds" | "cpuSeconds">;

/** Gives the time since it was made. That many `runs` share the processor's. */
export function stopwatch(runs = 1): () => Times {
  const [start, cpuStart] = [performance.now(), process.cpuUsage()];
  return () => {
    const { user, system } = process.cpuUsage(cpuStart);
    return { seconds: (performance.now() - start) / 1e3, cpuSeconds: (user + system) / 1e6 / runs };
  };
}

/** The record of an epoch, or nothing if the run has diverged. */
export function epochOf(learningRate: number, scores: EpochScores, times: Times): Epoch | undefined {
  const { training, validation, diverged } = scores;
  if (diverged || !(validation.loss < DIVERGED_LOSS)) return undefined;
  return {
    learningRate,
    loss: training.loss,
    accuracy: training.correct,
    validationLoss: validation.loss,
    validationAccuracy: validation.correct,
    ...times,
  };
}

/** A run that has diverged has no `test`. */
export function resultOf(spec: RunSpec, device: Device, parts: Parts, history: Epoch[], test?: Score): RunResult {
  const { trainable, untrainable } = MODELS[spec.model];
  return {
    ...spec,
    parameters: trainable + untrainable,
    trainable,
    device,
    counts: {
      train: parts.train.indices.length,
      validation: parts.validation.indices.length,
      test: parts.test.indices.length,
    },
    ending: !test ? "diverged" : history.length < spec.epochs ? "stopped-early" : "completed",
    history,
    bestEpoch: test ? bestEpoch(history) : null,
    testLoss: test?.loss ?? null,
    testAccuracy: test?.correct ?? null,
    seconds: sum(history.map(({ seconds }) => seconds)),
  };
}
