import { formatNumber } from "../math/format.js";
import { mean } from "../math/statistics.js";
import type { Curve } from "./steps.js";

/** A change between two means is told from noise at this many standard errors. */
const CLEAR = 3;

/** What the loss did, in a sentence that assumes no law: its last tenth is compared with the tenth before. */
export function describeProgress({ t, values, offset }: Curve): string {
  const size = Math.max(2, Math.floor(values.length / 10));
  const late = values.subarray(-2 * size);
  const [before, last] = [mean(late.subarray(0, size)), mean(late.subarray(size))];
  // Second differences remove a trend, and their squares have mean 6σ².
  const variance = mean(late.subarray(2).map((value, i) => (value - 2 * late[i + 1] + late[i]) ** 2)) / 6;
  const change = Math.abs(last - before);
  const trend =
    change <= CLEAR * Math.sqrt((2 * variance) / size)
      ? "That is level with the tenth before, within the noise"
      : `That is ${formatNumber(change, 2)} ${last < before ? "below the tenth before, so it is still falling" : "above the tenth before"}`;
  const from = formatNumber(t[t.length - size] - offset, 9);
  return `The loss starts at ${formatNumber(values[0])} and averages ${formatNumber(last)} over the last tenth of the log, from step ${from}. ${trend}.`;
}
