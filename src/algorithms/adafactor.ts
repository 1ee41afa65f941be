import { flag } from "./shared/definition.js";
import { POSITIVE } from "./shared/ranges.js";
import { defineRule } from "./shared/rule.js";

// The two axes that are factored: the last two, the longest two (optax), or the first two if they are long (timm).
const FIRST_TWO = `factoredAxes == "first" and rank > 2 and min(side(0), side(1)) >= minFactoredSide`;
const DOWN = `(factoredAxes == "longest" ? longestAxis(2) : ${FIRST_TWO} ? 0 : -2)`;
const ACROSS = `(factoredAxes == "longest" ? longestAxis(1) : ${FIRST_TWO} ? 1 : -1)`;

export const adafactor = defineRule({
  name: "adafactor",
  title: "Adafactor",
  description: "Adafactor: a matrix's second moment is kept as the means of its rows and columns",
  source: "Shazeer and Stern",
  year: 2018,
  equations: `
    if weightDecay > 0 and decay == "first"
      x = x * (1 - learningRate * weightDecay)
    end
    rate = relativeStep ? min(learningRate, 1 / sqrt(t)) : learningRate
    alpha = scaleParameter ? max(epsilon2, rms(x)) * rate : rate
    b = 1 - t^(-decayExponent)
    square = epsilonFloor ? g^2 : g^2 + epsilon1
    if rank >= 2 and min(side(${DOWN}), side(${ACROSS})) >= minFactoredSide
      R = b * R + (1 - b) * mean(square, ${ACROSS})
      C = b * C + (1 - b) * mean(square, ${DOWN})
      V = R / (epsilonFloor ? max(mean(R, ${DOWN}), epsilon1) : mean(R, ${DOWN})) * C
    else
      V = b * V + (1 - b) * square
    end
    u = g / sqrt(epsilonFloor ? max(V, epsilon1^2) : V)
    u = alpha * u / max(1, rms(u) / clipThreshold)
    if momentum > 0
      m = momentum * m + (1 - momentum) * u
      u = m
    end
    if weightDecay > 0 and decay != "first"
      x = x * (1 - (decay == "step" ? alpha * weightDecay : decay == "rate" ? learningRate * weightDecay : weightDecay))
    end
    x = x - u`,
  hyper: { learningRate: { min: 1e-3, max: 0.5 }, momentum: 0, weightDecay: 0 },
  supports: ["momentum"],
  invariances: ["reflection", "tensor-order"],
  defaults: {
    learningRate: 0.01,
    momentum: 0,
    decayExponent: 0.8,
    epsilon1: 1e-30,
    epsilon2: 1e-3,
    clipThreshold: 1,
    relativeStep: true,
    scaleParameter: true,
    /** PyTorch's ε₁ is a floor under the estimate, and is not added to g². */
    epsilonFloor: false,
    factoredAxes: "last",
    minFactoredSide: 0,
    /** Weight decay is scaled by the step α, by the rate, or not at all; or by the rate, before α is worked out. */
    decay: "step",
  },
  choices: { factoredAxes: ["last", "longest", "first"], decay: ["step", "rate", "unscaled", "first"] },
  limits: { clipThreshold: POSITIVE },
  conventions: {
    paper: {},
    pytorch: { epsilonFloor: true, epsilon1: 2 ** -23, decay: "rate" },
    keras: { learningRate: 0.001, decay: "first" },
    optax: { relativeStep: false, factoredAxes: "longest", minFactoredSide: 128, decay: "unscaled" },
    // timm and transformers are described as they behave when they are given a rate.
    timm: { relativeStep: false, scaleParameter: false, factoredAxes: "first", minFactoredSide: 17 },
    transformers: { relativeStep: false },
  },
  openChoices: [
    // PyTorch's ε₁ is the spacing of the parameters' type.
    { key: "epsilon1", to: [[2 ** -52, "with the ε₁ of float64"]], within: ["pytorch"], only: ["pytorch"] },
    flag("scaleParameter", { off: "without scaling by the parameters" }, { within: ["optax", "transformers"] }),
  ],
  forms: [{ keys: ["momentum"] }, { keys: ["decayExponent", "clipThreshold", "epsilon2"] }],
  training: { rates: { a: [0.01, 0.001], b: [0.01, 0.001] }, hyper: { momentum: 0 } },
});
