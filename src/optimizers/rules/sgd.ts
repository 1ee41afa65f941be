import { COMMON, COMMON_SUPPORTS, type Common, defineRule, ELEMENTWISE, KERAS, type RuleDefinition } from "./rule.js";

const definition: RuleDefinition<Common> = {
  name: "sgd",
  title: "SGD",
  description: "Stochastic gradient descent: x ← x − ηg, with g from one example",
  hyper: { learningRate: { min: 1e-3, max: 0.5 }, batchSize: 1, weightDecay: 0 },
  supports: COMMON_SUPPORTS,
  invariances: [...ELEMENTWISE, "rotation"],
  defaults: COMMON,
  conventions: {
    paper: { learningRate: 0.01 },
    pytorch: { learningRate: 0.001 },
    keras: { ...KERAS, learningRate: 0.01 },
    optax: {},
    tfjs: {},
  },
  slots: 0,
  update(x, g, _state, { from, to, rate }) {
    for (let i = from; i < to; i++) x[i] -= rate * g[i];
  },
};

export const sgd = defineRule(definition);

export const miniBatch = defineRule({
  ...definition,
  name: "mini-batch",
  title: "mini-batch descent",
  description: "Mini-batch descent: x ← x − ηg, with g the mean over batchSize examples",
  hyper: { ...definition.hyper, batchSize: { min: 2, max: 16, integer: true } },
});
