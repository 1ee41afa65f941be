export type { DecayFit, FitOptions, FittedLaw, Law, Stretch } from "./decay-fit.js";
export { fitDecay } from "./fit-decay.js";
export { fitLog, type LogFit, type LogOptions } from "./fit-log.js";
