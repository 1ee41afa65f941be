import { COMMON, COMMON_SUPPORTS, defineRule, ELEMENTWISE, KERAS, type RuleDefinition } from "./rule.js";

/** The ranges that Adam and its relatives draw from. */
export const ADAM_HYPER = {
  learningRate: { min: 1e-3, max: 0.1 },
  beta1: { min: 0.5, max: 0.95 },
  beta2: { min: 0.91, max: 0.999 },
  epsilon: { min: 1e-10, max: 1e-3 },
  weightDecay: 0,
};
export const ADAM_DEFAULTS = { ...COMMON, learningRate: 0.001, beta1: 0.9, beta2: 0.999, epsilon: 1e-8 };

const defaults = {
  ...ADAM_DEFAULTS,
  biasCorrection: true,
  /** √(V + ε) in place of √V + ε. */
  epsilonInside: false,
  /** Keras adds ε to √s before it corrects the bias, which makes it ε/√(1 − β₂ᵗ). */
  epsilonUncorrected: false,
  /** Divide by the running maximum of the second moment. */
  amsgrad: false,
  /** That maximum is taken after the bias correction. */
  maxOfCorrected: false,
  /** β₁/t in place of β₁, as in the regret bound of Reddi, Kale and Kumar. */
  beta1Decay: false,
};

const keras = { ...KERAS, epsilon: 1e-7, epsilonUncorrected: true };
const optax = { learningRate: Number.NaN, maxOfCorrected: true };

/** Kingma and Ba. */
const definition: RuleDefinition<typeof defaults> = {
  name: "adam",
  title: "Adam",
  description: "Adam: m ← β₁m + (1 − β₁)g; s ← β₂s + (1 − β₂)g²; x ← x − ηM/(√V + ε), with M and V corrected for bias",
  hyper: ADAM_HYPER,
  supports: [...COMMON_SUPPORTS, "amsgrad"],
  invariances: [...ELEMENTWISE, "gradient-scale"],
  defaults,
  conventions: { paper: {}, pytorch: {}, keras, optax, tfjs: { epsilon: 1e-7, sharedCount: true } },
  slots: 3,
  update(x, g, state, { from, to, t, rate }, settings) {
    const { epsilon, amsgrad } = settings;
    const beta2 = +settings.beta2; // Unboxed once, outside the loop.
    const m = state[0];
    const s = state[1];
    const peak = state[2];
    const beta1 = settings.beta1Decay ? settings.beta1 / t : +settings.beta1;
    const stepSize = settings.biasCorrection ? rate / (1 - settings.beta1 ** t) : rate;
    const correction = settings.biasCorrection ? 1 / (1 - beta2 ** t) : 1;
    const before = settings.maxOfCorrected ? correction : 1;
    const after = settings.maxOfCorrected ? 1 : correction;
    const inside = settings.epsilonInside ? epsilon : 0;
    const outside = settings.epsilonInside ? 0 : epsilon * (settings.epsilonUncorrected ? Math.sqrt(correction) : 1);
    for (let i = from; i < to; i++) {
      const gradient = g[i];
      const mean = beta1 * m[i] + (1 - beta1) * gradient;
      const square = beta2 * s[i] + (1 - beta2) * gradient * gradient;
      m[i] = mean;
      s[i] = square;
      if (amsgrad) peak[i] = Math.max(peak[i], square * before);
      const root = Math.sqrt((amsgrad ? peak[i] * after : square * correction) + inside) + outside;
      if (root !== 0) x[i] -= (stepSize * mean) / root; // With ε = 0, 0/0 is no step.
    }
  },
};

export const adam = defineRule(definition);

/** Reddi, Kale and Kumar, whose paper corrects no bias. */
export const amsgrad = defineRule({
  ...definition,
  name: "amsgrad",
  title: "AMSGrad",
  description: "AMSGrad: Adam with the running maximum of the second moment",
  supports: COMMON_SUPPORTS,
  defaults: { ...defaults, amsgrad: true },
  conventions: { pytorch: {}, paper: { biasCorrection: false }, keras, optax },
});

/** Loshchilov and Hutter. */
export const adamw = defineRule({
  ...definition,
  name: "adamw",
  title: "AdamW",
  description: "AdamW: x ← (1 − ηλ)x, then Adam's step",
  hyper: { ...ADAM_HYPER, weightDecay: { min: 0.01, max: 0.3 } },
  invariances: definition.invariances?.filter((name) => name !== "translation"),
  defaults: { ...defaults, weightDecay: 0.01, decoupled: true },
  conventions: {
    paper: {},
    pytorch: {},
    keras: { ...keras, weightDecay: 0.004 },
    optax: { ...optax, weightDecay: 1e-4 },
  },
});
