import type { Command } from "commander";
import type { Claim } from "../../contract/claim.js";
import {
  CAMPAIGN_OPTIONS,
  CLAIM_OPTIONS,
  EXECUTOR_OPTIONS,
  pickOptions,
  SHARD_OPTION,
} from "../../contract/options.js";
import type { CheckOptions } from "../../run/options.js";
import { addOptions } from "../arguments.js";
import { addOutputFlags, deliver, type OutputFlags, withProgress } from "../campaign.js";
import { addSlurm } from "../slurm.js";

type Flags = OutputFlags & CheckOptions & Partial<Omit<Claim, "hyper">>;

const OPTIONS = { ...CAMPAIGN_OPTIONS, ...SHARD_OPTION, ...EXECUTOR_OPTIONS };

function optionsOf(command: Command): CheckOptions {
  const flags = command.opts<Flags>();
  const claim = pickOptions(flags, CLAIM_OPTIONS);
  const claimed = Object.keys(claim).length > 0;
  if (claimed && (!claim.class || (claim.bound === undefined && claim.rate === undefined))) {
    command.error("error: a claim needs --class, and --bound or --rate");
  }
  return { ...pickOptions(flags, OPTIONS), claim: claimed ? (claim as Claim) : undefined };
}

async function runCheck(target: string | undefined, flags: Flags, command: Command): Promise<void> {
  const options = optionsOf(command);
  const { check } = await import("../../run/check.js");
  const results = await withProgress((controls) => check(target, { ...options, ...controls }));
  await deliver({ ...results, command: process.argv.slice(2) }, target, flags);
}

export function defineCheck(program: Command): void {
  const command = program
    .command("check")
    .description("run every check that applies, or test the one claim given")
    .argument("[target]", "a subject file or a built-in (default: ratecheck.config.ts, or else the catalogue)")
    .action(runCheck);
  addOptions(command, CLAIM_OPTIONS);
  addOptions(command, OPTIONS).option("--certificates <folder>", "save the proof of each certified bound, for replay");
  addSlurm(addOutputFlags(command), async () =>
    (await import("../../run/check.js")).identifyCheck(command.args[0], optionsOf(command)),
  );
}
