import { ADAM_DEFAULTS, ADAM_HYPER, ADAM_TRAINING, EPSILON_INSIDE } from "./adam.js";
import { defineRule, ELEMENTWISE } from "./shared/rule.js";

/** `now` is this step's momentum coefficient, and `next` the next one's. They follow a schedule if `momentumDecay` > 0. */
export const nadam = defineRule({
  name: "nadam",
  title: "Nadam",
  description: "Nadam: Adam with Nesterov's momentum",
  source: "Dozat",
  year: 2016,
  equations: `
    start product = 1
    now = momentumDecay > 0 ? beta1 * (1 - 0.96^(momentumDecay * t) / 2) : beta1
    next = momentumDecay > 0 ? beta1 * (1 - 0.96^(momentumDecay * (t + 1)) / 2) : beta1
    product = product * now
    m = beta1 * m + (1 - beta1) * g
    s = beta2 * s + (1 - beta2) * g^2
    M = next / (1 - (correctAhead ? product * next : product)) * m + (1 - now) / (1 - product) * g
    V = s / (1 - beta2^t)
    x = x - learningRate * M / (epsilonInside ? sqrt(V + epsilon) : sqrt(V) + epsilon)`,
  hyper: ADAM_HYPER,
  invariances: [...ELEMENTWISE, "gradient-scale"],
  defaults: { ...ADAM_DEFAULTS, momentumDecay: 0, correctAhead: true, epsilonInside: false },
  conventions: {
    paper: { correctAhead: false },
    pytorch: { learningRate: 0.002, momentumDecay: 0.004 },
    keras: { epsilon: 1e-7, momentumDecay: 1 },
    optax: {},
  },
  commonBugs: [EPSILON_INSIDE],
  training: ADAM_TRAINING,
  slots: ["m", "s"],
});
