import { resolve } from "node:path";
import { EXECUTOR_OPTIONS } from "../../contract/options.js";
import { packagePath } from "../../contract/package.js";
import type { RunIdentity } from "../../contract/shards.js";
import { posixWord } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";

/** One command, to be run in `count` parts. */
export interface SplitRun {
  /** The arguments after "ratecheck", without `--shard` and those that say where the results go. */
  command: readonly string[];
  count: number;
  /** Refuses bad input before it waits in a queue, and gives the hash that `merge` will go by. */
  identify(): Promise<RunIdentity>;
  /** The options of `merge`. */
  mergeOptions: readonly string[];
  /** The user's options for sbatch. Each entry is one `#SBATCH` line. */
  sbatch: readonly string[];
  /** Give each shard `--workers`, with the cores that Slurm allots to it. */
  allotWorkers: boolean;
}

const RESERVED: [long: string, short: string, reason: string][] = [
  ["array", "a", "--slurm sets the array"],
  ["chdir", "D", "the jobs run in this folder"],
  ["clusters", "M", "set SLURM_CLUSTERS instead, which squeue reads too"],
  ["wait", "W", "give ratecheck --wait instead"],
];

/** sbatch takes any beginning of a long option's name, and lets a letter follow those that need no value. */
function hasOption(text: string, long: string, short: string): boolean {
  const words = text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.some((quoted) => {
    const word = quoted.replace(/["']/g, "");
    const name = /^--([^=]+)/.exec(word)?.[1];
    return name ? long.startsWith(name) : new RegExp(`^-[HOQsvW]*${short}`).test(word);
  });
}

export function validateSbatch(options: readonly string[]): void {
  const { SBATCH_CLUSTERS, SLURM_CLUSTERS } = process.env;
  if (SBATCH_CLUSTERS && SBATCH_CLUSTERS !== SLURM_CLUSTERS) {
    throw new InputError(
      "SBATCH_CLUSTERS sends jobs where squeue does not look, so each rerun would submit them again. Set SLURM_CLUSTERS to the same.",
    );
  }
  for (const text of options) {
    if (!/^\s*-\P{Cc}*$/u.test(text)) {
      throw new InputError(`--sbatch takes options on one line, such as --time=2:00:00, not ${JSON.stringify(text)}.`);
    }
    const reserved = RESERVED.find(([long, short]) => hasOption(text, long, short));
    if (reserved) throw new InputError(`--sbatch cannot take ${text}: ${reserved[2]}.`);
  }
}

/** The option that puts a job's log in `folder`, unless the user chose a place. Slurm reads % in the whole path. */
export function logOption(run: SplitRun, folder: string, pattern: string): string[] {
  if (run.sbatch.some((text) => hasOption(text, "output", "o"))) return [];
  if (resolve(folder).includes("\\")) {
    throw new InputError("Slurm cannot log to a path with a backslash. Name another with --sbatch=--output=<file>.");
  }
  return [`--output=${resolve(folder).replaceAll("%", "%%")}/${pattern}`];
}

/** Of two directives the later wins, so the user's directives come last. `exec` lets Slurm's signals reach ratecheck. */
function script(run: SplitRun, name: string, args: readonly string[]): string {
  const directives = [`--job-name=${name}`, ...run.sbatch].map((text) => `#SBATCH ${text}`);
  const ratecheck = [process.execPath, packagePath("dist", "cli.js")].map(posixWord);
  return ["#!/bin/sh", ...directives, "", ["exec", ...ratecheck, ...args].join(" "), ""].join("\n");
}

const MOST_WORKERS = EXECUTOR_OPTIONS.workers.most;

/** `folder` is relative, and has no character that a shell would read. Task i runs shard `offset` + i. */
export function shardScript(run: SplitRun, folder: string, offset: number): string {
  const index = offset === 0 ? "$SLURM_ARRAY_TASK_ID" : `$((${offset} + SLURM_ARRAY_TASK_ID))`;
  const cores = `$((SLURM_CPUS_ON_NODE < ${MOST_WORKERS} ? SLURM_CPUS_ON_NODE : ${MOST_WORKERS}))`;
  return script(run, `ratecheck-${run.command[0]}`, [
    ...run.command.map(posixWord),
    ...(run.allotWorkers ? ["--workers", cores] : []),
    `--shard "${index}/${run.count}"`,
    `--results "${folder}/shard-${index}.json"`,
  ]);
}

export function mergeScript(run: SplitRun, folder: string): string {
  // Of two options the later wins, so the user's --results replaces this one.
  const args = ["merge", folder, "--results", `${folder}/results.json`, ...run.mergeOptions];
  return script(run, "ratecheck-merge", args.map(posixWord));
}
