import { ADAM_DEFAULTS, ADAM_HYPER, ADAM_RATES } from "./adam.js";
import { RECTIFIER } from "./radam.js";
import { flag } from "./shared/definition.js";
import { defineRule, ELEMENTWISE } from "./shared/rule.js";

export const adabelief = defineRule({
  name: "adabelief",
  title: "AdaBelief",
  description: "AdaBelief: Adam with the variance of the gradient in place of its mean square",
  source: "Zhuang and others",
  year: 2020,
  equations: `
    m = beta1 * m + (1 - beta1) * g
    s = beta2 * s + (1 - beta2) * (g - m)^2 + (epsilonRoot >= 0 ? epsilonRoot : epsilon)
    M = m / (1 - beta1^t)
    if rectify
      ${RECTIFIER}
      x = x - learningRate * (span < 5 ? M : r * sqrt(1 - beta2^t) * M / (sqrt(s) + epsilon))
    else
      x = x - learningRate * M / (sqrt(s / (1 - beta2^t)) + epsilon)
    end`,
  hyper: ADAM_HYPER,
  invariances: [...ELEMENTWISE],
  /** `epsilonRoot` is what is added to s, where that is not ε. `rectify` is RAdam's warm-up. */
  defaults: { ...ADAM_DEFAULTS, epsilonRoot: Number.NaN, rectify: false },
  conventions: {
    paper: {},
    optax: { epsilon: 1e-16, epsilonRoot: 1e-16 },
    timm: { epsilon: 1e-16, rectify: true, decoupled: true },
  },
  openChoices: [
    flag("rectify", { on: "rectified as in RAdam", off: "without rectification" }, { within: ["timm"] }),
    flag("decoupled", { on: "with decoupled weight decay" }, { within: ["paper"], needs: "weightDecay" }),
  ],
  training: { rates: ADAM_RATES, hyper: { beta1: 0.9, beta2: 0.999, epsilon: 1e-16 } },
});
