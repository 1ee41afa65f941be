import { formatCount, formatNumber } from "../math/format.js";
import { type Bin, binForFitting, withoutSpikes } from "./bins.js";
import { levelInterval } from "./confidence.js";
import { type Account, compareLaws } from "./contest.js";
import type { DecayFit, FittedLaw, Interval } from "./decay-fit.js";
import { findJump, findLateDrop, findRise, plunges } from "./endings.js";
import { estimate } from "./estimate.js";
import { valueAt } from "./families.js";
import type { Fitted } from "./least-squares.js";
import { RESOLUTION } from "./noise.js";
import type { Curve } from "./steps.js";
import { MIN_POINTS } from "./steps.js";

/** The deviance by which a law must beat every other: odds of 20 to 1. */
const MARGIN = 6;
/** Values below this share of the first would underflow when squared. */
const UNDERFLOW = 1e-100;
/** With more repeated values than this share, a log is a staircase: it was rounded, or carried forward. */
const STAIRCASE = 0.05;
/** A last change this many times the range of the values just before it is a cliff, and not a last digit. */
const CLIFF = 3;

/** A fitted floor below zero by less than this share of the whole fall is zero, missed by the noise. */
const NEAR_ZERO = 0.01;

export const WANDERS = "The loss wanders from the law for long stretches, so the law is only an approximation.";

export type Verdict = Pick<DecayFit, "law" | "notes"> & Partial<DecayFit>;

/** A value that repeats has run out of digits, or is stale. Either way it would pass for noiseless evidence. */
function informative({ t, values, offset }: Curve, end: number): Curve {
  const negligible = UNDERFLOW * Math.abs(values[0]);
  const kept = values.subarray(0, end).findLastIndex((value) => Math.abs(value) >= negligible) + 1;
  const isNew = (_: number, i: number): boolean => values[i] !== values[i - 1];
  let repeats = 0;
  for (let i = 1; i < kept; i++) if (values[i] === values[i - 1]) repeats++;
  const thin = (column: Float64Array): Float64Array =>
    repeats > STAIRCASE * kept ? column.subarray(0, kept).filter(isNew) : column.subarray(0, kept);
  return { t: thin(t), values: thin(values), offset };
}

/** The law of a curve whose floor cannot be below `least`, which is 0 or −∞. */
export function judge(whole: Curve, least: number, target: number | undefined): Verdict {
  const stepAt = (row: number, { t, offset } = curve): string => formatNumber(t[row] - offset, 9);
  const final = whole.values[whole.values.length - 1];
  const rise = findRise(whole.t, whole.values);
  if (rise !== undefined) {
    return { law: "diverging", notes: [`The loss rises from about step ${stepAt(rise, whole)} on.`] };
  }
  const settled = whole.values.findLastIndex((value) => value !== final) + 1;
  const repeats = whole.values.length - settled >= MIN_POINTS;
  const stuck: Verdict = {
    law: "stalled",
    floor: final,
    intervals: { floor: [final, final] },
    notes: [`The loss is exactly ${formatNumber(final)} from step ${stepAt(settled, whole)} on.`],
  };
  if (plunges(whole.t, whole.values)) return { law: "faster", floor: final, notes: [] };
  const curve = informative(whole, repeats ? settled + 1 : whole.values.length);
  const { t, values } = curve;
  const end = values.length;
  if (end < MIN_POINTS) {
    return repeats ? stuck : { law: "undecided", notes: [`The loss changes only ${formatCount(end - 1, "time")}.`] };
  }
  const all = binForFitting(t, values);
  const calm = withoutSpikes(all);
  const kept = calm.length >= MIN_POINTS ? calm : all;
  const unit = 2 ** Math.floor(Math.log2(Math.max(...kept.map(({ value }) => Math.abs(value))) || 1));
  const bins = kept.map((bin): Bin => ({ ...bin, value: bin.value / unit }));
  const accounts = compareLaws(bins);
  const [winner] = accounts;
  const start = bins[winner.tail.start].row;
  const notes = start > 0 ? [`The rows before step ${stepAt(start)} are left out as a warm-up.`] : [];
  if (kept.length < all.length) notes.push(`The fit ignores ${formatCount(all.length - kept.length, "spike")}.`);

  if (winner.law === "diverging") return { law: "diverging", notes: [`The loss rises from step ${stepAt(start)} on.`] };
  if (!winner.fitted) {
    const { level, interval } = levelInterval(winner.tail, winner.noise);
    const floor: Interval = [Math.max(least, interval[0] * unit), interval[1] * unit];
    const flat = `From step ${stepAt(start)} on, the loss falls by no more than its noise explains.`;
    return { law: "stalled", floor: level * unit, intervals: { floor }, notes: [flat] };
  }
  if (repeats) {
    const digit = Math.abs(whole.values[settled - 1] - final);
    const overshoot = final - unit * valueAt(winner.fitted.decay, whole.t[whole.t.length - 1]);
    if (overshoot > 2 * digit + RESOLUTION * unit) return stuck;
    const recent = values.subarray(-MIN_POINTS, -1);
    const cliff = -overshoot > digit / 2 && digit > CLIFF * (Math.max(...recent) - Math.min(...recent));
    if (cliff)
      return { law: "undecided", notes: [`${stuck.notes[0]} It gets there in one jump, which no law describes.`] };
    notes.push(stuck.notes[0]);
  }
  const { decay } = winner.fitted;
  // Only what the loss comes back from is a spike.
  const endsOnSpike = all.slice(-2).some((bin) => !kept.includes(bin));
  const jump = endsOnSpike ? findJump(t, values, (time) => unit * valueAt(decay, time)) : undefined;
  const contenders = accounts.filter(({ score }) => score < winner.score + MARGIN);
  if (jump === undefined && contenders.length === 1 && winner.law === "faster") {
    const floor = decay.floor * unit;
    const far = least - floor > NEAR_ZERO * (values[0] - final);
    return far ? { law: "undecided", notes: [STILL_FALLING] } : { law: "faster", floor: Math.max(least, floor), notes };
  }
  const isNeither = winner.law === "between" || winner.law === "slower";
  const rated = (isNeither ? accounts : contenders).filter(({ law }) => /power|linear/.test(law));
  const estimates = rated.map((account) => estimate(account, curve, unit, least, target));
  const candidates = estimates.map(({ fitted }) => fitted);
  if (jump !== undefined) {
    const jumped = `The loss jumps at step ${stepAt(jump)} and has not come back, so the run may be diverging. Any fit below is of the steps before.`;
    return { law: "undecided", candidates, notes: [jumped] };
  }
  const doubt =
    doubtAbout(contenders, winner.fitted, candidates[0]) ?? (estimates[0].forced ? STILL_FALLING : undefined);
  const drop = doubt === STILL_FALLING ? findLateDrop(t, values) : undefined;
  if (drop) {
    const levelled = `The loss drops at about step ${stepAt(drop.row)} and levels off near ${formatNumber(drop.level, 3)}, which neither law describes.`;
    return { law: "undecided", notes: [levelled] };
  }
  if (doubt && candidates.some(({ floor }) => floor === least))
    notes.unshift("A floor below 0 would fit better, but this loss is taken to have none.");
  if (doubt) return { law: "undecided", candidates, notes: [doubt, ...notes] };
  if (winner.noise.correlation.length > (end - start) / 5 && !isExact(winner, winner.fitted)) {
    notes.push(WANDERS);
  }
  return { ...candidates[0], notes };
}

/** Whether the curve is within a thousandth of the fall at every bin. */
function isExact({ tail: { bins, start } }: Account, { decay }: Fitted): boolean {
  const fall = valueAt(decay, bins[start].t) - valueAt(decay, bins[bins.length - 1].t);
  return bins.slice(start).every(({ t, value }) => Math.abs(value - valueAt(decay, t)) < fall / 1000);
}

const NAMES: Record<Account["law"], string> = {
  power: "a power law",
  linear: "a linear law",
  faster: "a faster one",
  between: "something between the two",
  slower: "a slower one",
  stalled: "a stall",
  diverging: "a rise",
};

const STILL_FALLING = "The loss shows no sign of levelling off, so neither its floor nor its law can be told yet.";

function doubtAbout(contenders: Account[], { decay }: Fitted, best?: FittedLaw): string | undefined {
  const [{ law, tail }] = contenders;
  if (law === "between") return "The loss falls faster than a power law and slower than a linear one.";
  if (law === "slower")
    return "The loss falls more slowly than a power law: its exponent drifts towards 0, as that of 1/log t does.";
  const straight = law === "linear" && best?.intervals.factor?.[1] === 1;
  if (straight || decay.rate <= decay.family.rates(decay.first, tail.bins[tail.bins.length - 1].t)[0]) {
    return STILL_FALLING;
  }
  const laws = Object.keys(NAMES).filter((name) => contenders.some((account) => account.law === name));
  const [first, ...others] = laws.map((name) => NAMES[name as Account["law"]]);
  return others.length > 0 ? `This log cannot tell ${first} from ${others.join(" or ")}.` : undefined;
}
