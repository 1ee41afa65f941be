import { RULES } from "../algorithms/index.js";
import type { Subject } from "../contract/subject.js";
import { LINE_SEARCHES } from "./line-searches/index.js";
import { gd, heavyBall, subgradient } from "./methods/descent.js";
import { fista, nesterov } from "./methods/nesterov.js";
import { ogm } from "./methods/ogm.js";
import { projectedGradient, proximalGradient } from "./methods/proximal-gradient.js";
import { SPLITTING_METHODS } from "./methods/splitting.js";
import { tripleMomentum } from "./methods/triple-momentum.js";
import { SCHEDULES } from "./schedules/index.js";
import { SOLVERS } from "./solvers/index.js";
import { TRANSFORMS } from "./transforms/index.js";

export const OPTIMIZERS: readonly Subject[] = [
  subgradient,
  gd,
  heavyBall,
  nesterov,
  ogm,
  tripleMomentum,
  projectedGradient,
  proximalGradient,
  fista,
  ...SPLITTING_METHODS.map(({ subject }) => subject),
  ...RULES,
  ...SOLVERS,
  ...LINE_SEARCHES,
  ...SCHEDULES,
  ...TRANSFORMS,
];
