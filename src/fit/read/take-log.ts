import { InputError } from "../../math/input-error.js";
import { numberThrough } from "../restarts.js";
import type { Logged } from "../steps.js";
import { MIN_POINTS } from "../steps.js";
import { behaviourOf, chooseLoss, findSeries, listSeries, trendOf } from "./choose.js";
import { EPOCH, isLoss, OBJECTIVE } from "./names.js";
import { joinRemarked } from "./remarks.js";
import { align, chooseStep, type Filter, unmix, withoutRedraws } from "./rows.js";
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
  const printed = layout === "printed";
  const all = printed ? joinRemarked(listSeries(sheet)) : listSeries(sheet);
  const loss = chooseLoss(all, sheet);
  const logged = loss.count;
  const near = all.filter((each) => each !== loss && each.count > 0 && [loss.run, ""].includes(each.run));
  const own = near.filter(({ kind }) => kind === loss.kind);
  own.sort((a, b) => a.order - b.order || a.position - b.position);
  const lookUp = (name: string): Series => own.find((each) => isNamed(each, name)) ?? findSeries(all, name, file)[0];
  const keep = (reason: string, test?: Filter): void => {
    if (!test) return;
    const [lines, values] = [loss.lines.filter((_, i) => test(i)), loss.values.filter((_, i) => test(i))];
    sheet.skip(reason, loss.count - lines.length);
    Object.assign(loss, { lines, values, count: lines.length });
  };
  // The events of other tags are no rows of this series.
  if (layout !== "events") sheet.skip("no value", sheet.lines - logged - loss.unreadable);
  sheet.skip("not a number", loss.unreadable);

  // pandas heads columns that have no names with 0, 1, 2.
  const [first, second] = loss.values;
  const opening = { line: sampleOf(loss).line, value: first };
  const undotted = first === 0 || !opening.line.includes(".");
  if (!isLoss(loss) && first === loss.position - 1 && second % 1 && undotted) keep("title", (i) => i > 0);

  const { run, ...where } = options.where ?? {};
  const namesRuns = run !== undefined && own.some((each) => isNamed(each, "run"));
  for (const [name, text] of Object.entries(namesRuns ? { run, ...where } : where)) {
    const [ids, id] = [align(lookUp(name), loss), lookUp(name).texts.get(text)];
    keep("another series", (i) => ids[i] === id);
    if (loss.count === 0) throw new InputError(`No row of ${file} with a loss matches --where.`);
  }
  let named = own.filter(({ role }) => role === "counter");
  const placed = own.filter(({ position, name }) => position < loss.position || name.startsWith("column "));
  const unnamed = placed.filter((each) => each.role === "measure" && !isLoss(each) && behaviourOf(each) === "counter");
  for (const label of own.filter(({ role }) => role === "label"))
    keep("another series", unmix(label, loss, named[0] ?? unnamed[0], file));

  const headings = near.filter(
    (each) => printed && each.kind !== loss.kind && each.role === "counter" && each.count > 1,
  );
  const heading = headings.find(({ order, lines }) => order === EPOCH && lines[0] < loss.lines[0]);
  const epoch =
    named.find(({ order }) => order === EPOCH) ?? heading ?? unnamed.find(({ core }) => /^(column \d+)?$/.test(core));
  if (loss.bar) {
    const [isStep, counted] = withoutRedraws(loss.values, align(loss.bar, loss), epoch && align(epoch, loss));
    keep("redrawn", isStep);
    if (!counted) named = named.filter((each) => each !== loss.bar);
  }
  const sure = named.filter(({ order }) => order <= EPOCH);
  let step = options.stepColumn && options.stepColumn !== "none" ? lookUp(options.stepColumn) : undefined;
  for (const group of [sure, heading ? [heading] : [], [...named, ...unnamed], headings.slice(0, 8)])
    if (!options.stepColumn) step ??= chooseStep(group, loss);

  // In a table, an empty cell still stands for a step.
  const spaced = layout === "table" && loss.count === logged;
  let steps = step ? align(step, loss) : new Float64Array(loss.count);
  if (!step) for (let i = 0; i < loss.count; i++) steps[i] = 1 + (spaced ? loss.lines[i] - loss.lines[0] : i);
  if ([Number.NaN, Infinity, -Infinity].some((none) => steps.includes(none))) {
    keep("no step", (i) => Number.isFinite(steps[i]));
    steps = steps.filter(Number.isFinite);
    if (sheet.leftOut["no step"] > loss.count)
      throw new InputError(`Most rows of ${file} have no step. Count its rows with --step-column none.`);
  }
  const { line, index } = sampleOf(loss);
  if (step === loss) steps = steps.slice();
  const sample = line ? { line, value: loss.values[index], step: steps[index] } : opening;
  const fromZero = step?.values[0] === 0;
  if (epoch && epoch !== step && options.stepColumn !== "none")
    numberThrough(steps, align(epoch, loss), step === undefined, step?.total);
  const rate = near.find(({ role, count }) => role === "rate" && count > 1);
  const varies = rate && trendOf(rate.values).falls > 0;
  return {
    steps,
    values: loss.values,
    rates: varies ? align(rate, loss, true) : undefined,
    fromZero,
    signed: OBJECTIVE.test(loss.words),
    run: namesRuns ? undefined : run,
    columns: {
      loss: loss.name,
      step: step?.name.replace(/ \(\d+\)$/, ""),
      others: all.filter((each) => each !== loss && isLoss(each) && each.count >= MIN_POINTS).map(({ name }) => name),
    },
    sample,
    leftOut: sheet.leftOut,
  };
}
