import { type Algorithm, defineRule, ELEMENTWISE } from "./shared/rule.js";

export const SGD_RATES = { a: [0.1, 0.01], b: [0.01, 0.001] } as const;

const algorithm: Algorithm = {
  name: "sgd",
  title: "SGD",
  description: "Stochastic gradient descent, with g from one example",
  source: "Robbins and Monro",
  year: 1951,
  equations: "x = x - learningRate * g",
  hyper: { learningRate: { min: 1e-3, max: 0.5 }, batchSize: 1, weightDecay: 0 },
  invariances: [...ELEMENTWISE, "rotation"],
  conventions: {
    paper: { learningRate: 0.01 },
    pytorch: { learningRate: 0.001 },
    keras: { learningRate: 0.01 },
    optax: {},
    tfjs: {},
  },
  training: { rates: SGD_RATES },
  slots: [],
};

export const sgd = defineRule(algorithm);

export const miniBatch = defineRule({
  ...algorithm,
  name: "mini-batch",
  title: "mini-batch descent",
  description: "Mini-batch descent, with g the mean over batchSize examples",
  hyper: { ...algorithm.hyper, batchSize: { min: 2, max: 16, integer: true } },
});
