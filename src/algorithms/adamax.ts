import { ADAM_DEFAULTS, ADAM_HYPER, ADAM_TRAINING, UNCORRECTED } from "./adam.js";
import { defineRule, ELEMENTWISE } from "./shared/rule.js";

export const adamax = defineRule({
  name: "adamax",
  title: "Adamax",
  description: "Adamax: Adam with a decaying maximum of |g| in place of its root mean square",
  source: "Kingma and Ba",
  year: 2015,
  equations: `
    m = beta1 * m + (1 - beta1) * g
    u = max(beta2 * u, epsilonInside ? abs(g) + epsilon : abs(g))
    M = biasCorrection ? m / (1 - beta1^t) : m
    x = x - learningRate * M / (epsilonInside ? u : u + epsilon)`,
  hyper: ADAM_HYPER,
  invariances: [...ELEMENTWISE, "gradient-scale"],
  defaults: { ...ADAM_DEFAULTS, learningRate: 0.002, biasCorrection: true, epsilonInside: false },
  conventions: {
    paper: {},
    pytorch: { epsilonInside: true },
    keras: { learningRate: 0.001, epsilon: 1e-7 },
    optax: { epsilonInside: true },
    tfjs: { epsilon: 1e-7, sharedCount: true },
  },
  commonBugs: [UNCORRECTED],
  training: ADAM_TRAINING,
  slots: ["m", "u"],
});
