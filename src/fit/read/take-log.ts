import { InputError } from "../../math/input-error.js";
import { MIN_POINTS } from "../judge.js";
import { numberThrough } from "../restarts.js";
import type { Logged } from "../steps.js";
import { behaviourOf, chooseLoss, findSeries, listSeries, trendOf } from "./choose.js";
import { EPOCH, isLoss, OBJECTIVE } from "./names.js";
import { align, chooseStep, type Rows, unmix, withoutRedraws } from "./rows.js";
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

  // pandas heads columns that have no names with 0, 1, 2.
  const [first, second] = loss.values;
  if (!isLoss(loss) && first === loss.position - 1 && second % 1 && (first === 0 || !sampleOf(loss).includes(".")))
    keep("title", rows.subarray(1));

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
    (found, group) => found ?? chooseStep(group, loss, rows, layout === "printed"),
    undefined,
  ) ?? [asked, asked && align(asked, loss, rows).slice()];
  if (steps && [Number.NaN, Infinity, -Infinity].some((none) => steps?.includes(none))) {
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
  steps ??= new Float64Array(rows.length);
  if (!step) for (let i = 0; i < rows.length; i++) steps[i] = 1 + (spaced ? loss.lines[i] - loss.lines[0] : i);
  const fromZero = step?.values[0] === 0;
  if (epoch && epoch !== step && options.stepColumn !== "none")
    numberThrough(steps, align(epoch, loss, rows), step === undefined, step?.total);
  const rate = near.find(({ role, count }) => role === "rate" && count > 1);
  const varies = rate && trendOf(rate.values.subarray(0, rate.count)).falls > 0;
  return {
    steps,
    values: align(loss, loss, rows),
    rates: varies ? align(rate, loss, rows, true) : undefined,
    fromZero,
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
