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
/** How far the logarithm of a fitted factor may lie from the true one, as a share of it. */
export const FACTOR_TOLERANCE = 0.02;
/** Two fits of a factor must agree to this share, or to less where the error has changed by less than e times. */
const SAME_FACTOR = 0.005;
/** A change in ln(error) of less than this shows no factor. */
const LEAST_CHANGE = 1e-6;
/** No crossing is looked for past this step. */
const FARTHEST = 1e30;
/** Below this, a bound's formula may have lost its digits. */
const NEAR_UNDERFLOW = 1e-280;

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

/** An error that is a constant times t^power times exp(logFactor · t). */
export interface Geometric {
  logFactor: number;
  power: number;
}

function geometricThrough([a, b, c]: readonly Reading[]): Geometric {
  const [early, late] = [
    [a, b],
    [b, c],
  ].map(([from, to]) => ({
    steps: to.t - from.t,
    span: Math.log(to.t / from.t),
    change: Math.log(to.value / from.value),
  }));
  const logFactor =
    (late.change * early.span - early.change * late.span) / (late.steps * early.span - early.steps * late.span);
  return { logFactor, power: (late.change - logFactor * late.steps) / late.span };
}

/**
 * The least that the error can be taken to be from here on, if the last four readings rise or fall by a steady factor.
 * A power of t in front, as tuned momentum has, is fitted too.
 */
export function settledFactor(readings: readonly Reading[]): Geometric | undefined {
  const last = readings.slice(-4);
  if (last.length < 4) return undefined;
  const [earlier, { logFactor, power }] = [geometricThrough(last), geometricThrough(last.slice(1))];
  const [change, bend] = [Math.abs(logFactor) * last[3].t, Math.abs(logFactor - earlier.logFactor)];
  if (!(change > LEAST_CHANGE && bend < SAME_FACTOR * Math.min(1, change) * Math.abs(logFactor))) return undefined;
  return {
    logFactor: logFactor - 2 * bend - LEAST_CHANGE * Math.abs(logFactor),
    power: power - 2 * Math.abs(power - earlier.power),
  };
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

/** The worst error goes on from `last` by this law, and is above the bound at the step `crossing`. */
export interface Heading<Last = Step> extends Geometric {
  last: Last;
  crossing: number;
}

/** The logarithm, at step t, of what goes on from a reading by this law. */
function logAfter(from: Reading, { power, logFactor }: Geometric, t: number): number {
  return Math.log(from.value) + power * Math.log(t / from.t) + logFactor * (t - from.t);
}

/** The logarithm of a bound at step t, by the law of its values up to step `known`. It is infinite if they follow no one law. */
function logPastUnderflow(boundAt: (steps: number) => number, known: number, t: number): number {
  const values = [8, 4, 2, 1].map((part) => Math.ceil(known / part)).map((t) => ({ t, value: boundAt(t) }));
  const [earlier, law] = [geometricThrough(values), geometricThrough(values.slice(1))];
  const isOneLaw = Math.abs(earlier.logFactor / law.logFactor - 1) < LEAST_CHANGE;
  return isOneLaw ? logAfter(values[3], law, t) : Number.POSITIVE_INFINITY;
}

/** Where an error that goes on by this law passes the bound, to within a doubling, if it does. */
export function extrapolate<Last extends Reading>(
  last: Last,
  law: Geometric,
  boundAt: (steps: number) => number,
): Heading<Last> | undefined {
  for (let t = 2 * last.t, known = last.t; t <= FARTHEST; t *= 2) {
    const [error, bound] = [logAfter(last, law, t), boundAt(t)];
    const isLost = bound < NEAR_UNDERFLOW && error < Math.log(NEAR_UNDERFLOW);
    if (!isLost) known = t;
    const level = isLost ? logPastUnderflow(boundAt, known, t) : Math.log(Math.max(0, bound));
    if (error > level) return { ...law, last, crossing: t };
  }
  return undefined;
}

export const ratioOf = ({ value, bound }: Step): number => value / bound;

/**
 * Where the worst error passes the bound, if it has a steady factor and gains on the bound at every step, however little.
 * The envelope is read only up to its highest ratio, since rounding may hide the worst problem before it hides the others.
 */
export function geometricHeading(envelope: readonly Step[], boundAt: (steps: number) => number): Heading | undefined {
  const tail = envelope.filter(({ t }) => 8 * t > envelope[envelope.length - 1].t);
  const end = tail.toSorted((a, b) => ratioOf(b) - ratioOf(a))[0]?.t ?? 0;
  const steps = [8, 4, 2, 1].flatMap((part) => envelope.findLast(({ t }) => t * part <= end) ?? []);
  const law = settledFactor(steps);
  if (!law) return undefined;
  const [, early, middle, late] = steps.map(ratioOf);
  if (!(late / middle > Math.max(1, middle / early))) return undefined;
  // A bound that uses the first gap is a multiple of `boundAt`.
  const size = steps[3].bound / boundAt(steps[3].t);
  return extrapolate(steps[3], law, (t) => size * boundAt(t));
}

export function describeHeading({ last, power, logFactor, crossing }: Heading): string {
  const law = logFactor ? `a factor of ${formatNumber(Math.exp(logFactor), 7)} a step` : `t^${formatSlope(power, 2)}`;
  return (
    `It is heading past the bound: at step ${last.t} the worst error is ${formatNumber(ratioOf(last), 3)} of it, and has ` +
    `settled on ${law}, which passes it near step ${formatNumber(crossing, 1)}.`
  );
}
