import { clipByNorm, clipByValue } from "./clip.js";
import { perturbation } from "./perturbation.js";

/** Each transform changes g in place and returns it. */
export const TRANSFORM_TABLE = [clipByNorm, clipByValue, perturbation];

export const TRANSFORMS = TRANSFORM_TABLE.map(({ subject }) => subject);
