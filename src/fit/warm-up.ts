import type { Bin } from "./bins.js";
import { RESOLUTION, TINY } from "./noise.js";

/** A law must hold over at least this share of the rows, and this many bins. */
const LEAST_SHARE = 0.5;
const LEAST_BINS = 10;

/** The bins at which the law might take over: the first, then ever later ones. */
export function possibleStarts(bins: readonly Bin[]): number[] {
  const rows = bins[bins.length - 1].row + bins[bins.length - 1].count;
  const starts = [0];
  for (let i = 1; i <= bins.length - LEAST_BINS && bins[i].row <= rows * (1 - LEAST_SHARE); i++) {
    if (bins[i].row >= Math.max(1.5, rows ** 0.05) * bins[starts[starts.length - 1]].row) starts.push(i);
  }
  return starts;
}

/** How fast the running error forgets. */
const FORGETTING = 0.3;
/** −2 log of Student's density with 3 degrees of freedom at 0. */
const STUDENT_PEAK = 2.0018;

/**
 * Element i is the deviance of the bins before i under no law at all, so that fits which leave out different warm-ups
 * explain the same data and can be compared. Going back from the end, each bin is predicted by the next one or by the
 * line through the next two, whichever has lately done better, with Student errors of the size lately seen.
 */
export function warmUpDeviances(bins: readonly Bin[]): number[] {
  const n = bins.length;
  const costs = new Array<number>(n).fill(0);
  let recent: number[] | undefined;
  for (let i = n - 3; i >= 0; i--) {
    const [here, next, after] = [bins[i], bins[i + 1], bins[i + 2]];
    const level = here.value - next.value;
    const errors = [level, level - ((next.value - after.value) * (next.t - here.t)) / (after.t - next.t)].map(Math.abs);
    recent ??= errors;
    const better = recent[1] < recent[0] ? 1 : 0;
    const resolution = RESOLUTION * Math.abs(next.value - bins[n - 1].value) + Number.EPSILON * Math.abs(next.value);
    const size = Math.max(recent[better], resolution, TINY);
    costs[i + 1] = STUDENT_PEAK + 2 * Math.log(size) + 4 * Math.log1p((errors[better] / size) ** 2 / 3);
    recent = recent.map((error, j) => error + FORGETTING * (errors[j] - error));
  }
  for (let i = 1; i < n; i++) costs[i] += costs[i - 1];
  return costs;
}
