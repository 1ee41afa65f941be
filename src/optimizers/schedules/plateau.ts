import { flag } from "../../algorithms/shared/definition.js";
import { ifItFalls } from "./outline.js";
import { COMMON, defineSchedule, MIN_RATE, RATE } from "./schedule.js";

/** Each call that has a metric reports one epoch's loss, and returns the rate for the epoch that follows. */
export const reduceOnPlateau = defineSchedule({
  name: "reduce-on-plateau",
  title: "reduction on a plateau",
  description: "Reduce on plateau: η ← max(factor·η, minRate) after patience epochs with no new best",
  hyper: {
    learningRate: RATE,
    minRate: MIN_RATE,
    factor: { min: 0.3, max: 0.9 },
    patience: { min: 1, max: 5, integer: true },
  },
  supports: ["cooldown"],
  defaults: {
    ...COMMON,
    factor: 0.1,
    patience: 10,
    /** The gain that makes a new best: absolute, or with `relative` a share of the best. */
    threshold: 0,
    relative: false,
    /** The rate is reduced on bad epoch number patience + 1, and not on number patience. */
    outlastPatience: false,
    /** Epochs after a reduction that are not counted. Keras counts the last of them. */
    cooldown: 0,
    countLastCooldown: false,
    /** A reduction no larger than this is not made. */
    minChange: 0,
  },
  conventions: {
    paper: {},
    pytorch: { threshold: 1e-4, relative: true, outlastPatience: true, minChange: 1e-8 },
    keras: { threshold: 1e-4, countLastCooldown: true },
  },
  openChoices: [flag("outlastPatience", { on: "waiting one epoch past patience" }, { within: ["paper"] })],
  postcondition: "never-rises",
  readsLoss: true,
  guesses: ifItFalls(
    ({ learningRate, factor, minRate, drop }) =>
      drop > 1 && { learningRate, factor, minRate, patience: [...new Array(25).keys()] },
  ),
  rates(settings) {
    const { minRate, factor, patience, threshold, relative, cooldown, minChange } = settings;
    let rate = settings.learningRate;
    let best = Infinity;
    let badEpochs = 0;
    let cooling = 0;
    return (_, metric) => {
      if (metric === undefined) return rate;
      const improved = metric < (relative ? best * (1 - threshold) : best - threshold);
      if (improved) best = metric;
      const counted = cooling <= Number(settings.countLastCooldown);
      cooling = Math.max(0, cooling - 1);
      badEpochs = improved || !counted ? 0 : badEpochs + 1;
      if (badEpochs >= Math.max(1, patience + Number(settings.outlastPatience))) {
        const reduced = Math.max(factor * rate, minRate);
        if (rate - reduced > minChange) rate = reduced;
        badEpochs = 0;
        cooling = cooldown;
      }
      return rate;
    };
  },
});
