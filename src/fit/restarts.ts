import { InputError } from "../math/input-error.js";
import { median } from "../math/statistics.js";
import type { Logged } from "./steps.js";
import { MIN_POINTS } from "./steps.js";

/** The loss on each side of a restart is the median of this many rows. */
const NEAR = 5;

/** What to add to a counter that starts again at `first`, so that it goes on from the first `count` steps. */
function carryOver(steps: Float64Array, count: number, first: number): number {
  const stride = count > 1 ? steps[count - 1] - steps[count - 2] : 1;
  return steps[count - 1] + (first === 0 ? stride : 0);
}

/**
 * Numbers the steps straight through, in place, where they start again as the epoch rises. An epoch that comes again
 * gets the steps that it had before, so that a resumed run replaces it. `total` is the length of an epoch, if known.
 */
export function numberThrough(steps: Float64Array, epochs: Float64Array, byRow: boolean, total = 0): void {
  const openings = new Map<number, { step: number; carried: number }>();
  let [carried, last] = [0, -Infinity];
  for (let i = 0; i < steps.length; i++) {
    const step = steps[i];
    if (epochs[i] > epochs[i - 1] && step < last) carried = total >= last ? carried + total : carryOver(steps, i, step);
    const earlier = epochs[i] < epochs[i - 1] ? openings.get(epochs[i]) : undefined;
    if (earlier) carried = byRow ? earlier.step - step : earlier.carried;
    if (epochs[i] !== epochs[i - 1] && Number.isInteger(epochs[i]))
      openings.set(epochs[i], { step: step + carried, carried });
    [last, steps[i]] = [step, step + carried];
  }
}

/** The run that was asked for, in a log whose steps go back to the very first. Which is meant cannot be guessed. */
export function oneRun(logged: Logged, name: string): Logged {
  const { steps, values, rates, run } = logged;
  const starts = [0];
  for (let i = 1; i + MIN_POINTS <= steps.length; i++) {
    if (steps[i] !== steps[0] || steps[i - 1] <= steps[0] || i - starts[starts.length - 1] < MIN_POINTS) continue;
    if (steps.subarray(i, i + MIN_POINTS).every((step, j) => j === 0 || step >= steps[i + j - 1])) starts.push(i);
  }
  const index = run === undefined && starts.length === 1 ? 0 : Number(run) - 1;
  if (starts[index] === undefined) {
    if (starts.length === 1) throw new InputError(`${name} holds one run, and has no column "run".`);
    throw new InputError(
      `${name} holds ${starts.length} runs, as its steps start again. Pick one with --where run=1 to run=${starts.length}. ` +
        "If it is one run, count its rows with --step-column none.",
    );
  }
  const part = (column: Float64Array): Float64Array => column.subarray(starts[index], starts[index + 1]);
  return { ...logged, steps: part(steps), values: part(values), rates: rates && part(rates) };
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
