import { adadelta, adagrad, adam, momentum, nadam, nesterovMomentum, rmsprop, sgd } from "../algorithms/all.js";
import type { Training } from "../algorithms/shared/rule.js";
import type { ModelName } from "./models.js";

export interface Protocol {
  epochs: number;
  /** Training stops after this many epochs with no lower validation loss. */
  stopPatience: number;
  plateau: { factor: number; patience: number; minRate: number };
  /** Whether each channel is scaled to mean 0 and variance 1. Otherwise pixels are divided by 255. */
  standardize: boolean;
  augment: boolean;
}

/** Liapis 2024 gives Model A's callbacks and both limits on epochs. docs/cifar.md lists what is our choice. */
export const PROTOCOLS: Record<ModelName, Protocol> = {
  a: {
    epochs: 30,
    stopPatience: 6,
    plateau: { factor: 0.5, patience: 4, minRate: 1e-5 },
    standardize: false,
    augment: false,
  },
  b: {
    epochs: 100,
    stopPatience: 20,
    plateau: { factor: 0.5, patience: 10, minRate: 1e-5 },
    standardize: true,
    augment: true,
  },
};

const EIGHT = [sgd, momentum, nesterovMomentum, adagrad, adadelta, rmsprop, adam, nadam];

/**
 * The eight optimizers of the experiment, by their built-in names. `hyper` is Keras's defaults, as the source used Keras,
 * and the rates follow the rule in scripts/cifar-rates.ts.
 */
export const SETTINGS = Object.fromEntries(
  EIGHT.map(({ definition }) => [definition.name, definition.training as Training]),
);

/** The rates of version 0.1, which had momentum's on Model A ten times as high. Its results are judged at those. */
export function formerRates(optimizer: string, model: ModelName): readonly number[] {
  const hasMomentum = optimizer === momentum.subject.name || optimizer === nesterovMomentum.subject.name;
  return SETTINGS[hasMomentum ? sgd.subject.name : optimizer].rates[model];
}

/** The seeds of the whole experiment. A conclusion needs as many seeds, and they must all agree. */
export const SEEDS = [1, 2, 3];

/** The run that is repeated without the schedule. */
export const CONTROL = { model: "a", optimizer: nesterovMomentum.subject.name } as const;
