import type { Command } from "commander";
import { CAMPAIGN_OPTIONS, EXECUTOR_OPTIONS, pickOptions, SHARD_OPTION } from "../../contract/options.js";
import type { AuditOptions } from "../../run/audit.js";
import { addOptions } from "../arguments.js";
import { addOutputFlags, addSummaryFlags, deliver, type OutputFlags, withProgress } from "../campaign.js";
import { print, printJson } from "../output.js";

const OPTIONS = { subject: CAMPAIGN_OPTIONS.subject, ...SHARD_OPTION, ...EXECUTOR_OPTIONS };

async function runAudit(target: string, flags: OutputFlags & AuditOptions & { list?: true }): Promise<void> {
  const { baseline, update, waive, reason } = flags;
  const { audit, auditedNames } = await import("../../run/audit.js");
  if (flags.list) {
    const names = await auditedNames(target, { baseline, ...pickOptions(flags, EXECUTOR_OPTIONS) });
    return flags.json ? printJson(names) : print(names.subjects.join("\n"));
  }
  const options = { baseline, update, waive, reason, ...pickOptions(flags, OPTIONS) };
  await deliver(await withProgress((controls) => audit(target, { ...options, ...controls })), target, flags);
}

export function defineAudit(program: Command): void {
  const command = program
    .command("audit")
    .description("check every optimizer and scheduler of a library, with no wrapper")
    .argument("<target>", "a Python module, class or file, such as timm.optim; or a JavaScript file of subjects")
    .option("--baseline <file>", "the known findings and behaviour (default: <target>.audit.json, if it exists)")
    .option("--update", "record the findings as known, and each class's behaviour")
    .option("--waive <Class/check/id>", "accept one finding for good")
    .option("--reason <text>", "why it is waived")
    .option("--list", "only print the names of what was found");
  addOutputFlags(addSummaryFlags(addOptions(command, OPTIONS))).action(runAudit);
}
