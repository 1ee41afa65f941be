import { confidenceRegion, type Region } from "./confidence.js";
import type { Account } from "./contest.js";
import type { FittedLaw, Interval } from "./decay-fit.js";
import { type Decay, SHIFTED_POWER, timeToReach, valueAt } from "./families.js";
import type { Fitted } from "./least-squares.js";
import type { Curve } from "./steps.js";

/** A rate that changes by more than this factor when the floor is held at zero was not heading for zero. */
const FORCED = 1.1;

/** The part of the confidence region whose floors are not negative, and whether the log all but rules that part out. */
function aboveZero({ tail }: Account, free: Region): Region & { forced?: boolean } {
  if (free.best.decay.floor >= 0) return free;
  const held = confidenceRegion({ ...tail, zeroFloor: true }, free.best);
  const allowed = free.edge.filter(({ floor }) => floor >= 0);
  const change = Math.abs(Math.log(held.best.decay.rate / free.best.decay.rate));
  const edge = [...held.edge.map((decay) => ({ ...decay, floor: 0 })), ...allowed];
  return { ...held, edge, forced: allowed.length === 0 && change > Math.log(FORCED) };
}

/** A power or linear account in the log's own steps and units, with intervals. Its bins were divided by `unit`. */
export function estimate(
  account: Account,
  curve: Curve,
  unit: number,
  least: number,
  target?: number,
): { fitted: FittedLaw; forced?: boolean } {
  const free = confidenceRegion(account.tail, account.fitted as Fitted);
  const { best, edge, openBelow, openAbove, forced } =
    least === 0 ? aboveZero(account, free) : { ...free, forced: false };
  const { decay } = best;
  const range = (of: (decay: Decay) => number): Interval => [Math.min(...edge.map(of)), Math.max(...edge.map(of))];
  const [slowest, fastest] = range(({ rate }) => rate);
  const exponents: Interval = [openAbove ? -Infinity : -fastest, openBelow ? 0 : -slowest];
  const floor = range((curve) => Math.max(least, curve.floor * unit));
  if (openBelow) floor[0] = least;
  const from = curve.t[account.tail.bins[account.tail.start].row];
  const origin = decay.family === SHIFTED_POWER ? decay.first - decay.bend : 0;
  const start = Math.max(from, origin + (decay.first - origin) / 2);
  const shared = {
    floor: decay.floor * unit,
    excess: valueAt({ ...decay, floor: 0 }, start) * unit,
    from: start - curve.offset,
  };
  const fitted: FittedLaw =
    account.law === "power"
      ? {
          law: "power",
          exponent: -decay.rate,
          ...shared,
          origin: origin - curve.offset,
          intervals: { exponent: exponents, floor },
        }
      : {
          law: "linear",
          factor: Math.exp(-decay.rate),
          ...shared,
          intervals: { factor: exponents.map(Math.exp) as Interval, floor },
        };
  if (target === undefined) return { fitted, forced };
  const stepOf = (decay: Decay): number => Math.ceil(Math.max(start, timeToReach(decay, target / unit)) - curve.offset);
  const step = stepOf(decay);
  const extrapolated = step + curve.offset > curve.t[curve.t.length - 1];
  return { fitted: { ...fitted, target: { value: target, step, interval: range(stepOf), extrapolated } }, forced };
}

/** A law's distance from its floor at a step. */
export function excessAt({ excess, from, origin = 0, exponent, factor = 1 }: FittedLaw, step: number): number {
  return excess * (exponent === undefined ? factor ** (step - from) : ((step - origin) / (from - origin)) ** exponent);
}
