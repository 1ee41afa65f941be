import type { HyperValue } from "../contract/hyper.js";
import type { ModelName } from "./models.js";

export interface Protocol {
  epochs: number;
  /** Training stops after this many epochs with no lower validation loss. */
  stopPatience: number;
  plateau: { factor: number; patience: number; minRate: number };
  /** Otherwise pixels are divided by 255. */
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

export interface Settings {
  /** Two rates a factor of ten apart, the higher first. */
  rates: Record<ModelName, [number, number]>;
  hyper: Record<string, HyperValue>;
}

const ADAPTIVE: Settings["rates"] = { a: [0.001, 0.0001], b: [0.001, 0.0001] };
const ADAM: Settings = { rates: ADAPTIVE, hyper: { beta1: 0.9, beta2: 0.999, epsilon: 1e-7 } };
const MOMENTUM: Settings = { rates: { a: [0.1, 0.01], b: [0.01, 0.001] }, hyper: { momentum: 0.9 } };

/** The eight optimizers of the experiment, by their built-in names. `hyper` is Keras's defaults, as the source used Keras. */
export const SETTINGS: Record<string, Settings> = {
  sgd: { rates: { a: [0.1, 0.01], b: [0.01, 0.001] }, hyper: {} },
  momentum: MOMENTUM,
  "nesterov-momentum": MOMENTUM,
  adagrad: { rates: { a: [0.1, 0.01], b: [0.01, 0.001] }, hyper: { epsilon: 1e-7, initialAccumulator: 0.1 } },
  adadelta: { rates: { a: [1, 0.1], b: [0.1, 0.01] }, hyper: { rho: 0.95, epsilon: 1e-7 } },
  rmsprop: { rates: ADAPTIVE, hyper: { rho: 0.9, epsilon: 1e-7 } },
  adam: ADAM,
  nadam: ADAM,
};
