// One line for each file of update rules.

export { adabelief } from "./adabelief.js";
export { adadelta } from "./adadelta.js";
export { adafactor } from "./adafactor.js";
export { adagrad } from "./adagrad.js";
export { adam, adamw, amsgrad } from "./adam.js";
export { adamax } from "./adamax.js";
export { adan } from "./adan.js";
export { ademamix } from "./ademamix.js";
export { adopt } from "./adopt.js";
export { lamb } from "./lamb.js";
export { lars } from "./lars.js";
export { lion } from "./lion.js";
export { lookahead } from "./lookahead.js";
export { momentum, nesterovMomentum } from "./momentum.js";
export { muon } from "./muon.js";
export { nadam } from "./nadam.js";
export { novograd } from "./novograd.js";
export { prodigy } from "./prodigy.js";
export { radam } from "./radam.js";
export { rmsprop } from "./rmsprop.js";
export { sam } from "./sam.js";
export { scheduleFreeAdamw, scheduleFreeSgd } from "./schedule-free.js";
export { miniBatch, sgd } from "./sgd.js";
export { shampoo } from "./shampoo.js";
export { soap } from "./soap.js";
export { yogi } from "./yogi.js";
