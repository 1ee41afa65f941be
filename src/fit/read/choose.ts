import { InputError, suggest } from "../../math/input-error.js";
import { MIN_POINTS } from "../steps.js";
import { isLoss, NOT_TRAINING, SUMMARY, TOO_SHORT, TRAINING, UNKNOWN } from "./names.js";
import { isNamed, type Series, type Sheet, sampleOf } from "./sheet.js";

/** Seconds since 1970 have been above this since 2001. Some clocks count milliseconds. */
const UNIX_TIME = 1e9;
const LISTED = 40;

/** How often a sequence rises and falls, and whether it is of whole numbers. NaN stands for no value. */
export function trendOf(values: Float64Array): { rises: number; falls: number; whole: boolean } {
  let [rises, falls, whole, last] = [0, 0, true, Number.NaN];
  for (let i = 0; i < values.length; i++) {
    if (Number.isNaN(values[i])) continue;
    if (values[i] > last) rises++;
    else if (values[i] < last) falls++;
    last = values[i];
    whole &&= Number.isInteger(last);
  }
  return { rises, falls, whole };
}

/** What the first values show a series to be, whatever its name. */
export function behaviourOf({ values }: Series): "clock" | "counter" | "constant" | "measure" {
  const first = values.subarray(0, 2000);
  const { rises, falls, whole } = trendOf(first);
  const middle = first[first.length >> 1];
  if (rises > 10 * falls && middle > UNIX_TIME && middle < 1e4 * UNIX_TIME) return "clock";
  return rises + falls === 0 ? "constant" : whole && rises > 1.5 * falls ? "counter" : "measure";
}

/** The log's series, longest first, each cut to its length and under a name of its own. */
export function listSeries({ series }: Sheet): Series[] {
  const seen = new Map<string, number>();
  const all = [...series.values()].sort((a, b) => b.count - a.count);
  for (const each of all) {
    [each.lines, each.values] = [each.lines.subarray(0, each.count), each.values.subarray(0, each.count)];
    const copy = (seen.get(each.name) ?? 0) + 1;
    seen.set(each.name, copy);
    if (copy > 1) [each.alias, each.name] = [each.alias ?? each.name, `${each.name} (${copy})`];
  }
  return all;
}

export function findSeries(all: Series[], wanted: string, file: string): Series[] {
  const exact = all.filter(({ name }) => name === wanted);
  const found = exact.length > 0 ? exact : all.filter((series) => isNamed(series, wanted));
  if (found.length > 0) return found;
  const names = all.slice(0, LISTED).map(({ name }) => name);
  throw new InputError(`${file} has no column "${wanted}". ${suggest(wanted, names)}`);
}

const overlap = (a: Series, b: Series): boolean =>
  a.lines[0] <= b.lines[b.count - 1] && b.lines[0] <= a.lines[a.count - 1];

/** Of several series that log one loss in different ways, the ones that tell most. */
function fullest(rivals: Series[]): Series[] {
  const onePass = ({ bar }: Series): boolean =>
    bar !== undefined && behaviourOf(bar) === "counter" && trendOf(bar.values).falls === 0;
  const beats: ((a: Series, b: Series) => boolean)[] = [
    (a, b) => a.kind === b.kind && a.words === "loss" && b.words !== "loss",
    // A single bar before or after the training is an evaluation.
    (a, b) => !overlap(a, b) && onePass(b) && !onePass(a),
    (a, b) => overlap(a, b) && a.count >= 2 * b.count,
    (a, b) => a.lines[0] < b.lines[0] && a.count === b.count && a.values.every((value, i) => value === b.values[i]),
    (a, b) => overlap(a, b) && TRAINING.test(a.words) && !TRAINING.test(b.words),
    (a, b) => overlap(a, b) && SUMMARY.test(b.words) && !SUMMARY.test(a.words),
  ];
  return beats.reduce((left, rule) => left.filter((b) => !left.some((a) => rule(a, b))), rivals);
}

function choices(series: Series[]): string {
  const listed = series
    .slice(0, LISTED)
    .map((each) => `\n  ${JSON.stringify(each.name)}: ${each.values[0]} in ${sampleOf(each).line}`);
  return listed.join("") + (series.length > LISTED ? `\n  and ${series.length - LISTED} more` : "");
}

/** The series that was asked for, or else the training loss if exactly one series is that. */
export function chooseLoss(all: Series[], { file, options, lines }: Sheet): Series {
  const numeric = all.filter(({ count, role }) => count > 0 && role !== "label");
  const could = (series: Series): boolean => {
    if (series.role !== "measure" || series.idle || (options.stepColumn && isNamed(series, options.stepColumn)))
      return false;
    if (series.order === 0 || numeric.length === 1) return true;
    return behaviourOf(series) === "measure" || (isLoss(series) && behaviourOf(series) === "constant");
  };
  const pool =
    options.column === undefined
      ? all.filter((each) => (each.count > 0 || each.order === 0) && could(each))
      : findSeries(all, options.column, file);
  // A setting or a final result is printed once or twice, and a series that is too short should be reported as that.
  const standing = ({ count, order }: Series): number => {
    if (count >= MIN_POINTS) return order;
    if (count < 3 || order >= UNKNOWN) return 2 * UNKNOWN + order;
    return order < NOT_TRAINING ? TOO_SHORT : UNKNOWN - 0.5;
  };
  const best = pool.reduce((least, series) => Math.min(least, standing(series)), Infinity);
  const tied = pool.filter((series) => standing(series) === best);
  const alike = tied.length <= LISTED && tied.every(({ core, run }) => core === tied[0].core && run === tied[0].run);
  const rivals = alike ? fullest(tied) : tied;
  // Beside a validation loss, numbers with no name may well be the training's.
  if (best >= NOT_TRAINING && best < UNKNOWN && options.column === undefined) {
    const long = pool.filter((each) => each.count >= Math.max(MIN_POINTS, rivals[0].count) && overlap(each, rivals[0]));
    rivals.unshift(...long.filter(({ name }) => name.startsWith("column ")));
  }
  const [loss] = rivals;
  if (lines === 0) throw new InputError(`Too few points. ${file} has no rows with a numeric value.`);
  if (!loss) {
    const found = numeric.length > 0 ? ` for a loss. To fit one of these, use --column:${choices(numeric)}` : ".";
    throw new InputError(`${file} has no numeric column${found}`);
  }
  const column = `The column "${loss.name}" of ${file}`;
  const advice = "Fit a loss or an error, such as 1 − accuracy.";
  if (loss.order > UNKNOWN) throw new InputError(`${column} is a score, which rises as a model improves. ${advice}`);
  if (rivals.length > 1 && loss.count >= MIN_POINTS)
    throw new InputError(
      `${file} has several columns that could be the loss. Pick one with --column:${choices(rivals)}`,
    );
  // A few unreadable cells are footers and stray messages. Many mean that the column's notation was misread.
  if (loss.unreadable > Math.max(loss.count / 4, loss.count > 0 ? 5 : 0) || loss.role === "label") {
    const example = [...loss.texts.keys()][0]?.slice(0, 40);
    throw new InputError(`${column} has many cells that are not numbers, such as "${example}".`);
  }
  if (loss.doubt) throw new InputError(`${file} ${loss.doubt}`);
  return loss;
}
