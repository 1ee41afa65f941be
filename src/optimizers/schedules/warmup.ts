import { tidy } from "../../algorithms/shared/definition.js";
import { cosineAnnealing } from "./cosine.js";
import { polynomialDecay } from "./decay.js";
import { outlineOf } from "./outline.js";
import { COMMON, defineSchedule, MIN_RATE, RATE, STEPS } from "./schedule.js";

/** Any other schedule takes `warmupSteps` too. PyTorch's ramp cannot start at 0. */
export const warmup = defineSchedule({
  name: "warmup",
  title: "warm-up",
  description: "Warm-up: a straight ramp to η over warmupSteps, and η from then on",
  hyper: { learningRate: RATE, minRate: MIN_RATE, warmupSteps: { min: 2, max: 7, integer: true }, steps: STEPS },
  defaults: { ...COMMON, warmupSteps: 10 },
  conventions: { paper: {}, pytorch: { startAtMinRate: true }, keras: {}, optax: {} },
  followedBy: [polynomialDecay, cosineAnnealing],
  guesses(observed) {
    const { learningRate, all, peak, drop } = outlineOf(observed);
    return peak > 0 && drop < 0 ? [{ learningRate, minRate: tidy(all[0]), warmupSteps: [peak] }] : [];
  },
  rates:
    ({ learningRate }) =>
    () =>
      learningRate,
});
