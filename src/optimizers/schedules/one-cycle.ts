import { flag, tidy } from "../../algorithms/shared/definition.js";
import { ifItFalls } from "./outline.js";
import { COMMON, cosineBetween, defineSchedule, lineBetween, RATE, STEPS } from "./schedule.js";

/**
 * This is the schedule of Smith and Topin. PyTorch peaks at share·steps − 1 and ends at steps − 1. optax peaks at
 * floor(share·steps) and ends at steps.
 */
export const oneCycle = defineSchedule({
  name: "one-cycle",
  title: "one-cycle schedule",
  description: "One cycle: from η/25 up to η over the first 30% of steps, then down to η/250,000",
  hyper: { learningRate: RATE, steps: STEPS },
  defaults: { ...COMMON, warmupShare: 0.3, startDivisor: 25, endDivisor: 1e4, linear: false, wholePhases: false },
  conventions: { pytorch: {}, paper: {}, optax: { wholePhases: true } },
  commonBugs: [flag("linear", { on: "along straight lines" })],
  ends: true,
  // The peak may fall between two steps, but the start is exactly 1/25 of it.
  guesses: ifItFalls(
    ({ all, peak, bottom }) =>
      peak > 0 && {
        learningRate: tidy(25 * all[0]),
        steps: [all.length, all.length - 1, peak + bottom, peak + bottom + 1],
      },
  ),
  rates({ learningRate, steps, warmupShare, startDivisor, endDivisor, linear, wholePhases }) {
    const peak = wholePhases ? Math.floor(warmupShare * steps) : warmupShare * steps - 1;
    const end = wholePhases ? steps : steps - 1;
    const start = learningRate / startDivisor;
    const between = linear ? lineBetween : cosineBetween;
    // A phase of no length is never entered, so nothing is divided by 0.
    return (k) => {
      if (k < peak) return between(start, learningRate, k / peak);
      if (k === peak) return learningRate;
      return between(learningRate, start / endDivisor, k >= end ? 1 : (k - peak) / (end - peak));
    };
  },
});
