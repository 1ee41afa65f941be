// TensorFlow.js's own optimizers, unmodified, as subjects:  npx ratecheck check examples/tfjs/optimizers.ts
import "@tensorflow/tfjs-backend-cpu";
import * as tf from "@tensorflow/tfjs-core";
import type { Subject, UpdateRule } from "ratecheck";

tf.enableProdMode();

/** Copies x into a variable, lets the optimizer apply the gradient, and copies the result back. */
export function updateRule(optimizer: tf.Optimizer, size: number): UpdateRule {
  const variable = tf.tidy(() => tf.variable(tf.zeros([size])));
  return {
    step(x, g) {
      tf.tidy(() => {
        variable.assign(tf.tensor1d(Float32Array.from(x)));
        optimizer.applyGradients({ [variable.name]: tf.tensor1d(Float32Array.from(g)) });
      });
      x.set(variable.dataSync());
    },
  };
}

export const sgd: Subject = {
  name: "tf.train.sgd",
  like: "gd",
  create: ({ learningRate }, sizes) => updateRule(tf.train.sgd(learningRate), total(sizes)),
};

export const momentum: Subject = {
  name: "tf.train.momentum",
  like: "heavy-ball",
  create: ({ learningRate, momentum }, sizes) => updateRule(tf.train.momentum(learningRate, momentum), total(sizes)),
};

function total(sizes: readonly number[]): number {
  return sizes.reduce((sum, size) => sum + size, 0);
}

export default [sgd, momentum];
