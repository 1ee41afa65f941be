import { InputError, suggest } from "../../math/input-error.js";

export interface ReadOptions {
  /** The loss column: its name, or its position from 1. */
  column?: string;
  /** The step column, likewise, or "none" to count rows. */
  stepColumn?: string;
  /** Keeps only the rows with these values, such as `{ run: "baseline" }`. */
  where?: Record<string, string>;
}

/** A log's first rows, from which its columns are chosen. */
export interface Head {
  names: string[];
  /** Each column's cells as numbers: undefined where a cell is empty or text. */
  numbers: (number | undefined)[][];
  /** The names are made up, because the file has none. */
  unnamed?: boolean;
  /** Rows further on may bring new columns, as in JSON. */
  open?: boolean;
}

/** Names of columns. Without a step column, rows are numbered from 1. */
export interface Choice {
  loss: string;
  step?: string;
  /** Counts epochs, where the step column may start again in each. */
  epoch?: string;
  /** Columns that may tell several runs or metrics apart. */
  labels: string[];
  /** Other losses, which the user may have wanted. */
  others: string[];
}

/** "trainLoss (avg)" → "train loss avg". */
function words(name: string): string {
  const spaced = name.normalize("NFKC").replace(/([a-z])([A-Z])/g, "$1 $2");
  return spaced
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
}

const EPOCH = /^(\w+ )?(epochs?|ep|rounds?|generations?|episodes?)( \w+)?$/;
/** In order of preference. */
const STEPS = [
  /(^| )global ?step$/,
  /^((train|training|trainer|num|n|total) )?(steps?|iterations?|iters?|itr|it|nit|updates?)( (no|nr|num|number|count|idx|index))?$/,
  /^(batch|batches|batch (idx|index|no|num|number)|k|t)$/,
  EPOCH,
  /^(n|i|x|index|idx|unnamed 0|column 1)$/,
];
const LOSS =
  /loss|(^| )(cost|objective|obj|error|err|nll|mse|rmse|mae|residual|gap|suboptimality|f|fx|f x|fun|fval)( |$)/;
/** Measures that rise as a model improves. */
const SCORE = /(^| )(acc|accuracy|reward|auc|auroc|f1|precision|recall|bleu|rouge|psnr|ssim|m?iou)( |\d|$)/;
const BOOKKEEPING = /(^| )(time|timestamp|runtime|date|seconds?|elapsed|lr|learning rate|seed|rank|id|loss scale)( |$)/;
const LABEL =
  /(^| )(run|split|phase|mode|stage|set|tag|key|metric|name|variable|optimizer|method|model|seed|fold|trial|experiment)( id)?$/;

/** Seconds since 1970 have been above this since 2001. Some clocks count milliseconds. */
const UNIX_TIME = 1e9;

function isCounter(cells: (number | undefined)[]): boolean {
  const counts = cells.filter((cell) => cell !== undefined);
  const rises = counts.filter((count, i) => count > counts[i - 1]).length;
  return counts.every(Number.isInteger) && rises > 0.8 * (counts.length - 1);
}

const LISTED = 40;

function quoted(names: string[]): string {
  const listed = names.slice(0, LISTED).map((name) => JSON.stringify(name.slice(0, 200)));
  return listed.join(", ") + (names.length > LISTED ? ` and ${names.length - LISTED} more` : "");
}

export function findColumn(wanted: string, { names, open }: Head, file: string): string {
  const alike = names.filter((name) => words(name) === words(wanted));
  const found = names.includes(wanted) ? wanted : alike.length === 1 ? alike[0] : names[Number(wanted) - 1];
  if (found === undefined && open) return wanted;
  if (found === undefined) throw new InputError(`${file} has no column "${wanted}". ${suggest(wanted, names)}`);
  return found;
}

export function chooseColumns(head: Head, options: ReadOptions, file: string): Choice {
  const cellsOf = (name: string): (number | undefined)[] => head.numbers[head.names.indexOf(name)] ?? [];
  const isClock = (name: string): boolean => {
    const times = head.unnamed && head.names.length > 1 ? cellsOf(name).flatMap((cell) => cell || []) : [];
    return times[0] < times[times.length - 1] && times.every((time) => time > UNIX_TIME && time < 1e4 * UNIX_TIME);
  };
  const numeric = head.names.filter((name) => cellsOf(name).some((cell) => cell !== undefined) && !isClock(name));
  const byRow = options.stepColumn === "none";
  const [wantedLoss, wantedStep] = [options.column, byRow ? undefined : options.stepColumn].map((wanted) =>
    wanted === undefined ? undefined : findColumn(wanted, head, file),
  );
  const counters = STEPS.flatMap((pattern, rank) =>
    numeric.filter((name) => pattern.test(words(name)) && (rank < STEPS.length - 1 || isCounter(cellsOf(name)))),
  );
  // A first column that counts up is the step in any language, and in a file with no names any column may be.
  const unknown = head.unnamed ? numeric : numeric.slice(0, 1).filter((name) => !BOOKKEEPING.test(words(name)));
  if (counters.length === 0 && numeric.length > 1)
    counters.push(...unknown.filter((name) => isCounter(cellsOf(name))).slice(0, 1));

  const measured = numeric.filter(
    (name) =>
      name !== wantedStep && !counters.includes(name) && !/__(MIN|MAX)$/.test(name) && !BOOKKEEPING.test(words(name)),
  );
  const losses = measured.filter((name) => LOSS.test(words(name)));
  const exact = losses.filter((name) => words(name) === "loss");
  const alone = head.unnamed && numeric.length === 1 ? numeric : [];
  const meant = [exact, losses, measured, alone].find((names) => names.length > 0) ?? [];
  if (wantedLoss === undefined && meant.length > 1) {
    throw new InputError(
      `${file} has several columns that could be the loss: ${quoted(meant)}. Pick one with --column.`,
    );
  }
  const loss = wantedLoss ?? meant[0];
  if (loss === undefined) {
    if (head.numbers.every(({ length }) => length === 0))
      throw new InputError(`Too few points. ${file} has no rows with a numeric value.`);
    const found = numeric.length > 0 ? ` for a loss, only ${quoted(numeric)}. To fit one of those, use --column` : "";
    throw new InputError(`${file} has no numeric column${found}.`);
  }
  if (SCORE.test(words(loss)) && !LOSS.test(words(loss))) {
    throw new InputError(
      `The column "${loss}" of ${file} is a score, which rises as a model improves. Fit a loss or an error, such as 1 − accuracy.`,
    );
  }

  const rows = cellsOf(loss).flatMap((cell, row) => (cell === undefined ? [] : [row]));
  const numbersRows = (name: string): boolean => {
    const cells = cellsOf(name);
    const given = rows.flatMap((row) => cells[row] ?? []);
    const repeats = given.filter((cell, i) => cell === given[i - 1]).length;
    // Many rows to an epoch are numbered by their order instead.
    return (
      2 * given.length >= rows.length && !(EPOCH.test(words(name)) && labels.length === 0 && repeats > given.length / 4)
    );
  };
  const filtered = Object.keys(options.where ?? {}).map((name) => findColumn(name, head, file));
  // "seed 42", printed once at the top, labels no row.
  const isSetting = (name: string): boolean =>
    numeric.includes(name) && rows.every((row) => cellsOf(name)[row] === undefined);
  const labels = head.names.filter(
    (name) => name !== loss && LABEL.test(words(name)) && !filtered.includes(name) && !isSetting(name),
  );
  const step = byRow ? undefined : (wantedStep ?? counters.find((name) => name !== loss && numbersRows(name)));
  const epoch = counters.find((name) => step !== undefined && name !== step && EPOCH.test(words(name)));
  return { loss, step, epoch, labels, others: losses.filter((name) => name !== loss) };
}
