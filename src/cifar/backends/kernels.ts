import type * as tfjs from "@tensorflow/tfjs-core";

export type TensorFlow = typeof tfjs;
export type Tensor = tfjs.Tensor;

/** Keras's default. */
export const BATCH_NORM_EPSILON = 1e-3;

export interface Pooled {
  y: Tensor;
  /** Each window's gradient goes to its first maximum, as in PyTorch. */
  back(dy: Tensor): Tensor;
}

export interface Normalized {
  y: Tensor;
  mean: Tensor;
  /** With Bessel's correction, which the normalisation itself does without. */
  variance: Tensor;
  /** The input's gradient, then the scale's and the bias's, which may share a tensor. */
  back(dy: Tensor): Tensor[];
}

/**
 * The operations for which stock TensorFlow.js is slow, missing or wrong on some back end. Images are
 * [count, height, width, channels].
 */
export interface Kernels {
  tf: TensorFlow;
  /** As many values of the pass's input as fill `shape`, from index `first` on. */
  slice(input: Tensor, first: number, shape: number[]): Tensor;
  convolve(x: Tensor, filter: Tensor, bias: Tensor): Tensor;
  inputGradient(dy: Tensor, filter: Tensor): Tensor;
  /** The filter's gradient and then the bias's, which may share a tensor. */
  filterGradients(x: Tensor, dy: Tensor): Tensor[];
  /** Over every axis but the last. */
  channelSum(x: Tensor): Tensor;
  reluGradient(dy: Tensor, y: Tensor): Tensor;
  pool(x: Tensor): Pooled;
  normalize(x: Tensor, scale: Tensor, bias: Tensor): Normalized;
  /** The values of `dropoutMask`. */
  mask(shape: number[], rate: number, seed: Tensor, layer: number): Tensor;
}

export function rowsOf(x: Tensor): [rows: number, channels: number] {
  const channels = x.shape[x.rank - 1];
  return [x.size / channels, channels];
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

export function stockSlice(tf: TensorFlow): Kernels["slice"] {
  return (x, first, shape) => tf.reshape(tf.slice(x, first, tf.util.sizeFromShape(shape)), shape);
}

export function hostMask(tf: TensorFlow): Kernels["mask"] {
  return (shape, rate, seed, layer) =>
    tf.tensor(dropoutMask(tf.util.sizeFromShape(shape), rate, seed.dataSync()[0], layer), shape);
}

/**
 * Both from the forward convolution, which is tuned on every back end. Going back is a convolution by the filter after
 * `turn`, which turns it half a circle and swaps its inputs with its outputs.
 */
export function stockConvolutions(
  tf: TensorFlow,
  turn = (filter: Tensor): Tensor => tf.transpose(tf.reverse(filter, [0, 1]), [0, 1, 3, 2]),
): Pick<Kernels, "convolve" | "inputGradient"> {
  type Four = tfjs.Tensor4D;
  return {
    convolve: (x, filter, bias) =>
      tf.fused.conv2d({ x: x as Four, filter: filter as Four, bias, strides: 1, pad: "same" }),
    inputGradient: (dy, filter) => tf.conv2d(dy as Four, turn(filter) as Four, 1, "same"),
  };
}
