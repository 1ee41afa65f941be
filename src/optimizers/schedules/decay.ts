import { COMMON, defineSchedule, MIN_RATE, RATE, STEPS } from "./schedule.js";

const GEOMETRIC = { learningRate: RATE, factor: { min: 0.3, max: 0.95 }, steps: { min: 2, max: 12, integer: true } };

export const stepDecay = defineSchedule({
  name: "step-decay",
  title: "step decay",
  description: "Step decay: η·factor^floor(k/steps)",
  hyper: GEOMETRIC,
  supports: ["warmup"],
  defaults: { ...COMMON, factor: 0.1 },
  conventions: { paper: {}, pytorch: {}, keras: {}, optax: {} },
  rates:
    ({ learningRate, factor, steps }) =>
    (k) =>
      learningRate * factor ** Math.floor(k / steps),
});

export const exponentialDecay = defineSchedule({
  name: "exponential-decay",
  title: "exponential decay",
  description: "Exponential decay: η·factor^(k/steps)",
  hyper: GEOMETRIC,
  supports: ["warmup"],
  /** PyTorch has no period: it applies the factor at every step. */
  defaults: { ...COMMON, steps: 1, factor: 0.9, everyStep: false },
  conventions: { paper: {}, pytorch: { everyStep: true }, keras: {}, optax: {} },
  rates:
    ({ learningRate, factor, steps, everyStep }) =>
    (k) =>
      learningRate * factor ** (everyStep ? k : k / steps),
});

export const polynomialDecay = defineSchedule({
  name: "polynomial-decay",
  title: "polynomial decay",
  description: "Polynomial decay: minRate + (η − minRate)(1 − min(k, steps)/steps)^power",
  hyper: { learningRate: RATE, minRate: MIN_RATE, steps: STEPS, power: { min: 0.5, max: 3 } },
  supports: ["warmup"],
  /** PyTorch has no floor: it decays to 0. */
  defaults: { ...COMMON, power: 1, toZero: false },
  conventions: { paper: {}, pytorch: { toZero: true }, keras: {}, optax: {} },
  rates({ learningRate, minRate, steps, power, toZero }) {
    const end = toZero ? 0 : minRate;
    return (k) => end + (learningRate - end) * (1 - Math.min(k, steps) / steps) ** power;
  },
});
