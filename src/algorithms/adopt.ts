import { ADAM_DEFAULTS, ADAM_HYPER, ADAM_RATES } from "./adam.js";
import { flag } from "./shared/definition.js";
import { defineRule, ELEMENTWISE } from "./shared/rule.js";

export const adopt = defineRule({
  name: "adopt",
  title: "ADOPT",
  description: "ADOPT: the gradient is divided by the last step's root mean square, and only then averaged",
  source: "Taniguchi and others",
  year: 2024,
  equations: `
    if weightDecay > 0 and not decoupled
      g = g + weightDecay * x
    end
    if t == 1
      s = g^2
    else
      u = g / max(sqrt(s), epsilon)
      if clipped
        u = clip(u, -(t - 1)^clipExponent, (t - 1)^clipExponent)
      end
      m = beta1 * m + (1 - beta1) * u
      if weightDecay > 0 and decoupled
        x = x * (1 - learningRate * weightDecay)
      end
      x = x - learningRate * m
      s = beta2 * s + (1 - beta2) * g^2
    end`,
  hyper: { ...ADAM_HYPER, epsilon: { min: 1e-8, max: 1e-3 } },
  invariances: ELEMENTWISE,
  defaults: { ...ADAM_DEFAULTS, beta2: 0.9999, epsilon: 1e-6, clipped: true, clipExponent: 0.25 },
  conventions: { paper: {}, optax: {}, timm: { clipExponent: 0.333 } },
  openChoices: [
    flag("clipped", { off: "without clipping" }, { within: "any" }),
    flag("decoupled", { on: "with decoupled weight decay" }, { within: "any", needs: "weightDecay" }),
  ],
  forms: [{ options: { clipped: false } }],
  training: { rates: ADAM_RATES, hyper: { beta1: 0.9, beta2: 0.9999, epsilon: 1e-6 } },
});
