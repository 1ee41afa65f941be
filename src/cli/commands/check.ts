import { type Command, Option } from "commander";
import type { Claim } from "../../contract/claim.js";
import { CAMPAIGN_OPTIONS, EXECUTOR_OPTIONS, pickOptions, SHARD_OPTION } from "../../contract/options.js";
import type { CheckOptions } from "../../run/options.js";
import { addOptions, parseInteger } from "../arguments.js";
import { addOutputFlags, deliver, type OutputFlags, withProgress } from "../campaign.js";
import { addSlurm } from "../slurm.js";

type Flags = OutputFlags & CheckOptions & Partial<Omit<Claim, "hyper">> & { certificates?: string };

const OPTIONS = { ...CAMPAIGN_OPTIONS, ...SHARD_OPTION, ...EXECUTOR_OPTIONS };

/** The flags that together state one claim. */
const CLAIM_FLAGS = {
  class: new Option("--class <class>", "the claim's class of problems, such as smooth-convex"),
  bound: new Option("--bound <formula>", 'the claim\'s bound, such as "L R^2 / (4 t + 2)"'),
  rate: new Option("--rate <rate>", "the claim's exponent of t, or linear").argParser((text) =>
    Number.isNaN(Number(text)) ? text : Number(text),
  ),
  factor: new Option("--factor <formula>", "a linear rate's factor per step"),
  tight: new Option("--tight", "refute a rate that is faster than claimed, too"),
  metric: new Option("--metric <metric>", "gap (default), distance-squared or gradient-squared"),
  iterate: new Option("--iterate <iterate>", "last (default), best, average, weighted-average or average-value"),
  window: new Option("--window <window>", "the iterates pooled: before (x_0…x_{t−1}), after (x_1…x_t) or all"),
  count: new Option("--count <what>", "what t counts: gradients (default) or iterations"),
  from: new Option("--from <t>", "the first step of which the bound speaks (default: 1)").argParser(parseInteger),
};

function optionsOf(command: Command): CheckOptions {
  const flags = command.opts<Flags>();
  const claim = pickOptions(flags, CLAIM_FLAGS);
  const claimed = Object.keys(claim).length > 0;
  if (claimed && (!claim.class || (claim.bound === undefined && claim.rate === undefined))) {
    command.error("error: a claim needs --class, and --bound or --rate", { exitCode: 2 });
  }
  return { ...pickOptions(flags, OPTIONS), claim: claimed ? (claim as Claim) : undefined };
}

async function runCheck(target: string | undefined, flags: Flags, command: Command): Promise<void> {
  const options = optionsOf(command);
  const { check } = await import("../../run/check.js");
  const results = await withProgress((controls) => check(target, { ...options, ...controls }));
  if (flags.certificates)
    await (await import("../../run/counterexamples.js")).saveCertificates(results.findings, flags.certificates);
  await deliver({ ...results, command: process.argv.slice(2) }, target, flags);
}

export function defineCheck(program: Command): void {
  const command = program
    .command("check")
    .description("run every check that applies, or test the one claim given")
    .argument("[target]", "a subject file or a built-in (default: ratecheck.config.ts, or else the catalogue)")
    .action(runCheck);
  for (const flag of Object.values(CLAIM_FLAGS)) command.addOption(flag);
  addOptions(command, OPTIONS).option("--certificates <folder>", "save the proof of each certified bound, for replay");
  addSlurm(addOutputFlags(command), async () =>
    (await import("../../run/check.js")).identifyCheck(command.args[0], optionsOf(command)),
  );
}
