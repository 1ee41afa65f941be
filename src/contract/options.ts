// Each option is declared here once. Its flag, its type in the library and its validation all follow from that. This
// file imports no code, so that `--help` stays quick.
import type { HyperSpec } from "./hyper.js";
import { MAX_DIMENSION, MAX_STEPS } from "./limits.js";

/** Part `index` of `count`, from 1. */
export interface Shard {
  index: number;
  count: number;
}

/** The value that each kind of option has. */
export interface OptionValues {
  text: string;
  list: readonly string[];
  integer: number;
  /** A whole number from 1 to the option's `most`. */
  count: number;
  seconds: number;
  hyper: HyperSpec;
  shard: Shard;
}

export interface OptionSpec {
  kind: keyof OptionValues;
  /** How the help writes its value. */
  value: string;
  help: string;
  most?: number;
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
    help: "the horizon of every problem (default: a mix, up to 4096)",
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

/** The values of the options that `table` declares. Those that were not given are left out. */
export function pickOptions<Values extends object, Table extends object>(
  values: Values,
  table: Table,
): Pick<Values, keyof Table & keyof Values> {
  const given = Object.entries(values).filter(([name, value]) => name in table && value !== undefined);
  return Object.fromEntries(given) as Pick<Values, keyof Table & keyof Values>;
}
