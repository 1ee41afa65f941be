import { type Command, InvalidArgumentError } from "commander";
import { CAMPAIGN_OPTIONS, EXECUTOR_OPTIONS, pickOptions, SHARD_OPTION, type Shard } from "../../contract/options.js";
import { InputError } from "../../math/input-error.js";
import { DEFAULT_SEED } from "../../math/random.js";
import type { WorstCaseOptions } from "../../run/worst-case.js";
import { addOptions, parseHyper, parseInteger, parseNumber } from "../arguments.js";
import { addOutputFlags, deliver, type OutputFlags, withProgress } from "../campaign.js";
import { addSlurm, type SlurmFlags } from "../slurm.js";

export interface WorstCaseFlags extends Omit<WorstCaseOptions, "steps">, OutputFlags {
  steps: { first: number; last: number; isRange: boolean } | "all";
  certificate?: string;
  shard?: Shard;
}

function parseSteps(text: string): WorstCaseFlags["steps"] {
  if (text.toLowerCase() === "all") return "all";
  const ends = text.split("..");
  const [first, last = first] = ends.map(parseInteger);
  if (ends.length > 2 || first < 1 || last < first) {
    throw new InvalidArgumentError("Write a number of steps, a range such as 1..40, or all.");
  }
  return { first, last, isRange: ends.length === 2 };
}

/** The flags that decide what is found, apart from the horizons. */
function questionFlags(flags: WorstCaseFlags & SlurmFlags): Omit<WorstCaseOptions, "steps"> {
  const { steps, certificate, shard, json, verbose, results, report, slurm, sbatch, wait, ...options } = flags;
  const { python, timeout, workers, ...asked } = options;
  return asked;
}

async function targetOf(named: string | undefined): Promise<string> {
  const target = named ?? (await import("../../subjects/target.js")).defaultTarget();
  if (typeof target !== "string") throw new InputError("Name a subject file or a built-in.");
  return target;
}

function commandOf(target: string, steps: string, asked: object): string[] {
  const words = Object.entries(asked).flatMap(([key, value]) => [
    `--${key}`,
    typeof value === "object" ? JSON.stringify(value) : `${value}`,
  ]);
  return ["worst-case", target, "--steps", steps, ...words];
}

const ONE_JOB = "--steps all is one short job, so it cannot be split with --shard or --slurm.";

async function runEveryStep(named: string | undefined, flags: WorstCaseFlags): Promise<void> {
  if (flags.shard) throw new InputError(ONE_JOB);
  const asked = questionFlags(flags);
  const options = { ...asked, ...pickOptions(flags, EXECUTOR_OPTIONS), steps: "all" as const };
  const [target, { worstCase }, { newResults }, { saveCurveCertificate }] = await Promise.all([
    targetOf(named),
    import("../../run/worst-case.js"),
    import("../../run/check.js"),
    import("../../run/merge-curve.js"),
  ]);
  const { finding, certificate, ...figures } = await worstCase(target, options);
  const found = newResults(commandOf(target, "all", asked), asked.seed ?? DEFAULT_SEED, [{ ...finding, certificate }]);
  let file: string | undefined;
  try {
    file = await saveCurveCertificate(found, flags.certificate);
  } finally {
    await deliver(found, target, flags, { ...figures, certificate: file });
  }
}

async function runWorstCase(named: string | undefined, flags: WorstCaseFlags): Promise<void> {
  const { steps, certificate, shard } = flags;
  if (steps === "all") return runEveryStep(named, flags);
  const asked = questionFlags(flags);
  const options = { ...asked, ...pickOptions(flags, EXECUTOR_OPTIONS), steps, shard };
  const [target, { worstCaseCurve, curveResults }, { columnsOf, saveCurveCertificate }] = await Promise.all([
    targetOf(named),
    import("../../run/worst-case.js"),
    import("../../run/merge-curve.js"),
  ]);
  const curve = await withProgress(({ signal }) => worstCaseCurve(target, { ...options, signal }));

  const range = steps.isRange ? `${steps.first}..${steps.last}` : `${steps.last}`;
  const found = curveResults(commandOf(target, range, asked), asked.seed, curve);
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
  const { subject, seed } = CAMPAIGN_OPTIONS;
  const command = program
    .command("worst-case")
    .description("prove the exact worst case of the running code, and attain it")
    .argument("[target]", "a subject file or a built-in's name")
    .requiredOption("--class <name>", "the function class, with L = 1 or G = 1")
    .requiredOption(
      "--steps <N>",
      "the horizon, a range such as 1..40 for the curve, or all for a linear rate",
      parseSteps,
    )
    .option("--mu <m>", "the strong convexity, between 0 and L = 1", parseNumber)
    .option("--metric <name>", "gap (default), distance-squared or gradient-squared")
    .option("--iterate <name>", "last (default), best, average, weighted-average or average-value")
    .option("--window <name>", "the iterates that count: before, after or all")
    .option("--count <name>", "what a step is: gradients or iterations (default: as its claims, else gradients)")
    .option("--start <name>", "what is at most 1 at the start: distance (default) or gap")
    .option("--hyper <key=value>", "hyperparameters, such as learningRate=1/L,momentum=0.9", parseHyper)
    .option("--certificate <file>", "where to save the proof (default: in .ratecheck)")
    .action(runWorstCase);
  addOutputFlags(addOptions(command, { subject, seed, ...SHARD_OPTION, ...EXECUTOR_OPTIONS }));
  addSlurm(command, async () => {
    const flags = command.opts<WorstCaseFlags>();
    if (flags.steps === "all") throw new InputError(ONE_JOB);
    const options = { ...questionFlags(flags), ...pickOptions(flags, EXECUTOR_OPTIONS), steps: flags.steps };
    return (await import("../../run/worst-case.js")).identifyCurve(await targetOf(command.args[0]), options);
  });
}
