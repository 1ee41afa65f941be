import { type Command, InvalidArgumentError } from "commander";
import type { Shard } from "../../run/shards.js";
import type { WorstCaseOptions } from "../../worst-case/index.js";
import { parseHyper, parseInteger, parseNumber, parseShard } from "../arguments.js";
import { addOutputFlags, type CampaignFlags } from "../campaign.js";

export interface WorstCaseFlags extends Omit<WorstCaseOptions, "steps">, CampaignFlags {
  steps: { first: number; last: number; isRange: boolean };
  certificate?: string;
  shard?: Shard;
}

function parseSteps(text: string): WorstCaseFlags["steps"] {
  const ends = text.split("..");
  const [first, last = first] = ends.map(parseInteger);
  if (ends.length > 2 || first < 1 || last < first) {
    throw new InvalidArgumentError("Write a number of steps, or a range such as 1..40.");
  }
  return { first, last, isRange: ends.length === 2 };
}

export function defineWorstCase(program: Command): void {
  addOutputFlags(
    program
      .command("worst-case")
      .description("prove the exact worst case of the running code, and attain it")
      .argument("[target]", "a subject file or a built-in's name")
      .requiredOption("--class <name>", "the function class, with L = 1 or G = 1")
      .requiredOption("--steps <N>", "the horizon, or a range such as 1..40 for the curve", parseSteps)
      .option("--mu <m>", "the strong convexity, between 0 and L = 1", parseNumber)
      .option("--metric <name>", "gap (default), distance-squared or gradient-squared")
      .option("--iterate <name>", "last (default), best, average, weighted-average or average-value")
      .option("--window <name>", "the iterates that count: before, after or all")
      .option("--count <name>", "what a step is: gradients or iterations (default: as its claims, else gradients)")
      .option("--start <name>", "what is at most 1 at the start: distance (default) or gap")
      .option("--hyper <key=value>", "hyperparameters, such as learningRate=1/L,momentum=0.9", parseHyper)
      .option("--certificate <file>", "where to save the proof (default: in .ratecheck)")
      .option("--subject <name>", "this subject of the target")
      .option("--seed <n>", "the seed of the tests and of the search (default: 1)", parseInteger)
      .option("--shard <i/n>", "only this part of the curve, for merge", parseShard)
      .option("--python <path>", "the interpreter for a .py target"),
  ).action(async (target: string | undefined, flags: WorstCaseFlags) => {
    await (await import("./worst-case-run.js")).runWorstCase(target, flags);
  });
}
