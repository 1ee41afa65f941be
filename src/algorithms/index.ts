import { adadelta } from "./adadelta.js";
import { adagrad } from "./adagrad.js";
import { adam, adamw, amsgrad } from "./adam.js";
import { adamax } from "./adamax.js";
import { momentum, nesterovMomentum } from "./momentum.js";
import { nadam } from "./nadam.js";
import { rmsprop } from "./rmsprop.js";
import { miniBatch, sgd } from "./sgd.js";

/** The update rules, the simplest first. */
export const RULE_TABLE = [
  sgd,
  miniBatch,
  momentum,
  nesterovMomentum,
  adagrad,
  adadelta,
  rmsprop,
  adam,
  amsgrad,
  adamw,
  adamax,
  nadam,
];

export const RULES = RULE_TABLE.map(({ subject }) => subject);
