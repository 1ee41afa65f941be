import { sum } from "../../math/statistics.js";
import { CHANNELS, CLASS_COUNT, MODELS, SIDE } from "../models.js";
import { inputSizes, type Pass, type Program } from "./backend.js";
import { forward } from "./forward.js";
import type { Kernels, Layers, Tensor } from "./kernels.js";

/** Both models on TensorFlow.js, forward and back, from the flat input to the flat output. */
function computePass(kernels: Kernels, pass: Pass, input: Tensor): Tensor {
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
  const dense: Layers<Tensor>["dense"] = (x, weights, bias) => {
    const flat = tf.reshape(x, [pass.images, -1]);
    return {
      y: tf.add(tf.matMul(flat, weights), bias),
      back: (dy) => [
        tf.reshape(tf.matMul(dy, weights, false, true), x.shape),
        tf.matMul(flat, dy, true, false),
        kernels.channelSum(dy),
      ],
    };
  };
  const { logits, backs, measured } = forward({ ...kernels, dense }, pass, { images, parameters, running, seed });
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

/** `name` is the back end's in TensorFlow.js. */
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
