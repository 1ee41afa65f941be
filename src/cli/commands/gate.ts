import type { Command } from "commander";
import type { GateOptions } from "../../run/gate.js";
import { parseInteger, parseList } from "../arguments.js";
import { addCampaignFlags, type CampaignFlags, deliver, withProgress } from "../campaign.js";

type Flags = CampaignFlags &
  Pick<GateOptions, "baseline" | "update" | "only" | "runs"> & { junit?: string; markdown?: string };

async function runGate(target: string | undefined, flags: Flags): Promise<void> {
  const { baseline, update, only, runs, seed, subject, workers, timeout, python, junit, markdown } = flags;
  const { gate } = await import("../../run/gate.js");
  const { writeAtomically } = await import("../../contract/write.js");
  const options = { baseline, update, only, runs, seed, subject, workers, timeout, python };
  const results = await withProgress((controls) => gate(target, { ...options, ...controls }));
  await deliver(results, target, flags);
  if (junit) await writeAtomically(junit, (await import("../../report/gate-junit.js")).toJUnit(results, target));
  if (markdown)
    await writeAtomically(markdown, (await import("../../report/gate-markdown.js")).toMarkdown(results, target));
}

export function defineGate(program: Command): void {
  const command = program
    .command("gate")
    .description("run check, and compare with a committed baseline")
    .argument("[target]", "a subject file or a built-in (default: ratecheck.config.ts, or else the catalogue)")
    .option("--baseline <file>", "(default: the target, with .baseline.json for its extension)")
    .option("--update", "accept the changes into the baseline, unless a check is refuted")
    .option("--junit <file>", "also write JUnit XML")
    .option("--markdown <file>", "also write a summary for a pull request")
    .option("--only <checks>", "only these kinds of check; the baseline is always compared", parseList)
    .option("--runs <n>", "random problems for each claim (default: 100)", parseInteger);
  addCampaignFlags(command).action(runGate);
}
