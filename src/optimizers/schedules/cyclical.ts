import { flag, tidy } from "../../algorithms/shared/definition.js";
import { ifItFalls } from "./outline.js";
import { COMMON, cosineBetween, defineSchedule, lineBetween, MIN_RATE, RATE } from "./schedule.js";

/** This is Smith's schedule. PyTorch's "triangular2" is `cycleDecay: 0.5`, and its "exp_range" is `stepDecay`. */
export const cyclical = defineSchedule({
  name: "cyclical",
  title: "cyclical schedule",
  description: "Cyclical: from minRate up to η over steps, down again, and so on",
  hyper: { learningRate: RATE, minRate: MIN_RATE, steps: { min: 2, max: 20, integer: true } },
  /** `downSteps: 0` makes the way down as long as the way up. */
  defaults: { ...COMMON, downSteps: 0, sinusoidal: false, cycleDecay: 1, stepDecay: 1 },
  conventions: { paper: {}, pytorch: {} },
  openChoices: [flag("sinusoidal", { on: "along a sinusoid" }, { within: ["paper"] })],
  guesses: ifItFalls(
    ({ learningRate, all, peak, bottom }) =>
      peak > 0 && { learningRate, minRate: tidy(all[0]), steps: [peak], downSteps: [0, bottom], cycleDecay: [1, 0.5] },
  ),
  rates({ learningRate, minRate, steps, downSteps, sinusoidal, cycleDecay, stepDecay }) {
    const period = steps + (downSteps || steps);
    const between = sinusoidal ? cosineBetween : lineBetween;
    return (k) => {
      const position = k % period;
      const height = position <= steps ? position / steps : (period - position) / (period - steps);
      const amplitude = (learningRate - minRate) * cycleDecay ** Math.floor(k / period) * stepDecay ** k;
      return between(minRate, minRate + amplitude, height);
    };
  },
});
