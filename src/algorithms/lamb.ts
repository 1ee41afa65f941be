import { ADAM_DEFAULTS, ADAM_HYPER, ADAM_TRAINING } from "./adam.js";
import { cautiously } from "./shared/common-options.js";
import { flag } from "./shared/definition.js";
import { defineRule } from "./shared/rule.js";

export const ALWAYS_ADAPT = flag(
  "alwaysAdapt",
  { on: "adapting without weight decay too", off: "adapting only with weight decay" },
  { within: ["timm"] },
);

export const lamb = defineRule({
  name: "lamb",
  title: "LAMB",
  description: "LAMB: Adam's step, scaled for each tensor to the norm of that tensor",
  source: "You and others",
  year: 2020,
  equations: `
    if maxGradientNorm > 0
      g = g / max(1, normAll(g) / maxGradientNorm)
    end
    m = beta1 * m + (1 - beta1) * g
    s = beta2 * s + (1 - beta2) * g^2
    M = biasCorrection ? m / (1 - beta1^t) : m
    V = biasCorrection ? s / (1 - beta2^t) : s
    u = M / (sqrt(V) + epsilon)
    if cautious
      ${cautiously("u")}
    end
    if weightDecay > 0 and decoupled
      x = x * (1 - learningRate * weightDecay)
    else if weightDecay > 0
      u = u + weightDecay * x
    end
    if alwaysAdapt or weightDecay > 0
      trust = norm(x) > 0 and norm(u) > 0 ? norm(x) / norm(u) : 1
      x = x - learningRate * trust * u
    else
      x = x - learningRate * u
    end`,
  hyper: ADAM_HYPER,
  invariances: ["reflection", "tensor-order"],
  defaults: { ...ADAM_DEFAULTS, epsilon: 1e-6, biasCorrection: true, alwaysAdapt: true, maxGradientNorm: 0 },
  conventions: {
    paper: {},
    keras: { epsilon: 1e-7 },
    optax: {},
    timm: { weightDecay: 0.01, alwaysAdapt: false, maxGradientNorm: 1, sharedCount: true },
  },
  openChoices: [
    ALWAYS_ADAPT,
    { key: "maxGradientNorm", to: [[0, "without clipping"]], within: ["timm"] },
    // The first version of the paper has no bias correction, and much code follows it.
    flag("biasCorrection", { off: "without bias correction" }, { within: ["paper"] }),
  ],
  training: { rates: { a: [0.01, 0.001], b: [0.01, 0.001] }, hyper: { ...ADAM_TRAINING.hyper, epsilon: 1e-6 } },
});
