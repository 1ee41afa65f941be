import { InputError } from "../../math/input-error.js";
import { MIN_POINTS } from "../judge.js";
import { trendOf } from "./choose.js";
import { EPOCH, meaningOf, RANK, TOO_SHORT } from "./names.js";
import type { Series } from "./sheet.js";

// Which of the loss's values belong to the run, and what numbers them.

/** Indices into the loss's values. */
export type Rows = Uint32Array;

/** A series' values on the loss's lines, or with `above` the latest at or before each. NaN stands for none. */
export function align(series: Series, loss: Series, rows: Rows, above = series.kind !== loss.kind): Float64Array {
  const { count, lines, values } = series;
  const unbroken = (each: Series): boolean =>
    each.lines[0] === lines[0] && each.lines[count - 1] === lines[0] + count - 1;
  if (rows.length === count && loss.count === count && unbroken(series) && unbroken(loss))
    return values.subarray(0, count);
  const aligned = new Float64Array(rows.length);
  for (let i = 0, j = -1; i < rows.length; i++) {
    const line = loss.lines[rows[i]];
    while (j + 1 < count && lines[j + 1] <= line) j++;
    aligned[i] = j >= 0 && (above || lines[j] === line) ? values[j] : Number.NaN;
  }
  return aligned;
}

/** Where a label tells several series apart, the rows of the training or of rank 0. */
export function unmix(label: Series, loss: Series, rows: Rows, counter: Series | undefined, file: string): Rows {
  const [ids, steps] = [align(label, loss, rows), counter && align(counter, loss, rows)];
  const at = ids.findIndex((id, i) => Math.abs(id - ids[i - 1]) > 0 && !(steps && steps[i] > steps[i - 1]));
  if (at < 0) return rows;
  const texts = [...label.texts.keys()];
  const training = texts.filter((text) => meaningOf(text).order < TOO_SHORT);
  const plain = training.every((text) => /^(loss)?$/.test(meaningOf(text).core)) && training.length === 1;
  const wanted = texts.indexOf(RANK.test(label.words) ? "0" : plain ? training[0] : "");
  if (wanted >= 0) return rows.filter((_, i) => ids[i] === wanted);
  const [first, second] = [at - 1, at].map((i) => `${label.name}=${texts[ids[i]]}`);
  throw new InputError(
    `${file} mixes several series, such as ${first} and ${second}. Pick one with --where "${first}".`,
  );
}

/**
 * The frames of a progress bar that are steps: the last of each pass if that leaves enough, and otherwise the last at
 * each count. In a fast loop tqdm's count lags, and then each frame that was not drawn to move the count is a step.
 */
export function withoutRedraws(
  loss: Series,
  rows: Rows,
  counts: Float64Array,
  epochs?: Float64Array,
): { rows: Rows; counted: boolean } {
  const resets = (i: number): boolean => !(counts[i + 1] >= counts[i]);
  // A bar that is used again is reset before it is given the next epoch's number.
  const ends = (i: number): boolean =>
    resets(i) || (epochs !== undefined && epochs[i + 1] > epochs[i] && !(epochs[i] === epochs[i - 1] && resets(i - 1)));
  const passes = rows.filter((_, i) => ends(i));
  const { rises } = trendOf(counts);
  if (passes.length >= MIN_POINTS) return { rows: passes, counted: false };
  if (rises === 0) return { rows, counted: false };
  const changed = (i: number): boolean => loss.values[rows[i]] !== loss.values[rows[i - 1]];
  const lags = rows.filter((_, i) => changed(i)).length > 1.3 * (rises + passes.length);
  const closing = new Uint8Array(rows.length);
  // A bar that shows a loss at count 0 shows the last one again as it closes.
  for (let i = rows.length - 1; i > 0 && counts[0] === 0; i--) {
    closing[i] = Number(!changed(i) && (ends(i) || (closing[i + 1] === 1 && counts[i + 1] === counts[i])));
  }
  const isStep = (i: number): boolean =>
    lags ? changed(i) || counts[i] === counts[i - 1] : counts[i + 1] !== counts[i] || closing[i + 1] === 1;
  return { rows: rows.filter((_, i) => !closing[i] && isStep(i)), counted: !lags };
}

/** The first of the counters that numbers the rows nearly as well as any. Many rows to an epoch are not numbered by it. */
export function chooseStep(
  counters: Series[],
  loss: Series,
  rows: Rows,
  printed: boolean,
): [Series, Float64Array] | undefined {
  const usable = counters.flatMap((series) => {
    const steps = align(series, loss, rows);
    const { rises, falls, whole } = trendOf(steps);
    let [given, repeats] = [0, 0];
    for (let i = 0; i < rows.length; i++) {
      if (!Number.isNaN(steps[i])) given++;
      if (steps[i] === steps[i - 1] && loss.values[rows[i]] !== loss.values[rows[i - 1]]) repeats++;
    }
    // A printed fraction of an epoch is rounded, so the rows are spaced more truly than it is.
    if (printed && series.order === EPOCH && !whole && falls === 0) return [];
    const moves = Math.max(rises, falls);
    const own = series.kind === loss.kind;
    const sure = own && series.role === "counter" && series.order < EPOCH;
    const regular = sure
      ? whole || moves > 0.8 * given
      : repeats <= (whole && own ? given / 4 : 0) && moves > (rises + falls) * 0.6;
    return moves > 0 && regular && given >= (own ? rows.length / 2 : rows.length) ? [{ series, steps, moves }] : [];
  });
  const best = usable.find(({ moves }) => usable.every((other) => moves >= 0.9 * other.moves));
  return best && [best.series, best.steps];
}
