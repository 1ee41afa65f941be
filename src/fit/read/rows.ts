import { InputError } from "../../math/input-error.js";
import { MIN_POINTS } from "../steps.js";
import { trendOf } from "./choose.js";
import { EPOCH, meaningOf, RANK, TOO_SHORT } from "./names.js";
import type { Series } from "./sheet.js";

// Which of the loss's values belong to the run, and what numbers them.

/** Whether to keep the loss's value at an index. */
export type Filter = (i: number) => boolean;

/** A series' values on the loss's lines, or with `above` the latest at or before each. NaN stands for none. */
export function align(series: Series, loss: Series, above = series.kind !== loss.kind): Float64Array {
  const { count, lines, values } = series;
  const unbroken = (each: Series): boolean => each.lines[0] === lines[0] && each.lines.at(-1) === lines[0] + count - 1;
  if (loss.count === count && unbroken(series) && unbroken(loss)) return values;
  const aligned = new Float64Array(loss.count);
  for (let i = 0, j = -1; i < loss.count; i++) {
    while (j + 1 < count && lines[j + 1] <= loss.lines[i]) j++;
    aligned[i] = j >= 0 && (above || lines[j] === loss.lines[i]) ? values[j] : Number.NaN;
  }
  return aligned;
}

/** Where a label tells several series apart, the rows of the training or of rank 0. */
export function unmix(label: Series, loss: Series, counter: Series | undefined, file: string): Filter | undefined {
  const [ids, steps] = [align(label, loss), counter && align(counter, loss)];
  const at = ids.findIndex((id, i) => Math.abs(id - ids[i - 1]) > 0 && !(steps && steps[i] > steps[i - 1]));
  if (at < 0) return undefined;
  const texts = [...label.texts.keys()];
  const training = texts.filter((text) => meaningOf(text).order < TOO_SHORT);
  const plain = training.length === 1 && /^(loss)?$/.test(meaningOf(training[0]).core);
  const wanted = texts.indexOf(RANK.test(label.words) ? "0" : plain ? training[0] : "");
  if (wanted >= 0) return (i) => ids[i] === wanted;
  const [one, other] = [at - 1, at].map((i) => `${label.name}=${texts[ids[i]]}`);
  throw new InputError(`${file} mixes several series, such as ${one} and ${other}. Pick one with --where "${one}".`);
}

/**
 * The frames of a progress bar that are steps, and whether its count numbers them: the last of each pass if that leaves
 * enough, and otherwise the last at each count. In a fast loop tqdm's count lags, and then each frame that was not drawn
 * to move the count is a step.
 */
export function withoutRedraws(values: Float64Array, counts: Float64Array, epochs?: Float64Array): [Filter, boolean] {
  const howMany = (test: Filter): number => values.filter((_, i) => test(i)).length;
  const resets: Filter = (i) => !(counts[i + 1] >= counts[i]);
  // A bar that is used again is reset before it is given the next epoch's number.
  const ends: Filter = (i) =>
    resets(i) || (epochs !== undefined && epochs[i + 1] > epochs[i] && !(epochs[i] === epochs[i - 1] && resets(i - 1)));
  const [passes, { rises }] = [howMany(ends), trendOf(counts)];
  if (passes >= MIN_POINTS) return [ends, false];
  if (rises === 0) return [() => true, false];
  const changed: Filter = (i) => values[i] !== values[i - 1];
  const lags = howMany(changed) > 1.3 * (rises + passes);
  const closing = new Uint8Array(values.length);
  // A bar that shows a loss at count 0 shows the last one again as it closes.
  for (let i = values.length - 1; i > 0 && counts[0] === 0; i--)
    closing[i] = Number(!changed(i) && (ends(i) || (closing[i + 1] === 1 && counts[i + 1] === counts[i])));
  const isStep: Filter = (i) =>
    lags ? changed(i) || counts[i] === counts[i - 1] : counts[i + 1] !== counts[i] || closing[i + 1] === 1;
  return [(i) => !closing[i] && isStep(i), !lags];
}

/** The first of the counters that numbers the rows nearly as well as any. Many rows to an epoch are not numbered by it. */
export function chooseStep(counters: Series[], loss: Series): Series | undefined {
  const moves = counters.map((series) => {
    const steps = align(series, loss);
    const { rises, falls, whole } = trendOf(steps);
    let [given, repeats] = [0, 0];
    for (let i = 0; i < loss.count; i++) {
      if (!Number.isNaN(steps[i])) given++;
      if (steps[i] === steps[i - 1] && loss.values[i] !== loss.values[i - 1]) repeats++;
    }
    const [most, own] = [Math.max(rises, falls), series.kind === loss.kind];
    const regular =
      own && series.role === "counter" && series.order < EPOCH
        ? whole || most > 0.8 * given
        : repeats <= (whole && own ? given / 4 : 0) && most > (rises + falls) * 0.6;
    return regular && given >= (own ? loss.count / 2 : loss.count) ? most : 0;
  });
  return counters.find((_, i) => moves[i] > 0 && moves[i] >= 0.9 * Math.max(...moves));
}
