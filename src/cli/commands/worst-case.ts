import { type Command, InvalidArgumentError } from "commander";
import { InputError } from "../../math/input-error.js";
import type { Shard } from "../../run/shards.js";
import type { WorstCaseOptions } from "../../run/worst-case.js";
import { parseHyper, parseInteger, parseNumber, parseShard } from "../arguments.js";
import { addOutputFlags, type CampaignFlags, deliver, withProgress } from "../campaign.js";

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

async function runWorstCase(named: string | undefined, flags: WorstCaseFlags): Promise<void> {
  const { steps, certificate, shard, json, verbose, results, report, ...options } = flags;
  const { python, timeout, workers, ...asked } = options;
  const [{ defaultTarget }, { worstCaseCurve, curveResults }, { columnsOf, saveCurveCertificate }] = await Promise.all([
    import("../../subjects/target.js"),
    import("../../run/worst-case.js"),
    import("../../run/merge-curve.js"),
  ]);
  const target = named ?? defaultTarget();
  if (typeof target !== "string") throw new InputError("Name a subject file or a built-in.");
  const curve = await withProgress(({ signal }) => worstCaseCurve(target, { ...options, steps, shard, signal }));

  const words = Object.entries(asked).flatMap(([key, value]) => [
    `--${key}`,
    typeof value === "object" ? JSON.stringify(value) : `${value}`,
  ]);
  const range = steps.isRange ? `${steps.first}..${steps.last}` : `${steps.last}`;
  const found = curveResults(["worst-case", target, "--steps", range, ...words], asked.seed, curve);
  const figures = steps.isRange ? columnsOf(curve.horizons) : curve.cases[0];
  let file: string | undefined;
  try {
    // A shard's proofs stay in its findings, for `merge`. Any file that it is asked for is a copy.
    const copy = shard ? structuredClone(found) : found;
    // An interrupted run must not replace the certificate of a finished one.
    if (!found.partial && (!shard || certificate)) file = await saveCurveCertificate(copy, certificate);
  } finally {
    await deliver(found, target, flags, { ...figures, certificate: file });
  }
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
      .option("--workers <n>", "processes (default: up to one for each core)", parseInteger)
      .option("--timeout <seconds>", "stop a subject that takes this long over one step (default: 10)", parseNumber)
      .option("--python <path>", "the interpreter for a .py target"),
  ).action(runWorstCase);
}
