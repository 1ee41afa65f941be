import { type Command, InvalidArgumentError, Option } from "commander";
import type { SplitRun } from "../run/slurm/scripts.js";
import { parseInteger } from "./arguments.js";
import { exitOnceFlushed } from "./output.js";

/** The most tasks that Slurm can be configured to take in one array. */
const MOST_SHARDS = 4_000_000;

function parseCount(text: string): number {
  const count = parseInteger(text);
  if (count < 1 || count > MOST_SHARDS) throw new InvalidArgumentError("It is the number of shards, 1 or more.");
  return count;
}

const takes = (command: Command | undefined, flag: string): boolean =>
  command?.options.some(({ long }) => long === flag) ?? false;

/** Gives `--slurm` to a command that has `--shard`, and all its other options already. */
export function addSlurm(command: Command, identify: SplitRun["identify"]): void {
  const merge = (): Command | undefined => command.parent?.commands.find((other) => other.name() === "merge");
  // Each option that is typed is passed on as typed: to the merge if it has that option, and otherwise to the shards.
  const [shardOptions, mergeOptions]: string[][] = [[], []];
  // --json is added later and is not passed on, so the merge's log stays readable.
  for (const option of command.options) {
    const flag = option.long as string;
    command.on(`option:${option.name()}`, (value?: string) =>
      (takes(merge(), flag) ? mergeOptions : shardOptions).push(flag, ...(option.required ? [`${value}`] : [])),
    );
  }
  const count = new Option("--slurm <n>", "run as n shards on Slurm; call again to resubmit what is missing");
  command
    .addOption(count.argParser(parseCount).conflicts("shard"))
    .option(
      "--sbatch <options>",
      'with --slurm: options for sbatch, such as "--time=2:00:00 -c 8"; repeatable',
      (text, earlier: string[] = []) => [...earlier, text],
    )
    .option("--wait", "with --slurm: wait for the jobs, and give their verdict")
    .hook("preAction", async () => {
      const { slurm, sbatch, wait, workers } = command.opts();
      if (slurm === undefined) {
        if (sbatch || wait) command.error(`error: ${sbatch ? "--sbatch" : "--wait"} needs --slurm`);
        return;
      }
      const operands = command.args.map((word) => (word.startsWith("-") ? `./${word}` : word));
      const run = {
        command: [command.name(), ...operands, ...shardOptions],
        count: slurm,
        identify,
        mergeOptions,
        sbatch: sbatch ?? [],
        allotWorkers: command.name() === "check" && workers === undefined,
      };
      await (await import("./slurm-run.js")).runOnSlurm(run, command.opts());
      // The command's own action would do the work here.
      await exitOnceFlushed();
    });
}
