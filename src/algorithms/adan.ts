import { ADAM_HYPER, ADAM_RATES } from "./adam.js";
import { cautiously } from "./shared/common-options.js";
import { flag } from "./shared/definition.js";
import { defineRule, ELEMENTWISE } from "./shared/rule.js";

const WEIGHT = "(complement ? 1 - beta2 : beta2)";

/** The β's are decay rates, as in the authors' code. The paper's are 1 minus these, and its box corrects no bias. */
export const adan = defineRule({
  name: "adan",
  title: "Adan",
  description: "Adan: Adam with a running mean of the change in the gradient, for Nesterov's look-ahead",
  source: "Xie, Zhou, Li, Lin and Yan",
  year: 2024,
  equations: `
    start previous = g
    change = g - previous
    previous = g
    m = beta1 * m + (1 - beta1) * g
    v = beta2 * v + (1 - beta2) * change
    s = beta3 * s + (1 - beta3) * (g + ${WEIGHT} * change)^2
    M = biasCorrection ? m / (1 - beta1^t) : m
    D = biasCorrection ? v / (1 - beta2^t) : v
    V = biasCorrection ? s / (1 - beta3^t) : s
    if cautious
      ${cautiously("M")}
    end
    if weightDecay > 0 and not proximal
      x = x * (1 - learningRate * weightDecay)
    end
    x = x - learningRate * (M + ${WEIGHT} * D) / (sqrt(epsilonRoot > 0 ? V + epsilonRoot : V) + epsilon)
    if weightDecay > 0 and proximal
      x = x / (1 + learningRate * weightDecay)
    end`,
  hyper: { ...ADAM_HYPER, beta1: { min: 0.8, max: 0.99 }, beta2: { min: 0.8, max: 0.96 } },
  invariances: [...ELEMENTWISE, "gradient-scale"],
  defaults: {
    learningRate: 0.001,
    beta1: 0.98,
    beta2: 0.92,
    beta3: 0.99,
    epsilon: 1e-8,
    epsilonRoot: 0,
    biasCorrection: true,
    proximal: true,
    /** optax weights the change by 1 − β₂, though its β₂ is a decay rate too. */
    complement: false,
  },
  conventions: {
    paper: {},
    optax: { complement: true, proximal: false, epsilonRoot: 1e-8 },
    timm: { sharedCount: true },
  },
  openChoices: [
    flag("proximal", { off: "with decoupled weight decay" }, { within: ["paper", "timm"], needs: "weightDecay" }),
    flag("biasCorrection", { off: "without bias correction, as printed" }, { within: ["paper"] }),
  ],
  forms: [{ keys: ["beta3"] }],
  training: { rates: ADAM_RATES, hyper: { beta1: 0.98, beta2: 0.92, epsilon: 1e-8 } },
});
