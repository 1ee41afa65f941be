import { InputError } from "../../math/input-error.js";
import { MIN_POINTS } from "../judge.js";
import { numberThrough } from "../restarts.js";
import type { Logged } from "../steps.js";
import { behaviourOf, chooseLoss, findSeries, listSeries, trendOf } from "./choose.js";
import { EPOCH, isLoss, meaningOf, OBJECTIVE, RANK, TOO_SHORT } from "./names.js";
import { isNamed, type Series, type Sheet, sampleOf } from "./sheet.js";

/** A line of the log, and the numbers taken from it. */
export interface Sample {
  line: string;
  value: number;
  step?: number;
}

export interface Log extends Logged {
  columns: { loss: string; step?: string; others: string[] };
  sample: Sample;
  leftOut: Record<string, number>;
}

/** Indices into the loss's values. */
type Rows = Uint32Array;

/** A series' values on the loss's lines, or with `above` the latest at or before each. NaN stands for none. */
function align(series: Series, loss: Series, rows: Rows, above = series.kind !== loss.kind): Float64Array {
  const aligned = new Float64Array(rows.length);
  for (let i = 0, j = -1; i < rows.length; i++) {
    const line = loss.lines[rows[i]];
    while (j + 1 < series.count && series.lines[j + 1] <= line) j++;
    aligned[i] = j >= 0 && (above || series.lines[j] === line) ? series.values[j] : Number.NaN;
  }
  return aligned;
}

/** Where a label tells several series apart, the rows of the training or of the first rank. */
function unmix(label: Series, loss: Series, rows: Rows, counter: Series | undefined, file: string): Rows {
  const [ids, steps] = [align(label, loss, rows), counter && align(counter, loss, rows)];
  const at = ids.findIndex((id, i) => Math.abs(id - ids[i - 1]) > 0 && !(steps && steps[i] > steps[i - 1]));
  if (at < 0) return rows;
  const texts = [...label.texts.keys()];
  const training = texts.filter((text) => meaningOf(text).order < TOO_SHORT);
  const plain = training.every((text) => /^(loss)?$/.test(meaningOf(text).core)) && training.length === 1;
  const wanted = RANK.test(label.words) ? ids[0] : plain ? texts.indexOf(training[0]) : undefined;
  if (wanted !== undefined) return rows.filter((_, i) => ids[i] === wanted);
  const [first, second] = [at - 1, at].map((i) => `${label.name}=${texts[ids[i]]}`);
  throw new InputError(
    `${file} mixes several series, such as ${first} and ${second}. Pick one with --where "${first}".`,
  );
}

/**
 * The frames of a progress bar that are steps: the last of each pass if that leaves enough, and otherwise the last at
 * each count. In a fast loop tqdm's count lags, and then each frame that was not drawn to move the count is a step.
 */
function withoutRedraws(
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
function chooseStep(counters: Series[], loss: Series, rows: Rows): [Series, Float64Array] | undefined {
  const usable = counters.flatMap((series) => {
    const steps = align(series, loss, rows);
    const { rises, falls, whole } = trendOf(steps);
    let [given, repeats] = [0, 0];
    for (let i = 0; i < rows.length; i++) {
      if (!Number.isNaN(steps[i])) given++;
      if (steps[i] === steps[i - 1] && loss.values[rows[i]] !== loss.values[rows[i - 1]]) repeats++;
    }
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

/** The loss against its steps. */
export function takeLog(sheet: Sheet): Log {
  const { file, options, layout } = sheet;
  const all = listSeries(sheet);
  const loss = chooseLoss(all, sheet);
  const near = all.filter((each) => each !== loss && each.count > 0 && [loss.run, ""].includes(each.run));
  const own = near
    .filter(({ kind }) => kind === loss.kind)
    .sort((a, b) => a.order - b.order || a.position - b.position);
  const headings =
    layout === "printed"
      ? near.filter(({ kind, role, count }) => kind !== loss.kind && role === "counter" && count > 1)
      : [];
  let rows: Rows = new Uint32Array(loss.count);
  for (let i = 0; i < rows.length; i++) rows[i] = i;
  const keep = (reason: string, kept: Rows): void => {
    sheet.skip(reason, rows.length - kept.length);
    rows = kept;
  };
  sheet.skip("no value", sheet.lines - loss.count - loss.unreadable);
  sheet.skip("not a number", loss.unreadable);

  let run: string | undefined;
  const lookUp = (name: string): Series => own.find((each) => isNamed(each, name)) ?? findSeries(all, name, file)[0];
  for (const [name, text] of Object.entries(options.where ?? {})) {
    if (name === "run" && !own.some((each) => isNamed(each, name))) run = text;
    else {
      const [ids, id] = [align(lookUp(name), loss, rows), lookUp(name).texts.get(text)];
      keep(
        "another series",
        rows.filter((_, i) => ids[i] === id),
      );
      if (rows.length === 0) throw new InputError(`No row of ${file} with a loss matches --where.`);
    }
  }
  let named = own.filter(({ role }) => role === "counter");
  const unnamed = own.filter(
    (each) =>
      each.role === "measure" &&
      !isLoss(each) &&
      (each.position < loss.position || each.name.startsWith("column ")) &&
      behaviourOf(each) === "counter",
  );
  for (const label of own.filter(({ role }) => role === "label"))
    keep("another series", unmix(label, loss, rows, named[0] ?? unnamed[0], file));

  const heading = headings.find(({ order, lines }) => order === EPOCH && lines[0] < loss.lines[0]);
  const epoch =
    named.find(({ order }) => order === EPOCH) ?? heading ?? unnamed.find(({ core }) => /^(column \d+)?$/.test(core));
  const epochs = (): Float64Array | undefined => epoch && align(epoch, loss, rows);
  if (loss.bar) {
    const frames = withoutRedraws(loss, rows, align(loss.bar, loss, rows), epochs());
    keep("redrawn", frames.rows);
    if (!frames.counted) named = named.filter((each) => each !== loss.bar);
  }
  const asked =
    options.stepColumn === undefined || options.stepColumn === "none" ? undefined : lookUp(options.stepColumn);
  const groups = options.stepColumn
    ? []
    : [
        named.filter(({ order }) => order <= EPOCH),
        heading ? [heading] : [],
        [...named, ...unnamed],
        headings.slice(0, 8),
      ];
  let [step, steps] = groups.reduce<ReturnType<typeof chooseStep>>(
    (found, group) => found ?? chooseStep(group, loss, rows),
    undefined,
  ) ?? [asked, asked && align(asked, loss, rows)];
  if (steps?.some((each) => !Number.isFinite(each))) {
    const given = steps;
    keep(
      "no step",
      rows.filter((_, i) => Number.isFinite(given[i])),
    );
    if (sheet.leftOut["no step"] > rows.length)
      throw new InputError(`Most rows of ${file} have no step. Count its rows with --step-column none.`);
    steps = given.filter(Number.isFinite);
  }
  const shown = Math.max(
    0,
    rows.findIndex((row) => loss.samples.has(row)),
  );
  const index = loss.samples.has(rows[shown]) ? rows[shown] : 0;
  const sample = {
    line: sampleOf(loss, index),
    value: loss.values[index],
    step: index === rows[shown] ? steps?.[shown] : undefined,
  };
  const spaced = layout === "table" && rows.length === loss.count;
  steps ??= new Float64Array(rows.length).map((_, i) => 1 + (spaced ? loss.lines[i] - loss.lines[0] : i));
  if (epoch && epoch !== step && options.stepColumn !== "none")
    numberThrough(steps, align(epoch, loss, rows), step === undefined, step?.total);
  const rate = near.find(({ role, count }) => role === "rate" && count > 1);
  return {
    steps,
    values: rows.length === loss.count ? loss.values.subarray(0, loss.count) : align(loss, loss, rows),
    rates: rate && align(rate, loss, rows, true),
    fromZero: step?.values[0] === 0,
    signed: OBJECTIVE.test(loss.words),
    run,
    columns: {
      loss: loss.name,
      step: step?.name.replace(/ \(\d+\)$/, ""),
      others: all.filter((each) => each !== loss && isLoss(each) && each.count >= MIN_POINTS).map(({ name }) => name),
    },
    sample,
    leftOut: sheet.leftOut,
  };
}
