import { ADAM_DEFAULTS, ADAM_HYPER } from "./adam.js";
import type { Toggle } from "./shared/definition.js";
import { defineRule, ELEMENTWISE } from "./shared/rule.js";

/**
 * z takes the base steps, along `direction`, and the output is its weighted mean. x is the paper's y, the point
 * between them at which gradients are taken. Keras decays x alone, which moves the mean by 1/β times as much.
 */
const around = (beta: string, base: string, direction: string): string => `
  start z = x
  start average = x
  rate = warmupSteps > 0 ? learningRate * min(1, t / warmupSteps) : learningRate
  if weighting == "peak"
    peak = max(peak, rate)
  end
  weight = weighting == "peak" ? peak^2 : weighting == "rate" ? rate^2 : 1
  total = total + weight
  c = weight / (weighting == "with-start" ? total + 1 : total)
  ${base}
  if weightDecay > 0 and decoupled
    average = average - learningRate * weightDecay * x / ${beta}
  end
  z = z - rate * (weightDecay > 0 and not decoupled ? ${direction} + weightDecay * x : ${direction})
  average = (1 - c) * average + c * z
  x = (1 - ${beta}) * z + ${beta} * average
  output = average`;

const WEIGHTING: Toggle = {
  key: "weighting",
  to: [
    ["rate", "weighting its mean by each step's rate"],
    ["equal", "with equal weights in its mean"],
    ["with-start", "counting x₀ in its mean"],
  ],
  within: ["paper"],
  only: ["paper"],
};

const SHARED = {
  source: "Defazio and others",
  year: 2024,
  invariances: ELEMENTWISE,
  choices: { weighting: ["peak", "rate", "equal", "with-start"] },
  openChoices: [WEIGHTING],
};
const DEFAULTS = { warmupSteps: 0, weighting: "peak" };

export const scheduleFreeSgd = defineRule({
  ...SHARED,
  name: "schedule-free-sgd",
  title: "schedule-free SGD",
  description: "Schedule-free SGD: gradients are taken between the iterate and its mean, and the mean is scored",
  equations: around("momentum", "", "g"),
  hyper: { learningRate: { min: 1e-3, max: 0.5 }, momentum: { min: 0.5, max: 0.98 }, weightDecay: 0 },
  invariances: [...ELEMENTWISE, "rotation"],
  defaults: { ...DEFAULTS, learningRate: 1, momentum: 0.9 },
  conventions: { paper: {}, optax: { learningRate: 1 } },
  training: { rates: { a: [1, 0.1], b: [1, 0.1] }, hyper: { momentum: 0.9 } },
});

export const scheduleFreeAdamw = defineRule({
  ...SHARED,
  name: "schedule-free-adamw",
  title: "schedule-free AdamW",
  description: "Schedule-free AdamW: schedule-free SGD on the gradient over its root mean square",
  equations: around("beta1", "s = beta2 * s + (1 - beta2) * g^2\nu = g / (sqrt(s / (1 - beta2^t)) + epsilon)", "u"),
  hyper: ADAM_HYPER,
  invariances: [...ELEMENTWISE, "gradient-scale"],
  defaults: { ...ADAM_DEFAULTS, ...DEFAULTS, learningRate: 0.0025 },
  conventions: { paper: {}, keras: { weighting: "equal" }, optax: { learningRate: 0.0025 } },
  training: {
    rates: { a: [0.0025, 0.00025], b: [0.0025, 0.00025] },
    hyper: { beta1: 0.9, beta2: 0.999, epsilon: 1e-8 },
  },
});
