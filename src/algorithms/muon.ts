import { flag } from "./shared/definition.js";
import { COUNT } from "./shared/ranges.js";
import { defineRule } from "./shared/rule.js";

/** The coefficients that timm tunes for each of the five iterations. */
const tuned = (...values: number[]): string =>
  values.map((value, k) => (k < values.length - 1 ? `iteration == ${k + 1} ? ${value} : ` : value)).join("");

const LARGE_ENOUGH = "min(side(0), side(1)) > 1 and min(rows, columns) >= 4 and 1 / 128 <= rows / columns <= 128";
const IS_MATRIX = `(matrices == "any" or (matrices == "rank-2" ? rank == 2 : rank >= 2 and (matrices != "large" or ${LARGE_ENOUGH})))`;

export const muon = defineRule({
  name: "muon",
  title: "Muon",
  description: "Muon: a matrix steps along its momentum, orthogonalised by Newton–Schulz iterations",
  source: "Jordan and others",
  year: 2024,
  equations: `
    if weightDecay > 0 and (decayOthers or ${IS_MATRIX})
      x = x * (1 - learningRate * weightDecay)
    end
    if ${IS_MATRIX}
      m = momentum * m + (damped ? (1 - momentum) * g : g)
      if not nesterov
        X = biasCorrection ? m / (1 - momentum^t) : m
      else if biasCorrection
        X = momentum * m / (1 - momentum^(t + 1)) + (1 - momentum) * g / (1 - momentum^t)
      else
        X = momentum * m + (damped ? (1 - momentum) * g : g)
      end
      X = X / (normFloor ? max(norm(X), normEpsilon) : norm(X) + normEpsilon)
      if rows > columns
        X = X'
      end
      if tunedCoefficients
        iteration = 0
      end
      repeat nsSteps
        A = X @ X'
        if tunedCoefficients
          iteration = iteration + 1
          a = ${tuned(4.0848, 3.9505, 3.7418, 2.8769, 2.8366)}
          b = ${tuned(-6.8946, -6.3029, -5.5913, -3.1427, -3.0525)}
          c = ${tuned(2.927, 2.6377, 2.3037, 1.2046, 1.2012)}
          X = a * X + (b * A + c * (A @ A)) @ X
        else
          X = 3.4445 * X + (-4.775 * A + 2.0315 * (A @ A)) @ X
        end
      end
      if rows > columns
        X = X'
      end
      if scaling == "none"
        x = x - learningRate * X
      else if scaling == "adamw"
        x = x - learningRate * 0.2 * sqrt(max(rows, columns)) * X
      else
        x = x - learningRate * sqrt(max(1, scaling == "rows" ? rows / columns : columns / rows)) * X
      end
    else if others == "momentum"
      m = momentum * m + (damped ? (1 - momentum) * g : g)
      x = x - learningRate * (nesterov ? momentum * m + (damped ? (1 - momentum) * g : g) : m)
    else
      m = beta1 * m + (1 - beta1) * g
      s = beta2 * s + (1 - beta2) * g^2
      if others == "nadam" and nesterov
        M = beta1 * m / (1 - beta1^(biasCorrection ? t + 1 : t)) + (1 - beta1) * g / (1 - beta1^t)
      else
        M = m / (1 - beta1^t)
      end
      x = x - learningRate * M / (sqrt(s / (1 - beta2^t)) + (epsilonUncorrected ? epsilon / sqrt(1 - beta2^t) : epsilon))
    end`,
  hyper: { learningRate: { min: 1e-3, max: 0.1 }, momentum: { min: 0.5, max: 0.98 }, weightDecay: 0 },
  supports: ["nesterov"],
  invariances: ["translation", "reflection", "tensor-order"],
  defaults: {
    learningRate: 0.02,
    momentum: 0.95,
    nesterov: true,
    damped: true,
    biasCorrection: false,
    nsSteps: 5,
    tunedCoefficients: false,
    normEpsilon: 1e-7,
    normFloor: false,
    scaling: "rows",
    /** The tensors that are orthogonalised. One of higher rank is a matrix of its first axis by the rest. */
    matrices: "rank-2-up",
    /** The rule for the other tensors, and the settings of its Adam. */
    others: "adam",
    decayOthers: true,
    beta1: 0.9,
    beta2: 0.95,
    epsilon: 1e-10,
    epsilonUncorrected: false,
  },
  choices: {
    scaling: ["rows", "columns", "adamw", "none"],
    matrices: ["rank-2-up", "rank-2", "large", "any"],
    others: ["adam", "nadam", "momentum"],
  },
  limits: { nsSteps: COUNT },
  conventions: {
    paper: {},
    pytorch: { learningRate: 0.001, weightDecay: 0.1, normFloor: true },
    keras: {
      ...{ learningRate: 0.001, weightDecay: 0.004, damped: false, scaling: "adamw", matrices: "rank-2" },
      ...{ beta2: 0.999, epsilon: 1e-7, epsilonUncorrected: true },
    },
    optax: {
      ...{ biasCorrection: true, normEpsilon: 1e-8, scaling: "columns", matrices: "rank-2" },
      ...{ others: "nadam", decayOthers: false, beta2: 0.999, epsilon: 1e-8 },
    },
    timm: {
      ...{ nesterov: false, tunedCoefficients: true, normFloor: true, scaling: "adamw", matrices: "large" },
      ...{ others: "nadam", epsilon: 1e-7 },
    },
  },
  openChoices: [
    flag("nesterov", { off: "without Nesterov's momentum" }, { only: ["paper", "pytorch", "keras", "optax"] }),
    flag("damped", { off: "summing the gradients in its momentum" }, { within: ["paper"], only: ["paper"] }),
    {
      key: "scaling",
      to: [["adamw", "scaled to the size of AdamW's step"]],
      within: ["paper", "pytorch"],
      only: ["paper", "pytorch"],
    },
    { key: "scaling", to: [["none", "with no scaling by shape"]], within: ["paper"], only: ["paper"] },
    { key: "others", to: [["momentum", "with plain momentum on vectors"]], only: ["paper"] },
    { key: "matrices", to: [["any", "taking a vector as a matrix"]], only: ["paper"] },
  ],
  commonBugs: [flag("nesterov", { off: "without Nesterov's momentum" })],
  forms: [{ options: { nesterov: false } }, ...[3, 4, 6, 7, 8, 10].map((nsSteps) => ({ options: { nsSteps } }))],
  ranks: [2],
  training: { rates: { a: [0.01, 0.001], b: [0.01, 0.001] }, hyper: { momentum: 0.95, scaling: "adamw" } },
});
