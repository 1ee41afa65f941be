/** The legal values of a number: how an error message words them, and their test. */
export type Range = readonly [wanted: string, contains: (value: number) => boolean];

export const FINITE: Range = ["a finite number", Number.isFinite];
export const NON_NEGATIVE: Range = ["a finite number, 0 or more", (value) => value >= 0 && value < Infinity];
export const POSITIVE: Range = ["a finite number above 0", (value) => value > 0 && value < Infinity];
export const BELOW_ONE: Range = ["at least 0 and below 1", (value) => value >= 0 && value < 1];
export const SHARE: Range = ["from 0 to 1", (value) => value >= 0 && value <= 1];
export const COUNT: Range = ["a whole number, 0 or more", (value) => Number.isInteger(value) && value >= 0];
export const LENGTH: Range = ["a whole number, 1 or more", (value) => Number.isInteger(value) && value >= 1];

/** The legal values of the usual keys. Any other number must be finite and not negative. */
export const RANGES: Record<string, Range> = {
  momentum: BELOW_ONE,
  rho: BELOW_ONE,
  beta1: BELOW_ONE,
  beta2: BELOW_ONE,
  beta3: BELOW_ONE,
  emaDecay: BELOW_ONE,
  accumulationSteps: LENGTH,
  dampening: SHARE,
  factor: SHARE,
  warmupShare: SHARE,
  cycleDecay: SHARE,
  stepDecay: SHARE,
  steps: LENGTH,
  periodFactor: LENGTH,
  warmupSteps: COUNT,
  downSteps: COUNT,
  patience: COUNT,
  cooldown: COUNT,
  startDivisor: POSITIVE,
  endDivisor: POSITIVE,
};
