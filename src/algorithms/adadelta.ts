import { defineRule, ELEMENTWISE } from "./shared/rule.js";

const TENSORFLOW = { learningRate: 0.001, rho: 0.95, epsilon: 1e-7 };

/** The paper has no learning rate. The libraries multiply its step by one. */
export const adadelta = defineRule({
  name: "adadelta",
  title: "Adadelta",
  description: "Adadelta: the step is scaled by the ratio of past steps to past gradients",
  source: "Zeiler",
  year: 2012,
  equations: `
    s = rho * s + (1 - rho) * g^2
    d = g * sqrt((u + epsilon) / (s + epsilon))
    u = rho * u + (1 - rho) * d^2
    x = x - (rateFree ? d : learningRate * d)`,
  hyper: {
    learningRate: { min: 0.1, max: 2 },
    rho: { min: 0.6, max: 0.99 },
    epsilon: { min: 1e-7, max: 1e-3 },
    weightDecay: 0,
  },
  invariances: ELEMENTWISE,
  defaults: { learningRate: 1, rho: 0.9, epsilon: 1e-6, rateFree: false },
  conventions: { pytorch: {}, paper: { rateFree: true }, keras: TENSORFLOW, optax: {}, tfjs: TENSORFLOW },
  training: { rates: { a: [1, 0.1], b: [0.1, 0.01] }, hyper: { rho: 0.95, epsilon: 1e-7 } },
  slots: ["s", "u"],
});
