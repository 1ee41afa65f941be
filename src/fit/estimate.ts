import { confidenceRegion } from "./confidence.js";
import type { Account } from "./contest.js";
import type { FittedLaw, Interval } from "./decay-fit.js";
import { type Decay, SHIFTED_POWER, timeToReach, valueAt } from "./families.js";
import type { Fitted } from "./least-squares.js";
import type { Curve } from "./steps.js";

/** A power or linear account in the log's own steps and units, with intervals. Its bins were divided by `unit`. */
export function estimate(account: Account, curve: Curve, unit: number, target?: number): FittedLaw {
  const { best, edge, openBelow, openAbove } = confidenceRegion(account.tail, account.fitted as Fitted);
  const { decay } = best;
  const range = (of: (decay: Decay) => number): Interval => [Math.min(...edge.map(of)), Math.max(...edge.map(of))];
  const [slowest, fastest] = range(({ rate }) => rate);
  const exponents: Interval = [openAbove ? -Infinity : -fastest, openBelow ? 0 : -slowest];
  const floor = range((curve) => curve.floor * unit);
  if (openBelow) floor[0] = -Infinity;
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
  if (target === undefined) return fitted;
  const stepOf = (decay: Decay): number => Math.ceil(Math.max(start, timeToReach(decay, target / unit)) - curve.offset);
  const step = stepOf(decay);
  const extrapolated = step + curve.offset > curve.t[curve.t.length - 1];
  return { ...fitted, target: { value: target, step, interval: range(stepOf), extrapolated } };
}
