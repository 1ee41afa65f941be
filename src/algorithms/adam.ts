import { flag } from "./shared/definition.js";
import { type Algorithm, defineRule, ELEMENTWISE, type Training } from "./shared/rule.js";

// The constants below are shared with the rules that derive from Adam.

export const ADAM_HYPER = {
  learningRate: { min: 1e-3, max: 0.1 },
  beta1: { min: 0.5, max: 0.95 },
  beta2: { min: 0.91, max: 0.999 },
  epsilon: { min: 1e-10, max: 1e-3 },
  weightDecay: 0,
};
export const ADAM_DEFAULTS = { learningRate: 0.001, beta1: 0.9, beta2: 0.999, epsilon: 1e-8 };
export const ADAM_RATES = { a: [0.001, 0.0001], b: [0.001, 0.0001] } as const;
export const ADAM_TRAINING: Training = { rates: ADAM_RATES, hyper: { beta1: 0.9, beta2: 0.999, epsilon: 1e-7 } };
export const UNCORRECTED = flag("biasCorrection", { off: "without bias correction" });
export const EPSILON_INSIDE = flag("epsilonInside", { on: "with ε under the root", off: "with ε outside the root" });

const SQUARE = "(amsgrad ? peak : s)";

const algorithm: Algorithm = {
  name: "adam",
  title: "Adam",
  description: "Adam: the mean gradient over its root mean square, both corrected for bias",
  source: "Kingma and Ba",
  year: 2015,
  equations: `
    m = beta1Decay ? beta1 / t * m + (1 - beta1 / t) * g : beta1 * m + (1 - beta1) * g
    s = beta2 * s + (1 - beta2) * g^2
    if amsgrad
      peak = max(peak, maxOfCorrected and biasCorrection ? s / (1 - beta2^t) : s)
    end
    M = biasCorrection ? m / (1 - beta1^t) : m
    if epsilonUncorrected and biasCorrection and not epsilonInside
      root = sqrt(amsgrad and maxOfCorrected ? peak * (1 - beta2^t) : ${SQUARE})
      x = x - learningRate * sqrt(1 - beta2^t) * M / (root + epsilon)
    else
      V = biasCorrection and not (amsgrad and maxOfCorrected) ? ${SQUARE} / (1 - beta2^t) : ${SQUARE}
      x = x - learningRate * M / (epsilonInside ? sqrt(V + epsilon) : sqrt(V) + epsilon)
    end`,
  hyper: ADAM_HYPER,
  supports: ["amsgrad"],
  invariances: [...ELEMENTWISE, "gradient-scale"],
  defaults: {
    ...ADAM_DEFAULTS,
    biasCorrection: true,
    epsilonInside: false,
    /** Keras adds ε to √s before it corrects the bias, which makes it ε/√(1 − β₂ᵗ). */
    epsilonUncorrected: false,
    amsgrad: false,
    maxOfCorrected: false,
    /** β₁/t in place of β₁, as in the regret bound of Reddi, Kale and Kumar. */
    beta1Decay: false,
  },
  conventions: {
    paper: {},
    pytorch: {},
    keras: { epsilon: 1e-7, epsilonUncorrected: true },
    optax: { maxOfCorrected: true },
    tfjs: { epsilon: 1e-7, sharedCount: true },
  },
  openChoices: [
    flag("maxOfCorrected", { on: "taking the maximum after correction", off: "taking the maximum before correction" }),
  ],
  commonBugs: [UNCORRECTED, EPSILON_INSIDE],
  training: ADAM_TRAINING,
  slots: ["m", "s", "peak"],
};
const { keras, optax } = algorithm.conventions;

export const adam = defineRule(algorithm);

export const amsgrad = defineRule({
  ...algorithm,
  name: "amsgrad",
  title: "AMSGrad",
  description: "AMSGrad: Adam with the running maximum of the second moment",
  source: "Reddi, Kale and Kumar",
  year: 2018,
  supports: [],
  defaults: { ...algorithm.defaults, amsgrad: true },
  conventions: { pytorch: {}, paper: { biasCorrection: false }, keras, optax },
});

export const adamw = defineRule({
  ...algorithm,
  name: "adamw",
  title: "AdamW",
  description: "AdamW: Adam with decoupled weight decay",
  source: "Loshchilov and Hutter",
  year: 2019,
  hyper: { ...ADAM_HYPER, weightDecay: { min: 0.01, max: 0.3 } },
  invariances: algorithm.invariances?.filter((name) => name !== "translation"),
  defaults: { ...algorithm.defaults, weightDecay: 0.01, decoupled: true },
  conventions: {
    paper: {},
    pytorch: {},
    keras: { ...keras, weightDecay: 0.004 },
    optax: { ...optax, weightDecay: 1e-4 },
  },
  forms: [{ options: { amsgrad: true } }],
  training: { rates: ADAM_RATES, hyper: { ...ADAM_TRAINING.hyper, weightDecay: 0.01 } },
});
