import { ADAM_DEFAULTS, ADAM_HYPER, ADAM_TRAINING } from "./adam.js";
import { COUNT } from "./shared/ranges.js";
import { defineRule, ELEMENTWISE } from "./shared/rule.js";

/** Over `mixSteps`, α rises in a straight line, and the slow mean's half-life does too, from that of β₁. */
export const ademamix = defineRule({
  name: "ademamix",
  title: "AdEMAMix",
  description: "AdEMAMix: AdamW with a second, slow mean of the gradient added to the first",
  source: "Pagliardini, Ablin and Grangier",
  year: 2025,
  equations: `
    m = beta1 * m + (1 - beta1) * g
    if mixSteps > 0
      p = min(1, t / mixSteps)
      decay = p == 1 ? beta3 : exp(1 / ((1 - p) / log(beta1) + p / log(beta3)))
      slow = decay * slow + (1 - decay) * g
    else
      slow = beta3 * slow + (1 - beta3) * g
    end
    s = beta2 * s + (1 - beta2) * g^2
    M = m / (1 - beta1^t)
    V = s / (1 - beta2^t)
    x = x - learningRate * (M + (mixSteps > 0 ? p * alpha : alpha) * slow) / (sqrt(V) + epsilon)`,
  hyper: ADAM_HYPER,
  invariances: [...ELEMENTWISE, "gradient-scale"],
  defaults: { ...ADAM_DEFAULTS, beta3: 0.9999, alpha: 5, mixSteps: 0, decoupled: true },
  limits: { mixSteps: COUNT },
  conventions: { paper: {}, optax: {} },
  forms: [{ keys: ["alpha"] }, { keys: ["beta3"] }, { keys: ["alpha", "beta3"] }],
  training: ADAM_TRAINING,
});
