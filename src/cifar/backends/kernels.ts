import type * as tfjs from "@tensorflow/tfjs-core";

export type TensorFlow = typeof tfjs;
export type Tensor = tfjs.Tensor;

/** This ε is Keras's default. */
export const BATCH_NORM_EPSILON = 1e-3;

export interface Pooled<T = Tensor> {
  y: T;
  back(dy: T): T;
}

/** The output of a layer that has parameters. */
export interface Weighted<T = Tensor> {
  y: T;
  /** The input's gradient, then the parameters', which may share a tensor. */
  back(dy: T): T[];
}

export interface Normalized<T = Tensor> extends Weighted<T> {
  /** The mean, then the variance with Bessel's correction (which `y` does without). They may share a tensor. */
  statistics: T[];
}

/**
 * The models' layers, on a back end's tensors. Images are [count, height, width, channels]. `relu`, `reluGradient` and
 * dropout may write over their first argument.
 */
export interface Layers<T> {
  convolve(x: T, filter: T, bias: T): T;
  inputGradient(dy: T, filter: T): T;
  /** The filter's gradient and then the bias's, which may share a tensor. */
  filterGradients(x: T, dy: T): T[];
  relu(x: T): T;
  reluGradient(dy: T, y: T): T;
  /** Each window's gradient goes to its first maximum, as in PyTorch. */
  pool(x: T): Pooled<T>;
  /** Takes the mean over each image's pixels. */
  average(x: T): Pooled<T>;
  normalize(x: T, scale: T, bias: T): Normalized<T>;
  /** Batch norm with the running statistics. */
  rescale(x: T, given: Record<"scale" | "bias" | "mean" | "variance", T>): T;
  /** Multiplies by the values of `dropoutMask`. */
  dropout(shape: number[], rate: number, seed: T, layer: number): (x: T) => T;
  dense(x: T, weights: T, bias: T): Weighted<T>;
}

/** The operations for which stock TensorFlow.js is slow, missing or wrong on some back end. */
export interface Kernels extends Omit<Layers<Tensor>, "dense"> {
  tf: TensorFlow;
  /** Takes as many values of the pass's input as fill `shape`, from index `first` on. */
  slice(input: Tensor, first: number, shape: number[]): Tensor;
  /** Sums over every axis but the last. */
  channelSum(x: Tensor): Tensor;
  /** All their values, in one flat tensor. */
  join(tensors: Tensor[]): Tensor;
}

export function rowsOf({ shape, size }: { shape: number[]; size: number }): [rows: number, channels: number] {
  const channels = shape[shape.length - 1];
  return [size / channels, channels];
}

/** MurmurHash3's finaliser. */
function mix(value: number): number {
  const a = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const b = Math.imul(a ^ (a >>> 13), 0xc2b2ae35);
  return b ^ (b >>> 16);
}

/** 0 with probability `rate`, else 1/(1 − rate). A hash of the position decides, so a shader can draw the same mask. */
export function dropoutMask(size: number, rate: number, seed: number, layer: number): Float32Array {
  const mask = new Float32Array(size);
  const key = mix(seed ^ (layer << 24));
  const threshold = dropoutThreshold(rate);
  const kept = 1 / (1 - rate);
  for (let i = 0; i < size; i++) mask[i] = kept * ((threshold - (mix(i ^ key) >>> 8)) >>> 31);
  return mask;
}

/** A value is kept when the top 24 bits of its hash exceed this. */
export const dropoutThreshold = (rate: number): number => Math.round(rate * 2 ** 24) - 1;

/** The kernels for which TensorFlow.js's stock operations will do. */
export function eagerKernels(
  tf: TensorFlow,
): Pick<Kernels, "tf" | "relu" | "average" | "rescale" | "dropout" | "join"> {
  return {
    tf,
    relu: tf.relu,
    average(x) {
      const [count, height, width, channels] = x.shape;
      const area = height * width;
      const back = (dy: Tensor): Tensor => {
        const share = tf.reshape(tf.mul(dy, 1 / area), [count, 1, channels]);
        return tf.reshape(tf.tile(share, [1, area, 1]), x.shape);
      };
      return { y: tf.mean(tf.reshape(x, [count, area, channels]), 1), back };
    },
    rescale(x, { scale, bias, mean, variance }) {
      const gain = tf.mul(scale, tf.rsqrt(tf.add(variance, BATCH_NORM_EPSILON)));
      return tf.add(tf.mul(x, gain), tf.sub(bias, tf.mul(mean, gain)));
    },
    dropout(shape, rate, seed, layer) {
      const mask = tf.tensor(dropoutMask(tf.util.sizeFromShape(shape), rate, seed.dataSync()[0], layer), shape);
      return (x) => tf.mul(x, mask);
    },
    join: (tensors) => tf.concat(tensors.map((tensor) => tf.reshape(tensor, [-1]))),
  };
}
