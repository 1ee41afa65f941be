import { COMMON, defineSchedule, MIN_RATE, RATE, STEPS } from "./schedule.js";

/** Any other schedule takes `warmupSteps` too. PyTorch's ramp cannot start at 0. */
export const warmup = defineSchedule({
  name: "warmup",
  title: "warm-up",
  description: "Warm-up: a straight ramp to η over warmupSteps, and η from then on",
  hyper: { learningRate: RATE, minRate: MIN_RATE, warmupSteps: { min: 2, max: 7, integer: true }, steps: STEPS },
  defaults: { ...COMMON, warmupSteps: 10 },
  conventions: { paper: {}, pytorch: { startAtMinRate: true }, keras: {}, optax: {} },
  rates:
    ({ learningRate }) =>
    () =>
      learningRate,
});
