import { CHANNELS, CLASS_COUNT, type Layer, MODELS, SIDE, sum } from "../models.js";
import { inputSizes, type Pass, type Program } from "./backend.js";
import type { Kernels, Tensor } from "./kernels.js";

/** From the gradient of a layer's output to that of its input, followed by those of its parameters. */
type Back = (dy: Tensor) => Tensor[];

/** Both models on TensorFlow.js, forward and back, from the flat input to the flat output. */
export function computePass(kernels: Kernels, pass: Pass, input: Tensor): Tensor {
  const { tf } = kernels;
  const model = MODELS[pass.model];
  let at = 0;
  const take = (...shape: number[]): Tensor => {
    const size = tf.util.sizeFromShape(shape);
    at += size;
    return kernels.slice(input, at - size, shape);
  };
  const images = take(pass.images, SIDE, SIDE, CHANNELS);
  const running = pass.training ? [] : model.statistics.map((length) => take(length));
  at = images.size + model.untrainable;
  const parameters = model.parameters.map(({ shape }) => take(...shape));
  const [labels, seed]: Tensor[] = pass.training ? [take(pass.images, CLASS_COUNT), take(1)] : [];
  const measured: Tensor[] = [];

  const forward = (layer: Layer, index: number, x: Tensor): [y: Tensor, back: Back] => {
    switch (layer.kind) {
      case "convolution": {
        const [filter, bias] = parameters.splice(0, 2);
        const back: Back = (dy) => [
          index === 0 ? dy : kernels.inputGradient(dy, filter), // Nothing reads the images' gradient.
          ...kernels.filterGradients(x, dy),
        ];
        return [kernels.convolve(x, filter, bias), back];
      }
      case "relu": {
        const y = kernels.relu(x);
        return [y, (dy) => [kernels.reluGradient(dy, y)]];
      }
      case "pool":
      case "average": {
        const { y, back } = kernels[layer.kind](x);
        return [y, (dy) => [back(dy)]];
      }
      case "batch-norm": {
        const [scale, bias] = parameters.splice(0, 2);
        if (!pass.training) {
          const [mean, variance] = running.splice(0, 2);
          return [kernels.rescale(x, { scale, bias, mean, variance }), () => []];
        }
        const { y, statistics, back } = kernels.normalize(x, scale, bias);
        measured.push(...statistics);
        return [y, back];
      }
      case "dropout": {
        if (!pass.training) return [x, () => []];
        const drop = kernels.dropout(x.shape, layer.rate, seed, index);
        return [drop(x), (dy) => [drop(dy)]];
      }
      case "dense": {
        const [weights, bias] = parameters.splice(0, 2);
        const flat = tf.reshape(x, [pass.images, -1]);
        const back: Back = (dy) => [
          tf.reshape(tf.matMul(dy, weights, false, true), x.shape),
          tf.matMul(flat, dy, true, false),
          kernels.channelSum(dy),
        ];
        return [tf.add(tf.matMul(flat, weights), bias), back];
      }
    }
  };

  const backs: Back[] = [];
  const logits = model.layers.reduce((x, layer, index) => {
    const [y, back] = forward(layer, index, x);
    backs.unshift(back);
    return y;
  }, images);
  if (!pass.training) return tf.reshape(logits, [-1]);

  // The mean cross-entropy has gradient (softmax(z) − y)/n.
  let dy = tf.mul(tf.sub(tf.softmax(logits), labels), 1 / pass.images);
  const gradients: Tensor[] = [];
  for (const back of backs) {
    const [dx, ...own] = tf.tidy(() => back(dy));
    dy.dispose(); // Memory that is reused at once is still in the cache.
    gradients.unshift(...own);
    dy = dx;
  }
  return kernels.join([logits, ...gradients, ...measured]);
}

/** For back ends whose tensors can be read without waiting. `name` is the back end's in TensorFlow.js. */
export function eagerProgram(kernels: Kernels, name: string, pass: Pass): Program {
  const { tf } = kernels;
  const input = new Float32Array(sum(inputSizes(pass)));
  const run = (): Float32Array => {
    if (tf.getBackend() !== name) void tf.setBackend(name);
    // Read outside `tidy`, which would search every element of an array for tensors.
    const output = tf.tidy(() => computePass(kernels, pass, tf.tensor1d(input)));
    const values = output.dataSync<"float32">();
    output.dispose();
    return values;
  };
  return { input, run };
}
