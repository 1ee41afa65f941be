import { ADAM_DEFAULTS, ADAM_HYPER, ADAM_TRAINING } from "./adam.js";
import { flag } from "./shared/definition.js";
import { defineRule, ELEMENTWISE } from "./shared/rule.js";

/** `span` is the length of the plain mean that the running mean of g² is worth so far, and `limit` is its limit. */
export const RECTIFIER = `
  limit = 2 / (1 - beta2) - 1
  span = limit - 2 * t * beta2^t / (1 - beta2^t)
  r = sqrt((span - 4) * (span - 2) * limit / ((limit - 4) * (limit - 2) * span))`;

export const radam = defineRule({
  name: "radam",
  title: "RAdam",
  description: "RAdam: momentum at first, and then Adam with its step reduced for the variance of the second moment",
  source: "Liu and others",
  year: 2020,
  equations: `
    m = beta1 * m + (1 - beta1) * g
    s = beta2 * s + (1 - beta2) * g^2
    M = m / (1 - beta1^t)
    ${RECTIFIER}
    if span <= spanThreshold
      x = x - learningRate * M
    else if epsilonUncorrected
      x = x - learningRate * r * sqrt(1 - beta2^t) * M / (sqrt(s) + epsilon)
    else
      x = x - learningRate * r * M / (sqrt(s / (1 - beta2^t)) + epsilon)
    end`,
  hyper: ADAM_HYPER,
  invariances: ELEMENTWISE,
  defaults: { ...ADAM_DEFAULTS, spanThreshold: 5, epsilonUncorrected: true },
  limits: { spanThreshold: ["4 or more", (value) => value >= 4] },
  conventions: {
    pytorch: {},
    paper: { spanThreshold: 4 },
    optax: { epsilonUncorrected: false },
    timm: { decoupled: true },
  },
  openChoices: [flag("epsilonUncorrected", { off: "adding ε after the bias correction" }, { within: ["paper"] })],
  training: ADAM_TRAINING,
});
