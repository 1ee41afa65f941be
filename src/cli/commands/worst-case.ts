import { type Command, InvalidArgumentError } from "commander";
import { EXECUTOR_OPTIONS, pickOptions, SHARD_OPTION, type Shard, WORST_CASE_OPTIONS } from "../../contract/options.js";
import type { Results } from "../../contract/results.js";
import { InputError } from "../../math/input-error.js";
import { DEFAULT_SEED } from "../../math/random.js";
import type { WorstCaseOptions } from "../../run/worst-case.js";
import { addOptions, parseInteger, wordsOf } from "../arguments.js";
import { addOutputFlags, deliver, type OutputFlags, withProgress } from "../campaign.js";
import { addSlurm } from "../slurm.js";

interface WorstCaseFlags extends Omit<WorstCaseOptions, "steps">, OutputFlags {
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
function questionFlags(flags: WorstCaseFlags): Omit<WorstCaseOptions, "steps"> {
  return { class: flags.class, ...pickOptions(flags, WORST_CASE_OPTIONS) };
}

async function targetOf(named: string | undefined): Promise<string> {
  const target = named ?? (await import("../../subjects/target.js")).defaultTarget();
  if (typeof target !== "string") throw new InputError("Name a subject file or a built-in.");
  return target;
}

const ONE_JOB = "--steps all is one short job, so it cannot be split with --shard or --slurm.";

async function solve(target: string, flags: WorstCaseFlags): Promise<{ found: Results; figures: object }> {
  const { steps, shard } = flags;
  const asked = questionFlags(flags);
  const command = (horizons: string): string[] => ["worst-case", target, "--steps", horizons, ...wordsOf(asked)];
  const options = { ...asked, ...pickOptions(flags, EXECUTOR_OPTIONS) };
  const { worstCase, worstCaseCurve, curveResults } = await import("../../run/worst-case.js");
  if (steps === "all") {
    if (shard) throw new InputError(ONE_JOB);
    const { finding, certificate, ...figures } = await worstCase(target, { ...options, steps });
    const { newResults } = await import("../../run/check.js");
    return { found: newResults(command(steps), asked.seed ?? DEFAULT_SEED, [{ ...finding, certificate }]), figures };
  }
  const curve = await withProgress(({ signal }) => worstCaseCurve(target, { ...options, steps, shard, signal }));
  const range = steps.isRange ? `${steps.first}..${steps.last}` : `${steps.last}`;
  const figures = steps.isRange ? (await import("../../run/merge-curve.js")).columnsOf(curve.horizons) : curve.cases[0];
  return { found: curveResults(command(range), asked.seed, curve), figures };
}

async function runWorstCase(named: string | undefined, flags: WorstCaseFlags): Promise<void> {
  const { certificate, shard } = flags;
  const target = await targetOf(named);
  const { found, figures } = await solve(target, flags);
  const { saveCurveCertificate } = await import("../../run/merge-curve.js");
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
    .option("--certificate <file>", "where to save the proof (default: in .ratecheck)")
    .action(runWorstCase);
  addOutputFlags(addOptions(command, { ...WORST_CASE_OPTIONS, ...SHARD_OPTION, ...EXECUTOR_OPTIONS }));
  addSlurm(command, async () => {
    const flags = command.opts<WorstCaseFlags>();
    if (flags.steps === "all") throw new InputError(ONE_JOB);
    const options = { ...questionFlags(flags), ...pickOptions(flags, EXECUTOR_OPTIONS), steps: flags.steps };
    return (await import("../../run/worst-case.js")).identifyCurve(await targetOf(command.args[0]), options);
  });
}
