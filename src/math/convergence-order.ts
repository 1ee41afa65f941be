import { regress } from "./regression.js";

export type Convergence = "sublinear" | "linear" | "superlinear" | "quadratic";

/**
 * The least fitted order of each kind. Linear methods measure 1.00 ± 0.02 and BFGS, in a few dimensions, 1.1 to 1.3;
 * the secant method's 1.62 is not quadratic.
 */
export const LEAST_ORDER = { superlinear: 1.04, quadratic: 1.75 };
/** Under a power law, the last third of a run gains ln(3/2)/ln 2 = 0.58 of what the middle third gains. */
const SLOWING = 0.75;

/** The p of e_{t+1} ≈ C·e_t^p, from three or more positive errors in a row. */
export function fitOrder(errors: readonly number[]): number {
  const logs = errors.map(Math.log);
  const before = logs.slice(0, -1);
  return regress([before.map(() => 1), before], logs.slice(1)).coefficients[1];
}

/** Whether the factor gained at each step is still tending to 1 at the end of the run. */
export function isSlowing(errors: readonly number[]): boolean {
  const third = Math.floor((errors.length - 1) / 3);
  const [early, middle, late] = [2, 1, 0].map((back) => Math.log(errors[errors.length - 1 - back * third]));
  return !(middle - late > SLOWING * (early - middle));
}

export function kindOfConvergence(order: number, slowing: boolean): Convergence {
  if (order >= LEAST_ORDER.quadratic) return "quadratic";
  if (order >= LEAST_ORDER.superlinear) return "superlinear";
  return slowing ? "sublinear" : "linear";
}
