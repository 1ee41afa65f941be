import { ADAM_DEFAULTS, ADAM_HYPER } from "./adam.js";
import { flag } from "./shared/definition.js";
import { defineRule } from "./shared/rule.js";

export const yogi = defineRule({
  name: "yogi",
  title: "Yogi",
  description: "Yogi: Adam whose second moment moves by a step that depends on g² alone",
  source: "Zaheer, Reddi, Sachan, Kale and Kumar",
  year: 2018,
  equations: `
    if initialAccumulator > 0
      start m = startBoth ? initialAccumulator : 0
      start s = initialAccumulator
    end
    m = beta1 * m + (1 - beta1) * g
    s = s - (1 - beta2) * sign(s - g^2) * g^2
    M = biasCorrection ? m / (1 - beta1^t) : m
    V = biasCorrection ? s / (1 - beta2^t) : s
    x = x - learningRate * M / (sqrt(V) + epsilon)`,
  hyper: ADAM_HYPER,
  supports: ["initialAccumulator"],
  invariances: ["translation", "permutation", "tensor-split", "tensor-order"],
  defaults: {
    ...ADAM_DEFAULTS,
    learningRate: 0.01,
    epsilon: 1e-3,
    biasCorrection: false,
    initialAccumulator: 0,
    startBoth: false,
  },
  conventions: { paper: {}, optax: { biasCorrection: true, initialAccumulator: 1e-6, startBoth: true } },
  openChoices: [
    flag("biasCorrection", { on: "with bias correction" }),
    flag("startBoth", { off: "with m starting at 0" }),
  ],
  forms: [{ options: { biasCorrection: true }, keys: ["initialAccumulator"] }],
  training: { rates: { a: [0.01, 0.001], b: [0.01, 0.001] }, hyper: { beta1: 0.9, beta2: 0.999, epsilon: 1e-3 } },
});
