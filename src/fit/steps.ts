/** The curve has three parameters and the noise two, so fewer points than this leave little to judge by. */
export const MIN_POINTS = 8;

/** Losses in the order in which they were logged. */
export interface Logged {
  steps: Float64Array;
  values: Float64Array;
  /** The log has a step 0, even if no loss was logged at it. */
  fromZero?: boolean;
  /** The learning rate at each row. */
  rates?: Float64Array;
  /** The values are of an objective, whose floor may be below zero even though none of them is. */
  signed?: boolean;
  /** Which of several runs to take, from "1". */
  run?: string;
}

/** The finite values of a log, in order, against t = step + offset. */
export interface Curve {
  t: Float64Array;
  values: Float64Array;
  offset: number;
}

/** Steps that go back more often than once in this many rows were shuffled or sorted as text, not resumed. */
const ROWS_PER_RESUMPTION = 25;
/** Fewer rows than this after a long step back are strays, and replace nothing. */
const SHORTEST_RUN = 8;

/** How many rows from `row` on are strays: they go far behind step `top`, and then the log goes on from it, or ends. */
function straysAt(steps: Float64Array, row: number, kept: number): number {
  const top = steps[kept - 1];
  const run = steps.subarray(row, row + SHORTEST_RUN);
  const back = run.findIndex((step) => step > top);
  const length = back < 0 ? run.length : back;
  const far = steps[row] < steps[kept - 2 * length - 1];
  return length < SHORTEST_RUN && far ? length : 0;
}

/**
 * One value for each step, in order. A resumed run replaces all that was logged from its first step on, and of two rows
 * for one step the later wins. A log that is already in order is returned as it is; any other is overwritten.
 */
export function inStepOrder(logged: Logged): Logged {
  const { steps, values } = logged;
  let [descents, repeats] = [0, 0];
  for (let i = 1; i < steps.length; i++) {
    if (steps[i] < steps[i - 1]) descents++;
    else if (steps[i] === steps[i - 1]) repeats++;
  }
  if (descents + repeats === 0) return logged;
  if (2 * descents > steps.length && descents + repeats === steps.length - 1) {
    return inStepOrder({ steps: steps.reverse(), values: values.reverse() });
  }
  const resumed = descents <= Math.max(2, steps.length / ROWS_PER_RESUMPTION);
  let kept = 0;
  let ordered = true;
  const strays: [step: number, value: number][] = [];
  for (let i = 0; i < steps.length; i++) {
    if (kept > 0 && steps[i] < steps[kept - 1]) {
      if (resumed && straysAt(steps, i, kept) > 0) {
        strays.push([steps[i], values[i]]);
        continue;
      }
      const run = steps.subarray(i, i + SHORTEST_RUN);
      const continues = run.length === SHORTEST_RUN && run.every((step, j) => j === 0 || step >= run[j - 1]);
      if (resumed && continues && steps[i] >= steps[0]) while (kept > 0 && steps[kept - 1] > steps[i]) kept--;
      else ordered = false;
    }
    if (kept > 0 && steps[kept - 1] === steps[i]) kept--;
    steps[kept] = steps[i];
    values[kept++] = values[i];
  }
  // A stray may fill a gap. It goes first, so that any other row for its step wins.
  steps.copyWithin(strays.length, 0, kept);
  values.copyWithin(strays.length, 0, kept);
  for (const [i, stray] of strays.entries()) [steps[i], values[i]] = stray;
  kept += strays.length;
  if (ordered && strays.length === 0) return { steps: steps.subarray(0, kept), values: values.subarray(0, kept) };
  const order = new Uint32Array(kept).map((_, i) => i).sort((a, b) => steps[a] - steps[b] || a - b);
  const last = order.filter((row, i) => steps[row] !== steps[order[i + 1]]);
  return { steps: Float64Array.from(last, (row) => steps[row]), values: Float64Array.from(last, (row) => values[row]) };
}

/** What to add to a step to get t, the number of steps taken: 1 if they count from 0, as 0, 1, 2 or 49, 99, 149 do. */
export function stepOffset(steps: Float64Array, fromZero = false): number {
  const [first, second, third] = steps;
  if (first <= 0) return (Number.isInteger(second) ? 1 : second - first) - first;
  const stride = second - first;
  const endsStrides = stride > 2 && third - second === stride && (first + 1) % stride === 0;
  return endsStrides || (fromZero && Number.isInteger(first)) ? 1 : 0;
}
