import type { Tensor4D, TensorInfo } from "@tensorflow/tfjs-core";
import { BATCH_NORM_EPSILON, eagerKernels, type Kernels, rowsOf, type Tensor, type TensorFlow } from "./kernels.js";

interface WasmBackend {
  makeOutput(shape: number[], dtype: "float32"): TensorInfo;
  typedArrayFromHeap(tensor: TensorInfo): Float32Array;
}

/** A whole number of images at every depth, and few enough that their patches stay in the cache. */
const PIXELS_AT_ONCE = 1024;

/**
 * The wasm back end has no filter gradient, its MaxPoolGrad is wrong on windows that are all negative, and its
 * broadcasts and reductions are slow. So XNNPACK does every convolution, and plain loops over its heap do the rest.
 */
export function wasmKernels(tf: TensorFlow): Kernels {
  const backend = tf.backend() as unknown as WasmBackend;
  /** Growing the heap detaches these views, so they are taken after the output is allocated. */
  const fill = (shape: number[], inputs: Tensor[], loop: (...arrays: Float32Array[]) => void): Tensor => {
    const output = tf.engine().makeTensorFromTensorInfo(backend.makeOutput(shape, "float32"));
    loop(...[output, ...inputs].map((tensor) => backend.typedArrayFromHeap(tensor)));
    return output;
  };
  // The stock slice first copies the whole tensor.
  const slice = (x: Tensor, first: number, shape: number[]): Tensor =>
    fill(shape, [x], (to, from) => to.set(from.subarray(first, first + to.length)));
  const view = (x: Tensor): Float32Array => backend.typedArrayFromHeap(x);
  const vector = (values: Float64Array): Tensor => tf.tensor1d(Float32Array.from(values));
  const channelSum = (x: Tensor): Tensor => vector(columnSums(view(x), rowsOf(x)[1]));

  return {
    ...eagerKernels(tf),
    slice,
    convolve: (x, filter, bias) =>
      tf.fused.conv2d({ x: x as Tensor4D, filter: filter as Tensor4D, bias, strides: 1, pad: "same" }),
    // A convolution by the filter turned half a circle, with its inputs and outputs swapped.
    inputGradient: (dy, filter) =>
      tf.conv2d(dy as Tensor4D, tf.transpose(tf.reverse(filter as Tensor4D, [0, 1]), [0, 1, 3, 2]), 1, "same"),
    // dW = Pᵀ·dY, where row p of P is the 3×3 patch around pixel p. Only an untransposed matMul reaches XNNPACK.
    filterGradients(x, dy) {
      const [[pixels, inputs], [, outputs], [, side]] = [rowsOf(x), rowsOf(dy), x.shape];
      let total = tf.zeros([9 * inputs, outputs]);
      for (let first = 0; first < pixels; first += PIXELS_AT_ONCE) {
        const [before, count] = [total, Math.min(PIXELS_AT_ONCE, pixels - first)];
        total = tf.tidy(() => {
          const patches = fill([9 * inputs, count], [x], (to, from) =>
            transposedPatches(to, from.subarray(first * inputs, (first + count) * inputs), side, inputs),
          );
          return tf.add(before, tf.matMul(patches, slice(dy, first * outputs, [count, outputs])));
        });
        before.dispose();
      }
      return [total, channelSum(dy)];
    },
    channelSum,
    reluGradient: (dy, y) => fill(y.shape, [dy, y], reluBack),
    pool(x) {
      const [, side, , channels] = x.shape;
      const y = tf.maxPool(x as Tensor4D, 2, 2, "valid");
      return { y, back: (dy) => fill(x.shape, [x, y, dy], (...arrays) => poolBack(arrays, side, channels)) };
    },
    normalize(x, scale, bias) {
      const [rows, channels] = rowsOf(x);
      const mean = columnSums(view(x), channels).map((total) => total / rows);
      const variance = centredProducts(view(x), mean, view(x), mean).map((total) => total / rows);
      const inverse = variance.map((value) => 1 / Math.sqrt(value + BATCH_NORM_EPSILON));
      const gain = inverse.map((value, c) => value * view(scale)[c]);
      const offset = gain.map((value, c) => view(bias)[c] - value * mean[c]);
      const zero = new Float64Array(channels);
      return {
        y: fill(x.shape, [x], (y, from) => combine(y, gain, from, zero, from, offset)),
        statistics: [mean, variance.map((value) => (value * rows) / (rows - 1))].map(vector),
        // With u = (x − mean)·inverse: dScale = Σ dy·u, dBias = Σ dy and dx = gain·(dy − dBias/rows − u·dScale/rows).
        back(dy) {
          const dBias = columnSums(view(dy), channels);
          const dScale = centredProducts(view(x), mean, view(dy), zero).map((total, c) => total * inverse[c]);
          const slope = gain.map((value, c) => (-value * inverse[c] * dScale[c]) / rows);
          const shift = gain.map((value, c) => (-value * dBias[c]) / rows - slope[c] * mean[c]);
          const dx = fill(x.shape, [dy, x], (to, first, second) => combine(to, gain, first, slope, second, shift));
          return [dx, vector(dScale), vector(dBias)];
        },
      };
    },
  };
}

/** [pixels, channels] to [9, channels, pixels]. The middle of the nine is the transpose, and the rest are its shifts. */
function transposedPatches(to: Float32Array, from: Float32Array, side: number, channels: number): void {
  const [size, pixels] = [from.length, from.length / channels];
  const middle = 4 * size;
  for (let c = 0; c < channels; c++) {
    for (let p = 0; p < pixels; p++) to[middle + c * pixels + p] = from[p * channels + c];
  }
  for (let k = 0; k < 9; k++) {
    const [down, right] = [Math.floor(k / 3) - 1, (k % 3) - 1];
    const [start, end, shift] = [k * size, (k + 1) * size, down * side + right];
    if (shift === 0) continue;
    to.copyWithin(start + Math.max(0, -shift), middle + Math.max(0, shift), middle + size + Math.min(0, shift));
    if (right !== 0) for (let i = start + (right < 0 ? 0 : side - 1); i < end; i += side) to[i] = 0;
    if (down === 0) continue;
    for (let edge = start + (down < 0 ? 0 : side * (side - 1)); edge < end; edge += side * side) {
      for (let i = edge; i < edge + side; i++) to[i] = 0;
    }
  }
}

function columnSums(x: Float32Array, channels: number): Float64Array {
  const sums = new Float64Array(channels);
  for (let row = 0; row < x.length; row += channels) for (let c = 0; c < channels; c++) sums[c] += x[row + c];
  return sums;
}

/** Σ (x − a)(y − b), for each channel. */
function centredProducts(x: Float32Array, a: Float64Array, y: Float32Array, b: Float64Array): Float64Array {
  const sums = new Float64Array(a.length);
  for (let row = 0; row < x.length; row += a.length) {
    for (let c = 0; c < a.length; c++) sums[c] += (x[row + c] - a[c]) * (y[row + c] - b[c]);
  }
  return sums;
}

/** Writes a·x + b·y + k, with coefficients for each channel. */
function combine(
  to: Float32Array,
  a: Float64Array,
  x: Float32Array,
  b: Float64Array,
  y: Float32Array,
  k: Float64Array,
): void {
  for (let row = 0; row < to.length; row += a.length) {
    for (let c = 0; c < a.length; c++) to[row + c] = a[c] * x[row + c] + b[c] * y[row + c] + k[c];
  }
}

/** Here and below, comparisons become numbers: a branch on them would be mispredicted half the time. */
function reluBack(dx: Float32Array, dy: Float32Array, y: Float32Array): void {
  for (let i = 0; i < dx.length; i++) dx[i] = dy[i] * +(y[i] > 0);
}

function poolBack([dx, x, y, dy]: Float32Array[], side: number, channels: number): void {
  const line = side * channels;
  for (let row = 0, at = 0; row < x.length; row += 2 * line) {
    for (let window = row; window < row + line; window += 2 * channels) {
      for (let i = window; i < window + channels; i++, at++) {
        const top = y[at];
        const first = +(x[i] === top);
        const second = +(x[i + channels] === top) & ~first;
        const third = +(x[i + line] === top) & ~(first | second);
        dx[i] = dy[at] * first;
        dx[i + channels] = dy[at] * second;
        dx[i + line] = dy[at] * third;
        dx[i + line + channels] = dy[at] * (1 - first - second - third);
      }
    }
  }
}
