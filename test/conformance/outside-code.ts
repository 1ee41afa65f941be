import "@tensorflow/tfjs-backend-cpu";
import * as tf from "@tensorflow/tfjs-core";
import convnetjs from "convnetjs";

tf.env().set("PROD", true);
await tf.setBackend("cpu");

/** A tf.train optimizer in the `create` shape. Its tensors live until `releaseTensors`. */
export function fromTfjs(make) {
  return (hyper, sizes, shapes) => {
    const optimizer = make(tf.train, hyper);
    const variables = shapes.map((shape) => tf.tidy(() => tf.variable(tf.zeros(shape))));
    const starts = sizes.map((_, k) => sizes.slice(0, k).reduce((sum, size) => sum + size, 0));
    const part = (flat, k) => tf.tensor(new Float32Array(flat.subarray(starts[k], starts[k] + sizes[k])), shapes[k]);
    return {
      step(x, g) {
        tf.tidy(() => {
          for (const [k, variable] of variables.entries()) variable.assign(part(x, k));
          optimizer.applyGradients(variables.map(({ name }, k) => ({ name, tensor: part(g, k) })));
        });
        for (const [k, variable] of variables.entries()) x.set(variable.dataSync(), starts[k]);
      },
    };
  };
}

export const releaseTensors = () => tf.disposeVariables();

export const TF_TRAIN = Object.entries({
  sgd: (train, h) => train.sgd(h.learningRate),
  momentum: (train, h) => train.momentum(h.learningRate, h.momentum),
  "nesterov-momentum": (train, h) => train.momentum(h.learningRate, h.momentum, true),
  adagrad: (train, h) => train.adagrad(h.learningRate),
  adadelta: (train, h) => train.adadelta(h.learningRate, h.rho, h.epsilon),
  rmsprop: (train, h) => train.rmsprop(h.learningRate, h.rho, 0, h.epsilon),
  adam: (train, h) => train.adam(h.learningRate, h.beta1, h.beta2, h.epsilon),
  adamax: (train, h) => train.adamax(h.learningRate, h.beta1, h.beta2, h.epsilon),
}).map(([like, make]) => ({ name: `tf.train ${like}`, like, create: fromTfjs(make) }));

export const convnetAdam = {
  name: "convnetjs adam",
  create({ learningRate, beta1, beta2, epsilon }) {
    const block = { params: [], grads: [] };
    const net = { forward() {}, backward: () => 0, getParamsAndGrads: () => [block] };
    const options = { method: "adam", learning_rate: learningRate, beta1, beta2, eps: epsilon };
    const trainer = new convnetjs.Trainer(net, options);
    return {
      step(x, g) {
        Object.assign(block, { params: x, grads: g.slice() });
        trainer.train();
      },
    };
  },
};
