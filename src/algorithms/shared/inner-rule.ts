import { ADAM_DEFAULTS, ADAM_HYPER } from "../adam.js";
import { flag, type Toggle } from "./definition.js";

const { weightDecay, learningRate: _, ...ADAM_RANGES } = ADAM_HYPER;

const INNER_CHOICE: Toggle = {
  key: "inner",
  to: [
    ["sgd", "around plain SGD"],
    ["adam", "around Adam"],
  ],
  within: "any",
};

/** What a rule that wraps another needs of it: PyTorch's SGD, with or without momentum, or its Adam. */
export const INNER = {
  equations: `
    if inner == "adam"
      m = beta1 * m + (1 - beta1) * g
      s = beta2 * s + (1 - beta2) * g^2
      x = x - learningRate * m / (1 - beta1^t) / (sqrt(s / (1 - beta2^t)) + epsilon)
    else if inner == "momentum" and momentum > 0
      v = momentum * v + g
      x = x - learningRate * v
    else
      x = x - learningRate * g
    end`,
  hyper: { learningRate: { min: 1e-3, max: 0.1 }, momentum: { min: 0.3, max: 0.95 }, ...ADAM_RANGES, weightDecay },
  defaults: { ...ADAM_DEFAULTS, learningRate: 0.01, inner: "momentum", momentum: 0 },
  choices: { inner: ["momentum", "sgd", "adam"] },
  openChoices: [
    INNER_CHOICE,
    flag("decoupled", { on: "with decoupled weight decay" }, { within: "any", needs: "weightDecay" }),
  ],
};
