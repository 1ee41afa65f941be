import type { Random } from "../math/random.js";
import { sum } from "../math/statistics.js";

export const SIDE = 32;
export const CHANNELS = 3;
export const PIXELS = SIDE * SIDE * CHANNELS;
export const CLASS_COUNT = 10;

export const MODEL_NAMES = ["a", "b"] as const;
export type ModelName = (typeof MODEL_NAMES)[number];

/** A convolution is 3×3, keeps the image's size and has biases. Pooling takes the maximum of each 2×2 window. */
export type Layer =
  | { kind: "convolution"; filters: number }
  | { kind: "dropout"; rate: number }
  | { kind: "relu" | "pool" | "batch-norm" | "average" | "dense" };

export interface Parameter {
  role: "weights" | "bias" | "scale";
  /** Filters are [height, width, in, out], as in Keras. */
  shape: number[];
  size: number;
}

export interface Model {
  name: ModelName;
  layers: readonly Layer[];
  /** The trainable tensors, in their order in the flat vector. */
  parameters: readonly Parameter[];
  trainable: number;
  /** The lengths of the running statistics: a mean, then a variance, for each batch norm. */
  statistics: readonly number[];
  untrainable: number;
}

const convolution = (filters: number): Layer => ({ kind: "convolution", filters });
const relu: Layer = { kind: "relu" };
const pool: Layer = { kind: "pool" };
const batchNorm: Layer = { kind: "batch-norm" };

function block(filters: number, rate: number): Layer[] {
  const half = [convolution(filters), relu, batchNorm];
  return [...half, ...half, pool, { kind: "dropout", rate }];
}

function define(name: ModelName, layers: Layer[]): Model {
  const parameters: Parameter[] = [];
  const statistics: number[] = [];
  const add = (role: Parameter["role"], ...shape: number[]): void => {
    parameters.push({ role, shape, size: shape.reduce((size, length) => size * length) });
  };
  let [side, channels] = [SIDE, CHANNELS];
  for (const layer of layers) {
    if (layer.kind === "convolution") {
      add("weights", 3, 3, channels, layer.filters);
      channels = layer.filters;
      add("bias", channels);
    } else if (layer.kind === "batch-norm") {
      add("scale", channels);
      add("bias", channels);
      statistics.push(channels, channels);
    } else if (layer.kind === "dense") {
      add("weights", side * side * channels, CLASS_COUNT);
      add("bias", CLASS_COUNT);
    } else if (layer.kind === "pool") side /= 2;
    else if (layer.kind === "average") side = 1;
  }
  const trainable = sum(parameters.map(({ size }) => size));
  return { name, layers, parameters, trainable, statistics, untrainable: sum(statistics) };
}

/** Liapis 2024, chapter 4. Model A pools before its ReLU: the two commute, and this order does a quarter of the work. */
export const MODELS: Record<ModelName, Model> = {
  a: define("a", [
    ...[convolution(32), pool, relu],
    ...[convolution(64), pool, relu],
    ...[convolution(64), relu],
    ...[convolution(128), relu],
    { kind: "average" },
    { kind: "dense" },
  ]),
  b: define("b", [...block(32, 0.2), ...block(64, 0.3), ...block(128, 0.4), ...block(256, 0.5), { kind: "dense" }]),
};

export interface Weights {
  parameters: Float64Array;
  statistics: Float32Array;
}

/** Glorot-uniform weights, zero biases and means, and unit scales and variances. */
export function initialWeights(model: Model, random: Random): Weights {
  const parameters = new Float64Array(model.trainable);
  let at = 0;
  for (const { role, shape, size } of model.parameters) {
    if (role === "scale") parameters.fill(1, at, at + size);
    if (role === "weights") {
      const [inputs, outputs] = shape.slice(-2);
      const limit = Math.sqrt(6 / (size / outputs + size / inputs));
      for (let i = 0; i < size; i++) parameters[at + i] = limit * (2 * random.uniform() - 1);
    }
    at += size;
  }
  const statistics = Float32Array.from(model.statistics.flatMap((length, i) => new Array<number>(length).fill(i % 2)));
  return { parameters, statistics };
}
