import { regress } from "../../math/regression.js";

export type Convergence = "sublinear" | "linear" | "superlinear" | "quadratic";

/** What a sequence of errors says of how it converges. */
export interface OrderFit {
  /** The p of e_{t+1} ≈ C·e_t^p. It tends to 1 for BFGS too, so it cannot tell superlinear from linear. */
  order: number;
  /** The logarithm of the digits gained a step in the second half of the run, over those in the first half. */
  acceleration: number;
}

/** Newton's method measures 1.9, and the secant method's 1.62 is not quadratic. */
export const QUADRATIC_ORDER = 1.75;
/** Over 12 digits in 8 dimensions BFGS measures 0.9, and CG and L-BFGS with a memory of 10 or less 0 to 0.2. */
export const SUPERLINEAR_ACCELERATION = 0.5;
/** Under a power law, the last third of a run gains ln(3/2)/ln 2 = 0.58 of what the middle third gains. */
const SLOWING = 0.75;
/** A run that stalls, or lands on the answer, counts as this far from 0, so that it can be averaged with others. */
export const MOST_ACCELERATION = 2;

/** Fits three or more positive errors in a row. */
export function fitOrder(errors: readonly number[]): OrderFit {
  const logs = errors.map(Math.log);
  const before = logs.slice(0, -1);
  const [middle, end] = [before.length >> 1, before.length];
  const ratio = (logs[middle] - logs[end]) / (end - middle) / ((logs[0] - logs[middle]) / middle);
  return {
    order: regress([before.map(() => 1), before], logs.slice(1)).coefficients[1],
    acceleration:
      ratio > 0 ? Math.max(-MOST_ACCELERATION, Math.min(MOST_ACCELERATION, Math.log(ratio))) : -MOST_ACCELERATION,
  };
}

/** Whether the factor gained at each step is still tending to 1 at the end of the run. */
export function isSlowing(errors: readonly number[]): boolean {
  const third = Math.floor((errors.length - 1) / 3);
  const [early, middle, late] = [2, 1, 0].map((back) => Math.log(errors[errors.length - 1 - back * third]));
  return !(middle - late > SLOWING * (early - middle));
}

export function kindOfConvergence({ order, acceleration }: OrderFit, slowing: boolean): Convergence {
  if (order >= QUADRATIC_ORDER) return "quadratic";
  if (acceleration >= SUPERLINEAR_ACCELERATION) return "superlinear";
  return slowing ? "sublinear" : "linear";
}
