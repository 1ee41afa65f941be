import { COUNT, SHARE } from "../../algorithms/shared/ranges.js";
import { InputError } from "../../math/input-error.js";
import { ifItFalls } from "./outline.js";
import { COMMON, cosineBetween, defineSchedule, lineBetween, RAMP_COUNTED, RATE } from "./schedule.js";

/** Each shape of decay goes from a at p = 0 to b at p = 1. */
const DECAYS: Record<string, (a: number, b: number, p: number) => number> = {
  linear: lineBetween,
  cosine: cosineBetween,
  sqrt: (a, b, p) => lineBetween(a, b, Math.sqrt(p)),
  exponential: (a, b, p) => a * (b / a) ** p,
  inverse: (a, b, p) => (a * b) / lineBetween(b, a, p),
};

/**
 * This is the schedule of Hu and others, and of Hägele and others. Code names the decay's length and its floor in two
 * ways each, so checks draw both, in agreement.
 */
export const wsd = defineSchedule({
  name: "wsd",
  title: "warm-up, stable, decay",
  description: "Warm-up, stable, decay: η until the last decaySteps of steps, and then down to minRate",
  hyper: {
    learningRate: RATE,
    steps: { min: 20, max: 80, integer: true },
    decayShare: { min: 0.1, max: 0.5 },
    decaySteps: "floor(decayShare * steps)",
    minRatio: { min: 0.02, max: 0.25 },
    minRate: "minRatio * learningRate",
    warmupSteps: 0,
  },
  supports: ["warmup"],
  defaults: {
    ...COMMON,
    stepsIncludeWarmup: true,
    decayShare: 0.1,
    decaySteps: Number.NaN,
    minRatio: 0,
    minRate: Number.NaN,
    decayShape: "linear",
  },
  choices: { decayShape: Object.keys(DECAYS) },
  limits: { decayShare: SHARE, minRatio: SHARE, decaySteps: COUNT },
  conventions: { paper: {}, transformers: { decayShape: "cosine", startAtMinRate: true } },
  floor: ({ minRate, minRatio, learningRate }) => (Number.isNaN(minRate) ? minRatio * learningRate : minRate),
  openChoices: [
    RAMP_COUNTED,
    {
      key: "decayShape",
      to: [
        ["linear", "decaying along a line"],
        ["cosine", "decaying along a cosine"],
        ["sqrt", "decaying as 1 − √p"],
        ["exponential", "decaying exponentially"],
        ["inverse", "with 1/rate rising along a line"],
      ],
      within: "any",
    },
  ],
  postcondition: "never-rises",
  guesses: ifItFalls(
    ({ learningRate, minRate, peak, drop, bottom, warmup }) =>
      drop > 1 && { learningRate, minRate, steps: [peak + bottom], decaySteps: [bottom - drop + 1], ...warmup },
  ),
  rates({ learningRate, minRate, steps, warmupSteps, stepsIncludeWarmup, decayShare, decaySteps, decayShape }) {
    const whole = stepsIncludeWarmup ? steps + warmupSteps : steps;
    const length = Number.isNaN(decaySteps) ? Math.floor(decayShare * whole) : decaySteps;
    if (!(length >= 1 && length <= steps)) {
      throw new InputError(`wsd: the decay must last from 1 to ${steps} steps, but lasts ${length}.`);
    }
    const stable = steps - length;
    const decay = DECAYS[decayShape];
    return (k) =>
      k <= stable ? learningRate : k >= steps ? minRate : decay(learningRate, minRate, (k - stable) / length);
  },
});
