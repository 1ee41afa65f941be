import type { Series } from "../../contract/plot.js";
import { fitPowerLaw } from "./power-law.js";
import { isGathering, localSlopes } from "./trend.js";

/** How far a fitted exponent may lie from the true one at the horizons used: Nesterov's is 0.008 off. */
export const EXPONENT_TOLERANCE = 0.02;
/** Horizons in a fit, each twice the last. */
const WINDOW = 6;
/** A change in local slope below this is the search's own noise. */
const SLOPE_NOISE = 2e-3;
/** Changes in slope that shrink more slowly than this cannot be summed with any confidence. */
const SLOWEST_SETTLING = 0.8;

export interface Slope {
  estimate: number;
  /** The interval allows for the standard error and for the drift of the local slopes. */
  interval: [number, number];
  /** Where the local slopes are heading, if they have settled enough to say. */
  limit?: number;
  /** The last three slopes from one horizon to the next. */
  local: number[];
  line: Series;
}

/** The exponent of the worst errors at four or more horizons, each twice the last. */
export function fitSlope(horizons: number[], worst: number[]): Slope {
  // Short horizons bend the line, so a short sweep uses only its upper part.
  const count = Math.max(3, Math.min(WINDOW, horizons.length - 7));
  const { estimate, error, line } = fitPowerLaw(horizons.slice(-count), worst.slice(-count), 4);
  const [a, b, c] = [3, 2, 1]
    .map((back) => worst.length - back)
    .map((i) => Math.log(worst[i] / worst[i - 1]) / Math.log(horizons[i] / horizons[i - 1]));
  const earlier = horizons.slice(0, -1).map((t, i) => ({ t, value: worst[i] }));
  const settling = (c - b) / (b - a);
  let limit: number | undefined;
  if (isGathering([a, b, c]) && isGathering(localSlopes(earlier))) limit = undefined;
  else if (Math.abs(c - b) < SLOPE_NOISE && Math.abs(b - a) < 2 * SLOPE_NOISE && c < -EXPONENT_TOLERANCE) limit = c;
  else if (Math.abs(settling) < SLOWEST_SETTLING) limit = c + ((c - b) * settling) / (1 - settling);
  else if (c >= b - 1e-9) limit = c; // It is flat, or getting slower still.
  const margin = 2 * error;
  return {
    estimate,
    interval: [Math.min(estimate, limit ?? c) - margin, Math.max(estimate, limit ?? c) + margin],
    limit,
    local: [a, b, c],
    line,
  };
}

/** An exact worst case that gains this factor on a search in one doubling has a shape that the search lacks. */
export const OUTRUNNING = 1.25;
/** Such short horizons refute a rate only if their slopes level off this far from it, beyond what they have yet to move. */
const SHORT_HORIZON_MARGIN = 0.25;

/** Whether exact worst cases at short horizons are settling on a slope that is clearly slower than the claimed one. */
export function settlesSlower(slope: Slope, claimed: number): slope is Slope & { limit: number } {
  const { limit, local } = slope;
  if (limit === undefined) return false;
  return Math.min(limit, ...local) - Math.abs(limit - local[2]) > claimed + SHORT_HORIZON_MARGIN;
}
