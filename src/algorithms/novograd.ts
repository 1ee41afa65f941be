import { ADAM_HYPER } from "./adam.js";
import { flag } from "./shared/definition.js";
import { defineRule } from "./shared/rule.js";

export const novograd = defineRule({
  name: "novograd",
  title: "NovoGrad",
  description: "NovoGrad: momentum on each tensor's gradient over its recent norm",
  source: "Ginsburg and others",
  year: 2019,
  equations: `
    s = (restartAtZero ? s == 0 : t == 1) ? sum(g^2) : beta2 * s + (1 - beta2) * sum(g^2)
    u = g / (sqrt(s) + epsilon)
    if weightDecay > 0
      u = u + weightDecay * x
    end
    m = beta1 * m + (damped ? (1 - beta1) * u : u)
    x = x - learningRate * m`,
  hyper: { ...ADAM_HYPER, beta2: { min: 0.2, max: 0.99 } },
  invariances: ["translation", "reflection", "tensor-order", "gradient-scale"],
  defaults: { learningRate: 0.001, beta1: 0.95, beta2: 0.98, epsilon: 1e-8, damped: false, restartAtZero: false },
  conventions: { paper: {}, optax: { beta1: 0.9, beta2: 0.25, epsilon: 1e-6 }, timm: { restartAtZero: true } },
  openChoices: [flag("damped", { on: "with gradient averaging" }, { within: ["paper", "timm"] })],
  training: { rates: { a: [0.01, 0.001], b: [0.01, 0.001] }, hyper: { beta1: 0.95, beta2: 0.98, epsilon: 1e-8 } },
});
