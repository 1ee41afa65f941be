import { ADAM_HYPER } from "./adam.js";
import { flag } from "./shared/definition.js";
import { COUNT, LENGTH } from "./shared/ranges.js";
import { defineRule } from "./shared/rule.js";

const ROTATED = "rank > 1 and side(k) <= maxSide";

/**
 * The first gradient only sets the bases Q, so Adam counts from the second. A basis is refreshed by one round of power
 * iteration, and the authors' code first sorts its columns, and s with them.
 */
export const soap = defineRule({
  name: "soap",
  title: "SOAP",
  description: "SOAP: Adam in the eigenbasis of Shampoo's preconditioner",
  source: "Vyas and others",
  year: 2025,
  equations: `
    if t > 1
      m = beta1 * m + (1 - beta1) * g
      G = g
      M = m
      for k in axes
        if ${ROTATED}
          G = alongAxis(Q[k]', G, k)
          M = alongAxis(Q[k]', M, k)
        end
      end
      s = beta2 * s + (1 - beta2) * G^2
      correction = sqrt(1 - beta2^(t - 1))
      u = correction / (1 - beta1^(t - 1)) * M / (sqrt(s) + (epsilonUncorrected ? epsilon : correction * epsilon))
      for k in axes
        if ${ROTATED}
          u = alongAxis(Q[k], u, k)
        end
      end
      x = x - learningRate * u
      if weightDecay > 0
        x = x * (1 - learningRate * weightDecay)
      end
    end
    for k in axes
      if ${ROTATED}
        L[k] = beta2 * L[k] + (1 - beta2) * gram(g, k)
        if t == 1
          Q[k] = eigenvectors(L[k])
        else if mod(t - 1, preconditionEvery) == 0
          if sorted
            order[k] = diagonalOrder(Q[k]' @ L[k] @ Q[k])
            Q[k] = Q[k] @ order[k]
            s = alongAxis(order[k]', s, k)
          end
          Q[k] = orthonormalize(L[k] @ Q[k])
        end
      end
    end`,
  hyper: { ...ADAM_HYPER, epsilon: { min: 1e-8, max: 1e-3 } },
  invariances: ["translation", "reflection", "tensor-order"],
  defaults: {
    learningRate: 0.003,
    beta1: 0.95,
    beta2: 0.95,
    epsilon: 1e-8,
    weightDecay: 0.01,
    preconditionEvery: 10,
    maxSide: 1200,
    sorted: true,
    epsilonUncorrected: true,
  },
  limits: { preconditionEvery: LENGTH, maxSide: COUNT },
  conventions: { paper: {} },
  openChoices: [
    flag("sorted", { off: "without sorting its basis" }, { within: "any" }),
    flag("epsilonUncorrected", { off: "adding ε after the bias correction" }, { within: "any" }),
  ],
  forms: [1, 2, 5].map((preconditionEvery) => ({ options: { preconditionEvery } })),
  ranks: [2],
  // The first Gram matrix of the longer side is singular, and any basis of its null space will do.
  squareOnly: true,
  training: {
    rates: { a: [0.003, 0.0003], b: [0.003, 0.0003] },
    hyper: { beta1: 0.95, beta2: 0.95, epsilon: 1e-8, maxSide: 128 },
  },
});
