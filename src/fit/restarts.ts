import { median } from "./bins.js";
import type { Logged } from "./steps.js";

/** The loss on each side of a restart is the median of this many rows. */
const NEAR = 5;

/** What to add to a counter that starts again at `first`, so that it goes on from the first `count` steps. */
export function carryOver(steps: Float64Array, count: number, first: number): number {
  const stride = count > 1 ? steps[count - 1] - steps[count - 2] : 1;
  return steps[count - 1] + (first === 0 ? stride : 0);
}

/**
 * Numbers the steps straight through, in place, where the counter starts again but the loss goes on from where it was:
 * those are epochs. In a new run, the loss would go back to where it began. Returns how many times it started again.
 */
export function joinEpochs({ steps, values }: Logged): number {
  const starts = [0];
  for (let i = 1; i < steps.length; i++) {
    if (steps[i] >= steps[i - 1]) continue;
    if (steps[i] === steps[0] && steps[i + 1] > steps[i] && steps[i + 1] <= steps[i - 1]) starts.push(i);
  }
  const level = (from: number, to: number): number => median([...values.subarray(from, to)].filter(Number.isFinite));
  const opening = (k: number): number => level(starts[k], Math.min(starts[k] + NEAR, starts[k + 1] ?? Infinity));
  const continuing = starts.filter((row, k) => {
    const before = level(Math.max(starts[k - 1] ?? 0, row - NEAR), row);
    return Math.abs(opening(k) - before) < (opening(0) - before) / 2;
  });
  if (2 * continuing.length < starts.length) return 0;
  for (let k = 1; k < starts.length; k++) {
    const carried = carryOver(steps, starts[k], steps[0]);
    for (let i = starts[k]; i < (starts[k + 1] ?? steps.length); i++) steps[i] += carried;
  }
  return starts.length - 1;
}
