import { cosineAnnealing, cosineRestarts } from "./cosine.js";
import { cyclical } from "./cyclical.js";
import { exponentialDecay, inverseSqrt, linearDecay, polynomialDecay, stepDecay } from "./decay.js";
import { oneCycle } from "./one-cycle.js";
import { reduceOnPlateau } from "./plateau.js";
import { warmup } from "./warmup.js";
import { wsd } from "./wsd.js";

export const SCHEDULE_TABLE = [
  stepDecay,
  exponentialDecay,
  linearDecay,
  polynomialDecay,
  cosineAnnealing,
  cosineRestarts,
  warmup,
  cyclical,
  oneCycle,
  reduceOnPlateau,
  inverseSqrt,
  wsd,
];

export const SCHEDULES = SCHEDULE_TABLE.map(({ subject }) => subject);
