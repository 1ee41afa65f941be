import { flag } from "./shared/definition.js";
import { COUNT, LENGTH } from "./shared/ranges.js";
import { defineRule } from "./shared/rule.js";

/** For a matrix the step is L^(−1/4) G R^(−1/4). An axis longer than `maxSide` is not preconditioned. */
export const shampoo = defineRule({
  name: "shampoo",
  title: "Shampoo",
  description: "Shampoo: each axis of a tensor is preconditioned by an inverse root of its summed Gram matrices",
  source: "Gupta, Koren and Singer",
  year: 2018,
  equations: `
    u = g
    if momentum > 0
      m = momentum * m + (1 - momentum) * g
      u = m
    end
    for k in axes
      if side(k) <= maxSide
        start L[k] = epsilon * identity(side(k))
        L[k] = L[k] + gram(g, k)
        if preconditionEvery == 1 or mod(t - 1, preconditionEvery) == 0
          P[k] = matrixPower(L[k], asMatrix ? -1 / 4 : -1 / (2 * max(1, rank)))
        end
        u = alongAxis(P[k], u, k)
      end
    end
    if asMatrix and rank < 2
      u = u * (epsilon + total + sum(g^2))^(-1 / 4)
      total = total + sum(g^2)
    end
    x = x - learningRate * u`,
  hyper: { learningRate: { min: 1e-3, max: 0.5 }, epsilon: { min: 0.01, max: 1 }, momentum: 0, weightDecay: 0 },
  supports: ["momentum"],
  invariances: ["translation", "reflection", "tensor-order"],
  defaults: { learningRate: 0.1, epsilon: 1e-4, momentum: 0, preconditionEvery: 1, maxSide: 1200, asMatrix: false },
  limits: { preconditionEvery: LENGTH, maxSide: COUNT },
  conventions: { paper: {} },
  openChoices: [flag("asMatrix", { on: "taking a vector as a matrix" })],
  forms: [{ keys: ["momentum"] }, ...[2, 5, 10].map((preconditionEvery) => ({ options: { preconditionEvery } }))],
  ranks: [2],
  training: {
    rates: { a: [0.1, 0.01], b: [0.1, 0.01] },
    hyper: { epsilon: 1e-4, momentum: 0.9, preconditionEvery: 20, maxSide: 128 },
  },
});
