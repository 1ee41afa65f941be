import { ADAM_HYPER } from "./adam.js";
import { defineRule, ELEMENTWISE } from "./shared/rule.js";

export const lion = defineRule({
  name: "lion",
  title: "Lion",
  description: "Lion: a step of fixed size, by the sign of a blend of the momentum and the gradient",
  source: "Chen and others",
  year: 2023,
  equations: `
    x = x - learningRate * sign(beta1 * m + (1 - beta1) * g)
    m = beta2 * m + (1 - beta2) * g`,
  hyper: {
    learningRate: { min: 1e-4, max: 0.03 },
    beta1: ADAM_HYPER.beta1,
    beta2: { min: 0.91, max: 0.995 },
    weightDecay: 0,
  },
  invariances: [...ELEMENTWISE, "gradient-scale"],
  defaults: { learningRate: 1e-4, beta1: 0.9, beta2: 0.99, decoupled: true },
  conventions: { paper: {}, keras: { learningRate: 0.001 }, optax: { weightDecay: 0.001 }, timm: {} },
  training: { rates: { a: [1e-4, 1e-5], b: [1e-4, 1e-5] }, hyper: { beta1: 0.9, beta2: 0.99 } },
});
