import { ADAM_DEFAULTS, ADAM_HYPER } from "./adam.js";
import { flag } from "./shared/definition.js";
import { POSITIVE } from "./shared/ranges.js";
import { defineRule } from "./shared/rule.js";

/** d estimates the distance from x₀ to the solution. It is one number for all tensors, so they share a count. */
export const prodigy = defineRule({
  name: "prodigy",
  title: "Prodigy",
  description: "Prodigy: Adam with a rate that grows with its estimate of the distance to the solution",
  source: "Mishchenko and Defazio",
  year: 2024,
  equations: `
    start x0 = x
    start d = d0
    if weightDecay > 0 and not decoupled
      g = g + weightDecay * x
    end
    rate = biasCorrection ? learningRate * d * sqrt(1 - beta2^t) / (1 - beta1^t) : learningRate * d
    m = beta1 * m + (1 - beta1) * d * g
    v = beta2 * v + (1 - beta2) * d^2 * g^2
    r = sqrt(beta2) * r + rate * d * sumAll(g * (x0 - x))
    s = sqrt(beta2) * s + rate * d * g
    next = max(d, r / sumAll(abs(s)))
    if weightDecay > 0 and decoupled
      x = x * (1 - rate * weightDecay)
    end
    x = x - rate * m / (sqrt(v) + (epsilonAhead ? next : d) * epsilon)
    d = next`,
  hyper: { ...ADAM_HYPER, learningRate: { min: 0.1, max: 1 } },
  invariances: ["permutation", "reflection", "tensor-split", "tensor-order"],
  defaults: {
    ...ADAM_DEFAULTS,
    learningRate: 1,
    d0: 1e-6,
    biasCorrection: false,
    /** The authors' code scales ε by the new estimate, and their paper by the old. */
    epsilonAhead: true,
    decoupled: true,
    sharedCount: true,
  },
  limits: { d0: POSITIVE },
  conventions: { paper: {}, optax: { learningRate: 1, biasCorrection: true } },
  openChoices: [flag("epsilonAhead", { off: "scaling ε by the old estimate" }, { within: ["paper"] })],
  // Recorded gradients do not shrink as x moves, so d can grow by a factor at every step, and would overflow float32.
  longestRun: 24,
  forms: [{ keys: ["d0"] }],
  training: { rates: { a: [1, 0.1], b: [1, 0.1] }, hyper: { beta1: 0.9, beta2: 0.999, epsilon: 1e-8 } },
});
