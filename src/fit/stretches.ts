import { formatNumber } from "../math/format.js";
import { median } from "../math/statistics.js";
import { binEvenly } from "./bins.js";
import type { FittedLaw } from "./decay-fit.js";
import { excessAt } from "./estimate.js";
import type { Curve } from "./steps.js";
import { MIN_POINTS } from "./steps.js";

// A law holds while the optimizer's settings do. These are the rows at which a real run changes them.

/** The first row of a stretch, and the clause that says what happens there. */
export interface Boundary {
  row: number;
  cause: string;
}

/** A stretch has at least this share of the rows. */
const SHORTEST = 0.03;
/** With more drops than this, the learning rate falls by a schedule of small steps, and not in stages. */
const MOST_DROPS = 6;
/** The least ratio between neighbouring rates that is a drop, where the rate was level before and after. */
const DROP = 1.4;
const LEVEL = 1.1;

function spaced(boundaries: Boundary[], rows: number): Boundary[] {
  const least = Math.max(MIN_POINTS, SHORTEST * rows);
  const kept: Boundary[] = [];
  for (const each of boundaries)
    if (each.row - (kept.at(-1)?.row ?? 0) >= least && rows - each.row >= MIN_POINTS) kept.push(each);
  return kept;
}

/** Where the learning rate is cut, or is raised again by a restart. */
export function rateJumps(rates: Float64Array): Boundary[] {
  const jumps: Boundary[] = [];
  const ratio = (i: number): number =>
    rates[i] === rates[i - 1] ? 1 : Math.max(rates[i] / rates[i - 1], rates[i - 1] / rates[i]);
  for (let row = 2; row < rates.length - 1 && jumps.length <= MOST_DROPS; row++) {
    if (!(ratio(row) >= DROP && ratio(row + 1) < LEVEL)) continue;
    if (rates[row] < rates[row - 1] && !(ratio(row - 1) < LEVEL)) continue;
    const [from, to] = [row - 1, row].map((i) => formatNumber(rates[i], 3));
    jumps.push({ row, cause: `the learning rate goes from ${from} to ${to}` });
  }
  return jumps.length > MOST_DROPS ? [] : spaced(jumps, rates.length);
}

/** Where a learning rate that falls smoothly has come down to a half and to a tenth of its peak, for good. */
export function rateStages(rates: Float64Array): Boundary[] {
  const peak = rates.reduce((most, rate) => Math.max(most, rate || 0), 0);
  const stages = [2, 10].map((divisor) => ({
    row: rates.findLastIndex((rate) => rate > peak / divisor) + 1,
    cause: `the learning rate has fallen to ${divisor === 2 ? "half" : "a tenth of"} its peak of ${formatNumber(peak, 3)}`,
  }));
  return spaced(stages, rates.length);
}

/** A shift counts at this many standard errors of white noise. Correlated noise passes it more often, which only parts a fit. */
const SHIFT = 4;

/** Whether the loss's mean distance from a law is the same just before a row as just after it. */
export function holdsAcross(law: FittedLaw, { t, values, offset }: Curve, row: number): boolean {
  const reach = Math.min(row, t.length - row, Math.max(MIN_POINTS, Math.floor(t.length / 10)));
  let [shift, squares] = [0, 0];
  for (let i = row - reach, last = Number.NaN; i < row + reach; i++) {
    const residual = values[i] - law.floor - excessAt(law, t[i] - offset);
    shift += i < row ? residual : -residual;
    if (i !== row) squares += (residual - last) ** 2 || 0;
    last = residual;
  }
  // Each squared difference has mean 2σ², and the shift has variance 2·reach·σ². A misfit of a thousandth is no change.
  return Math.abs(shift) <= Math.max(SHIFT * Math.sqrt(squares / 2), (reach * law.excess) / 1000);
}

const STEP_BINS = 100;
/** The bins on each side of a step by which it is judged. */
const SIDE = 5;
/** A step is this many times the usual change between bins around it. Of 3,000 simulated logs with no step, 4 show one. */
const PLAIN = 7;
/** A step is also this share of all that the loss falls after the log's first tenth. */
const SIZEABLE = 0.08;

/** Adds the steps down that are plain only within the last stretch, at its own scale. */
export function withLateSteps(boundaries: Boundary[], t: Float64Array, values: Float64Array): Boundary[] {
  const from = boundaries[boundaries.length - 1].row;
  const late = stepsDown(t.subarray(from), values.subarray(from));
  return [...boundaries, ...late.map(({ row, cause }) => ({ row: from + row, cause }))];
}

/** Where the loss steps down and stays down. Under either law, each fall is smaller than those before it. */
export function stepsDown(t: Float64Array, values: Float64Array): Boundary[] {
  const bins = binEvenly(t, values, STEP_BINS);
  const means = bins.map(({ value }) => value);
  const changes = means.slice(1).map((mean, i) => Math.abs(mean - means[i]));
  const start = Math.max(2 * SIDE, Math.ceil(bins.length / 10));
  const fall = means[start] - Math.min(...means);
  const found: Boundary[] = [];
  for (let i = start; i < bins.length - SIDE; i++) {
    // The step may lie within bin i, so that bin is on neither side.
    const [before, after] = [means.slice(i - SIDE, i), means.slice(i + 1, i + 1 + SIDE)];
    const size = Math.min(...before) - Math.max(...after);
    const usual = Math.max(
      median(changes.slice(i - 2 * SIDE, i - 1)),
      median(changes.slice(i + SIDE, i + 3 * SIDE)) || 0,
    );
    const fellBefore = Math.max(...means.slice(0, i)) - before[0] > size / 2;
    if (
      !(
        usual > 0 &&
        size > PLAIN * usual &&
        size > SIZEABLE * fall &&
        fellBefore &&
        means[bins.length - 1] !== after[SIDE - 1]
      )
    )
      continue;
    // The first row of the step is the one that best splits the rows around it into two levels.
    const [from, to] = [bins[i - 1].row, bins[i + 2].row];
    const middle = before[SIDE - 1] - (before[SIDE - 1] - after[0]) / 3;
    let [row, sum, most] = [from, 0, 0];
    for (let j = from; j < to; j++) {
      sum += values[j] - middle;
      if (sum > most) [row, most] = [j + 1, sum];
    }
    found.push({ row, cause: "the loss steps down" });
    i += SIDE;
  }
  return spaced(found, values.length);
}
