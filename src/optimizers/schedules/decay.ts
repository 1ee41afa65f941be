import { flag, tidy } from "../../algorithms/shared/definition.js";
import { ifItFalls } from "./outline.js";
import { COMMON, defineSchedule, lineBetween, MIN_RATE, RAMP_COUNTED, RATE, STEPS } from "./schedule.js";

const GEOMETRIC = { learningRate: RATE, factor: { min: 0.3, max: 0.95 }, steps: { min: 2, max: 12, integer: true } };

export const stepDecay = defineSchedule({
  name: "step-decay",
  title: "step decay",
  description: "Step decay: η·factor^floor(k/steps)",
  hyper: GEOMETRIC,
  supports: ["warmup"],
  defaults: { ...COMMON, factor: 0.1 },
  conventions: { paper: {}, pytorch: {}, keras: {}, optax: {} },
  postcondition: "never-rises",
  guesses: ifItFalls(
    ({ learningRate, factor, drop, warmup }) => drop > 1 && { learningRate, factor, steps: [drop], ...warmup },
  ),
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
  postcondition: "never-rises",
  guesses: ifItFalls(({ learningRate, factor, rates, bottom, warmup, hyper }) => {
    const far = Math.min(bottom, 200);
    // Only factor^(1/steps) shows, so the pair that it was given is tried as a pair.
    return [
      { learningRate, factor: [hyper.factor], steps: [hyper.steps], ...warmup },
      { learningRate, factor: [...factor, (rates[far] / rates[0]) ** (1 / far)], steps: [1], ...warmup },
    ];
  }),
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
  openChoices: [RAMP_COUNTED],
  postcondition: "never-rises",
  guesses: ifItFalls(({ learningRate, minRate, steps, rates, floor, bottom, warmup }) => {
    const middle = bottom >> 1;
    const power = tidy(Math.log((rates[middle] - floor) / (rates[0] - floor)) / Math.log(1 - middle / bottom));
    return { learningRate, minRate, steps, power, ...warmup };
  }),
  rates({ learningRate, minRate, steps, power, toZero }) {
    const end = toZero ? 0 : minRate;
    return (k) => end + (learningRate - end) * (1 - Math.min(k, steps) / steps) ** power;
  },
});

export const linearDecay = defineSchedule({
  name: "linear-decay",
  title: "linear decay",
  description: "Linear decay: a straight line from η to minRate, over steps",
  hyper: { learningRate: RATE, minRate: MIN_RATE, steps: STEPS, warmupSteps: 0 },
  supports: ["warmup"],
  defaults: { ...COMMON, toZero: false },
  conventions: {
    paper: {},
    pytorch: {},
    keras: {},
    optax: {},
    timm: { warmupOverlaps: true },
    transformers: { toZero: true, stepsIncludeWarmup: true },
  },
  openChoices: [RAMP_COUNTED, flag("toZero", { on: "to 0" }, { only: ["paper"] })],
  postcondition: "never-rises",
  guesses: ifItFalls(({ learningRate, minRate, steps, warmup }) => ({ learningRate, minRate, steps, ...warmup })),
  rates:
    ({ learningRate, minRate, steps, toZero }) =>
    (k) =>
      lineBetween(toZero ? 0 : minRate, learningRate, 1 - Math.min(k, steps) / steps),
});

/**
 * This is the schedule of Vaswani and others, whose steps count from 1. If `timescale` is not set, it is the warm-up's
 * length, or else 10,000.
 */
export const inverseSqrt = defineSchedule({
  name: "inverse-sqrt",
  title: "inverse square-root decay",
  description: "Inverse square root: a ramp to η over warmupSteps, and then η·√(warmupSteps/k)",
  hyper: { learningRate: RATE, warmupSteps: { min: 2, max: 12, integer: true } },
  defaults: { ...COMMON, timescale: 0 },
  conventions: { transformers: {}, paper: { countFromOne: true } },
  guesses: ifItFalls(({ learningRate, rates, peak }) => ({
    learningRate,
    warmupSteps: [peak, peak + 1],
    timescale: [0, Math.round((rates.length - 1) / ((rates[0] / rates[rates.length - 1]) ** 2 - 1))],
  })),
  rates({ learningRate, warmupSteps, timescale }) {
    const scale = timescale || warmupSteps || 10_000;
    return (k) => learningRate * Math.sqrt(scale / (scale + k));
  },
});
