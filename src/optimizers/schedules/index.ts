import { cosineAnnealing, cosineRestarts } from "./cosine.js";
import { cyclical } from "./cyclical.js";
import { exponentialDecay, polynomialDecay, stepDecay } from "./decay.js";
import { oneCycle } from "./one-cycle.js";
import { reduceOnPlateau } from "./plateau.js";
import { warmup } from "./warmup.js";

export const SCHEDULE_TABLE = [
  stepDecay,
  exponentialDecay,
  polynomialDecay,
  cosineAnnealing,
  cosineRestarts,
  warmup,
  cyclical,
  oneCycle,
  reduceOnPlateau,
];

export const SCHEDULES = SCHEDULE_TABLE.map(({ subject }) => subject);
