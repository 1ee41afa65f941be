import { ALWAYS_ADAPT } from "./lamb.js";
import { RATE_INSIDE } from "./momentum.js";
import { defineRule } from "./shared/rule.js";

export const lars = defineRule({
  name: "lars",
  title: "LARS",
  description: "LARS: momentum on each tensor's gradient, scaled to the norm of that tensor",
  source: "You, Gitman and Ginsburg",
  year: 2017,
  equations: `
    u = weightDecay > 0 ? g + weightDecay * x : g
    if alwaysAdapt or weightDecay > 0
      length = normOfSum or weightDecay == 0 ? norm(u) : norm(g) + weightDecay * norm(x)
      trust = norm(x) > 0 and norm(normOfSum ? u : g) > 0 ? trustCoefficient * norm(x) / (length + epsilon) : 1
      u = trust * u
    end
    if rateInside
      v = momentum * v + learningRate * u
      x = x - (nesterov ? momentum * v + learningRate * u : v)
    else
      v = momentum * v + u
      x = x - learningRate * (nesterov ? momentum * v + u : v)
    end`,
  hyper: { learningRate: { min: 0.1, max: 10 }, momentum: { min: 0.3, max: 0.95 }, weightDecay: 0 },
  supports: ["nesterov"],
  invariances: ["reflection", "tensor-order"],
  defaults: {
    learningRate: 1,
    momentum: 0.9,
    trustCoefficient: 0.001,
    epsilon: 0,
    nesterov: false,
    rateInside: true,
    normOfSum: false,
    alwaysAdapt: true,
  },
  conventions: {
    paper: {},
    optax: { normOfSum: true },
    timm: { momentum: 0, epsilon: 1e-8, rateInside: false, alwaysAdapt: false },
  },
  openChoices: [RATE_INSIDE, ALWAYS_ADAPT],
  forms: [{ options: { alwaysAdapt: true }, keys: ["epsilon"] }],
  training: { rates: { a: [1, 0.1], b: [1, 0.1] }, hyper: { momentum: 0.9, epsilon: 0 } },
});
