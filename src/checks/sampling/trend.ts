import { formulaScope, type Known } from "../../contract/classes.js";
import { resolveHyper } from "../../contract/hyper.js";
import { formatNumber, formatSlope } from "../../math/format.js";
import { parseFormula } from "../../math/formula.js";
import type { BoundClaim, Step } from "./claims.js";
import type { ClaimTrial } from "./trial.js";

// What a few horizons say of all later ones. A transient bends the slopes of ln(error) against ln t more at each doubling,
// and then less; only once the bends are dying out fast does the last slope speak for the rest.

/** Bends that keep more than this share of themselves at each doubling may be those of a logarithm, which never end. */
const SLOWEST_SETTLING = 0.65;
/** Bends below this are the search's own noise, and above that the slope is still on its way. */
const BEND = { noise: 5e-4, most: 0.01 };
/** A transient far ahead shows as a bend that grows by this factor at each doubling, however small it is. */
const GATHERING = { factor: 1.3, least: 1e-7 };
/** An extrapolated slope is taken to be at least this much steeper than it was measured. */
const LEAST_DOUBT = 2e-3;
/** A ratio that gains less than this factor at a doubling has all but levelled off. */
export const LEAST_RISE = 1.01;
/** No crossing is looked for past this step. */
const FARTHEST = 1e30;

export interface Reading {
  t: number;
  value: number;
}

/** Whether three successive slopes are steepening ever faster, as they do before a transient ends. */
export function isGathering([a, b, c]: readonly number[]): boolean {
  return a > b && b - c > Math.max(GATHERING.least, GATHERING.factor * (a - b));
}

/** The slopes between the last four readings. */
export function localSlopes(readings: readonly Reading[]): number[] {
  const last = readings.slice(-4);
  return last.slice(1).map(({ t, value }, i) => Math.log(value / last[i].value) / Math.log(t / last[i].t));
}

/** The steepest that the error can be taken to fall from here on, if its slopes have settled. */
export function settledSlope(readings: readonly Reading[]): number | undefined {
  const slopes = localSlopes(readings);
  if (slopes.length < 3 || !slopes.every(Number.isFinite) || isGathering(slopes)) return undefined;
  const [earlier, bend] = [Math.abs(slopes[1] - slopes[0]), Math.abs(slopes[2] - slopes[1])];
  const isSettled = Math.max(earlier, bend) < BEND.noise || (bend < BEND.most && bend < SLOWEST_SETTLING * earlier);
  return isSettled ? slopes[2] - Math.max(LEAST_DOUBT, 2 * bend) : undefined;
}

/** A bound at these constants as a function of the horizon, at its last step. It is NaN if it rests on the step before. */
export function boundAtHorizon(
  claim: BoundClaim,
  known: Partial<Known>,
  gap0: number,
  positions: ClaimTrial["positions"],
): (steps: number) => number {
  const formula = parseFormula(claim.bound);
  return (steps) => {
    const constants = formulaScope({ ...known, horizon: steps });
    const { hyper } = resolveHyper(claim.hyper, constants, (key) => positions[key] ?? 0.5);
    return formula.evaluate({ ...hyper, ...constants, gap0, t: steps, previous: Number.NaN });
  };
}

/** The first doubling at which an error that falls from `last` with this slope is above the bound. */
export function crossingOf(last: Reading, slope: number, boundAt: (steps: number) => number): number | undefined {
  for (let t = 2 * last.t; t <= FARTHEST; t *= 2) if (last.value * (t / last.t) ** slope > boundAt(t)) return t;
  return undefined;
}

/** Says that the worst error, which ends at this step and has this slope, will pass the bound at `crossing`. */
export function describeCrossing({ t, value, bound }: Step, slope: number, crossing: number): string {
  return (
    `It is heading past the bound: at step ${t} the worst error is ${formatNumber(value / bound, 3)} of it, and has ` +
    `settled on t^${formatSlope(slope, 2)}, which passes it near step ${formatNumber(crossing, 1)}.`
  );
}
