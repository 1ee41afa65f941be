import { type Layer, MODELS } from "../models.js";
import type { Pass } from "./backend.js";
import type { Layers } from "./kernels.js";

/** Takes the gradient of a layer's output, and gives that of its input, followed by those of its parameters. */
type Back<T> = (dy: T) => T[];

interface Given<T> {
  images: T;
  parameters: readonly T[];
  /** The running statistics, which training does not read. */
  running: readonly T[];
  /** The seed of the dropout masks, which only training reads. */
  seed: T;
}

interface Forward<T> {
  logits: T;
  /** Each layer's backward step, the last layer's first. */
  backs: Back<T>[];
  /** The batch's statistics, which only training measures. */
  measured: T[];
}

/** Takes a batch through a model's layers, on any back end. */
export function forward<T extends { shape: number[] }>(layers: Layers<T>, pass: Pass, given: Given<T>): Forward<T> {
  const [parameters, running, seed] = [[...given.parameters], [...given.running], given.seed];
  const measured: T[] = [];
  const through = (layer: Layer, index: number, x: T): [y: T, back: Back<T>] => {
    switch (layer.kind) {
      case "convolution": {
        const [filter, bias] = parameters.splice(0, 2);
        const back: Back<T> = (dy) => [
          index === 0 ? dy : layers.inputGradient(dy, filter), // Nothing reads the images' gradient.
          ...layers.filterGradients(x, dy),
        ];
        return [layers.convolve(x, filter, bias), back];
      }
      case "relu": {
        const y = layers.relu(x);
        return [y, (dy) => [layers.reluGradient(dy, y)]];
      }
      case "pool":
      case "average": {
        const { y, back } = layers[layer.kind](x);
        return [y, (dy) => [back(dy)]];
      }
      case "batch-norm": {
        const [scale, bias] = parameters.splice(0, 2);
        if (!pass.training) {
          const [mean, variance] = running.splice(0, 2);
          return [layers.rescale(x, { scale, bias, mean, variance }), () => []];
        }
        const { y, statistics, back } = layers.normalize(x, scale, bias);
        measured.push(...statistics);
        return [y, back];
      }
      case "dropout": {
        if (!pass.training) return [x, () => []];
        const drop = layers.dropout(x.shape, layer.rate, seed, index);
        return [drop(x), (dy) => [drop(dy)]];
      }
      case "dense": {
        const [weights, bias] = parameters.splice(0, 2);
        const { y, back } = layers.dense(x, weights, bias);
        return [y, back];
      }
    }
  };

  const backs: Back<T>[] = [];
  const logits = MODELS[pass.model].layers.reduce((x, layer, index) => {
    const [y, back] = through(layer, index, x);
    backs.unshift(back);
    return y;
  }, given.images);
  return { logits, backs, measured };
}
