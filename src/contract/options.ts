// Each option is declared here once. Its flag, its type in the library and its validation all follow from that. This
// file imports no code, so that `--help` stays quick.
import type { Measure, StatedClaim } from "./claim.js";
import type { HyperSpec } from "./hyper.js";
import { MAX_DIMENSION, MAX_STEPS } from "./limits.js";

/** Part `index` of a run that is split into `count` parts. The index counts from 1. */
export interface Shard {
  index: number;
  count: number;
}

/** The value that each kind of option has. */
export interface OptionValues {
  flag: boolean;
  text: string;
  /** The value is a number if it reads as one, and otherwise a word. */
  numberOrText: number | string;
  list: readonly string[];
  integer: number;
  number: number;
  /** A whole number from 1 to the option's `most`. */
  count: number;
  seconds: number;
  hyper: HyperSpec;
  shard: Shard;
}

export interface OptionSpec {
  kind: keyof OptionValues;
  /** How the help writes its value. A flag has none. */
  value?: string;
  help: string;
  most?: number;
  /** Follows the message about a value that cannot be read. */
  advice?: string;
}

export type OptionTable = Record<string, OptionSpec>;
export type OptionsOf<Table extends OptionTable> = {
  -readonly [Name in keyof Table]?: OptionValues[Table[Name]["kind"]];
};

/** The options that decide what a check finds. */
export const CAMPAIGN_OPTIONS = {
  subject: { kind: "text", value: "name", help: "only this subject of the target" },
  only: { kind: "list", value: "checks", help: "only these kinds of check, such as bound,rate" },
  hyper: { kind: "hyper", value: "key=value", help: "a number, a formula or min..max; repeatable" },
  runs: { kind: "count", most: 10_000_000, value: "n", help: "random problems for each claim (default: 100)" },
  steps: {
    kind: "count",
    most: MAX_STEPS,
    value: "n",
    help: "the horizon of every problem, and of each proof (default: a mix, up to 4096)",
    advice: "A bound is proved at every step up to this one, and at most 10000. A linear rate is proved for all steps.",
  },
  dimension: {
    kind: "count",
    most: MAX_DIMENSION,
    value: "n",
    help: "the dimension of every random problem (default: a mix, up to 200)",
  },
  seed: { kind: "integer", value: "n", help: "the seed of all random choices (default: 1)" },
  seeds: { kind: "count", most: 10_000, value: "n", help: "repeat with this many consecutive seeds" },
} as const satisfies OptionTable;

/** The options that decide only how a target is run, and never what is found. */
export const EXECUTOR_OPTIONS = {
  workers: {
    kind: "count",
    most: 256,
    value: "n",
    help: "processes (default: one for each core, up to 8, as far as the work repays them)",
  },
  timeout: {
    kind: "seconds",
    value: "seconds",
    help: "stop a subject that takes this long over one step (default: 10)",
  },
  python: { kind: "text", value: "path", help: "the interpreter for a .py target" },
} as const satisfies OptionTable;

export const SHARD_OPTION = {
  shard: { kind: "shard", value: "i/n", help: "run only part i of n, to be joined by merge" },
} as const satisfies OptionTable;

/** What is measured, in a claim or a worst case. */
const MEASURE_OPTIONS = {
  metric: { kind: "text", value: "name", help: "gap (default), distance-squared or gradient-squared" },
  iterate: { kind: "text", value: "name", help: "last (default), best, average, weighted-average or average-value" },
  window: { kind: "text", value: "name", help: "the iterates pooled: before (x_0…x_{t−1}), after (x_1…x_t) or all" },
  count: { kind: "text", value: "what", help: "what t counts: gradients (default) or iterations" },
} as const satisfies Record<keyof Measure, OptionSpec>;

const FORMULA_OPTIONS = {
  measure: { kind: "text", value: "formula", help: 'what is measured, in place of a metric, such as "|x - x[t-1]|^2"' },
  start: {
    kind: "text",
    value: "formula",
    help: "what is at most R² at the start: distance (default), gap or a formula",
  },
} as const satisfies OptionTable;

/** The options that together state one claim, which is validated as any other is. */
export const CLAIM_OPTIONS = {
  class: { kind: "text", value: "class", help: "the claim's class of problems, such as smooth-convex" },
  bound: { kind: "text", value: "formula", help: 'the claim\'s bound, such as "L R^2 / (4 t + 2)"' },
  rate: { kind: "numberOrText", value: "rate", help: "the claim's exponent of t, or linear" },
  factor: { kind: "text", value: "formula", help: "a linear rate's factor per step" },
  tight: { kind: "flag", help: "refute a rate that is faster than claimed, too" },
  ...MEASURE_OPTIONS,
  from: { kind: "integer", value: "t", help: "the first step of which the bound speaks (default: 1)" },
  ...FORMULA_OPTIONS,
  at: { kind: "text", value: "formula", help: 'the only steps of which the bound speaks, such as "2^k - 1"' },
} as const satisfies { [Name in keyof StatedClaim]?: OptionSpec };

/** With the class and the horizon, the options that decide a worst case. */
export const WORST_CASE_OPTIONS = {
  mu: { kind: "number", value: "m", help: "the strong convexity, between 0 and L = 1" },
  ...MEASURE_OPTIONS,
  count: { ...MEASURE_OPTIONS.count, help: "gradients or iterations (default: as its claims, else gradients)" },
  ...FORMULA_OPTIONS,
  hyper: { ...CAMPAIGN_OPTIONS.hyper, help: "hyperparameters, such as learningRate=1/L,momentum=0.9" },
  subject: CAMPAIGN_OPTIONS.subject,
  seed: CAMPAIGN_OPTIONS.seed,
} as const satisfies OptionTable;

/** The options that shape each run of `cifar`. */
export const TRAINING_OPTIONS = {
  hyper: { kind: "hyper", value: "key=value", help: "other hyperparameters" },
  epochs: { kind: "count", value: "n", help: "train for at most this many (default: 30 for Model A, 100 for B)" },
  images: { kind: "count", value: "n", help: "use only this many training images, and as many test images" },
  shortBatch: { kind: "flag", help: "also train on the images that do not fill a batch, as Keras does" },
  quick: { kind: "flag", help: "the same as --rate higher --epochs 2 --images 2000" },
} as const satisfies OptionTable;

export const CIFAR_FILE_OPTIONS = {
  data: { kind: "text", value: "path", help: "an archive or folder of the images (default: download them once)" },
  results: { kind: "text", value: "file", help: "where to write the results (default: in --folder)" },
  folder: { kind: "text", value: "path", help: "where to keep checkpoints (default: .ratecheck/cifar)" },
  note: { kind: "text", value: "text", help: "stored with the results" },
} as const satisfies OptionTable;

/** The values of the options that `table` declares. Those that were not given are left out. */
export function pickOptions<Values extends object, Table extends object>(
  values: Values,
  table: Table,
): Pick<Values, keyof Table & keyof Values> {
  const given = Object.entries(values).filter(([name, value]) => name in table && value !== undefined);
  return Object.fromEntries(given) as Pick<Values, keyof Table & keyof Values>;
}
