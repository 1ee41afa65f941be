import type { Command } from "commander";
import { CAMPAIGN_OPTIONS, EXECUTOR_OPTIONS, pickOptions } from "../../contract/options.js";
import type { GateOptions } from "../../run/gate.js";
import { addOptions } from "../arguments.js";
import { addOutputFlags, addSummaryFlags, deliver, type OutputFlags, withProgress } from "../campaign.js";

type Flags = OutputFlags & GateOptions;

const { subject, only, runs, seed } = CAMPAIGN_OPTIONS;
const OPTIONS = {
  subject,
  only: { ...only, help: "only these kinds of check; the baseline is always compared" },
  runs,
  seed,
  ...EXECUTOR_OPTIONS,
};

async function runGate(target: string | undefined, flags: Flags): Promise<void> {
  const { baseline, update } = flags;
  const { gate } = await import("../../run/gate.js");
  const options = { baseline, update, ...pickOptions(flags, OPTIONS) };
  const results = await withProgress((controls) => gate(target, { ...options, ...controls }));
  await deliver(results, target, flags);
}

export function defineGate(program: Command): void {
  const command = program
    .command("gate")
    .description("run check, and compare with a committed baseline")
    .argument("[target]", "a subject file or a built-in (default: ratecheck.config.ts, or else the catalogue)")
    .option("--baseline <file>", "the baseline (default: the target, with .baseline.json for its extension)")
    .option("--update", "accept the changes into the baseline, except those of refuted subjects");
  addOutputFlags(addOptions(addSummaryFlags(command), OPTIONS)).action(runGate);
}
