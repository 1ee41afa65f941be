import { flag, tidy } from "../../algorithms/shared/definition.js";
import { ifItFalls } from "./outline.js";
import {
  COMMON,
  cosineBetween,
  defineSchedule,
  MIN_RATE,
  RAMP_COUNTED,
  RATE,
  type ScheduleDefinition,
  STEPS,
} from "./schedule.js";

const defaults = {
  ...COMMON,
  /** Past `steps`, PyTorch follows the cosine back up. The others stay at `minRate`. */
  rebounds: false,
  restarts: false,
  /** Each period is this many times as long as the last. */
  periodFactor: 1,
};

/** This is the schedule of Loshchilov and Hutter. */
const definition: ScheduleDefinition<typeof defaults> = {
  name: "cosine-annealing",
  title: "cosine annealing",
  description: "Cosine annealing: from η to minRate along half a cosine, over steps",
  hyper: { learningRate: RATE, minRate: MIN_RATE, steps: STEPS, warmupSteps: 0 },
  supports: ["warmup", "restarts"],
  defaults,
  conventions: { paper: {}, pytorch: { rebounds: true }, keras: {}, optax: { stepsIncludeWarmup: true } },
  openChoices: [RAMP_COUNTED],
  commonBugs: [flag("restarts", { off: "without restarts" })],
  guesses: ifItFalls(({ learningRate, minRate, steps, warmup }) => ({ learningRate, minRate, steps, ...warmup })),
  rates:
    ({ learningRate, minRate, steps, rebounds, restarts, periodFactor }) =>
    (k) => {
      if (!restarts) return cosineBetween(learningRate, minRate, (rebounds ? k : Math.min(k, steps)) / steps);
      let position = periodFactor === 1 ? k % steps : k;
      let period = steps;
      for (; position >= period && period < Infinity; period *= periodFactor) position -= period;
      return cosineBetween(learningRate, minRate, position / period);
    },
};

export const cosineAnnealing = defineSchedule(definition);

export const cosineRestarts = defineSchedule({
  ...definition,
  name: "cosine-restarts",
  title: "cosine annealing with restarts",
  description: "Cosine annealing that restarts after steps, each period periodFactor times as long as the last",
  hyper: { ...definition.hyper, periodFactor: { oneOf: [1, 2, 3] } },
  supports: ["warmup"],
  defaults: { ...defaults, restarts: true },
  openChoices: [],
  guesses: ifItFalls(({ learningRate, rates, rise, warmup }) => {
    // The last rate of a period lies this far above the floor.
    const floor = rates[0] - (rates[0] - rates[rise]) / Math.sin((Math.PI * rise) / (2 * rise + 2)) ** 2;
    const periodFactor = [1, 2, 3, 4];
    return rise >= 0 && { learningRate, minRate: [0, ...tidy(floor)], steps: [rise + 1], periodFactor, ...warmup };
  }),
});
