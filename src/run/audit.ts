import { existsSync, statSync } from "node:fs";
import * as z from "zod";
import {
  AUDIT_FORMAT,
  type ClassRecord,
  defaultAuditBaseline,
  goneFrom,
  leftOver,
  markKnown,
  updated,
  withWaiver,
} from "../audit/baseline.js";
import type { Finding } from "../contract/finding.js";
import { parseInput } from "../contract/input.js";
import { DISCOVER } from "../contract/library.js";
import type { Results } from "../contract/results.js";
import { readStored } from "../contract/stored.js";
import { rewriteSubjects } from "../gate/baseline-file.js";
import { InputError } from "../math/input-error.js";
import { checkService, runCampaign } from "./check.js";
import { createExecutor } from "./executor/executor.js";
import type { ExecutorOptions } from "./executor/options.js";
import { campaignOf, type Execution } from "./options.js";

export interface AuditOptions extends Execution {
  /** Only this class of the target. */
  subject?: string;
  /** The default is the target's name with `.audit.json`, if that file exists. */
  baseline?: string;
  /** Record every finding as known, and each class's behaviour. */
  update?: boolean;
  /** A finding to accept for good, as "Class/check/id". It needs a `reason`. */
  waive?: string;
  reason?: string;
}

const ownSchema = z.object({
  target: z.string().trim().min(1),
  baseline: z.string().min(1).optional(),
  update: z.boolean().optional(),
  waive: z.string().optional(),
  reason: z.string().optional(),
});

/** Anything but a JavaScript file is Python. A folder is the package of that name. */
function targetOf(given: string): string {
  const isFolder = statSync(given, { throwIfNoEntry: false })?.isDirectory();
  if (!isFolder && /\.[cm]?[jt]s$/i.test(given)) return given;
  const [, file] = /^(.*\.py)(:\w+)?$/i.exec(given) ?? [];
  if (file && !existsSync(file)) throw new InputError(`There is no file ${file}.`);
  if (!file && !isFolder && !/^[\p{L}_][\p{L}\d_.]*(:\w+)?$/u.test(given)) {
    throw new InputError(`${given} is not a Python module, class or file, nor a JavaScript file of subjects.`);
  }
  return DISCOVER + given;
}

async function recordsIn(baseline: string): Promise<ClassRecord[]> {
  return existsSync(baseline) ? (await readStored(baseline, AUDIT_FORMAT)).subjects : [];
}

/** The names of what an audit would check, and of what only its baseline still has. None of their code is run. */
export async function auditedNames(
  target: string,
  { baseline = defaultAuditBaseline(target), ...options }: ExecutorOptions & Pick<AuditOptions, "baseline"> = {},
): Promise<{ subjects: string[]; gone: string[] }> {
  const recorded = (await recordsIn(baseline)).map(({ name }) => name);
  const executor = createExecutor(checkService, targetOf(target), {}, { ...options, workers: 1 });
  const subjects = await executor.names().finally(executor.close);
  return { subjects, gone: goneFrom(target, subjects, recorded) };
}

function accept(finding: Finding, baseline: string): Finding {
  if (!finding.change || finding.change === "unchanged") return finding;
  return { ...finding, verdict: "holds", details: [...finding.details, `Accepted into ${baseline}.`] };
}

/** Checks every optimizer and scheduler of a Python module, class or file, or every subject of a JavaScript file. */
export async function audit(target: string, options: AuditOptions = {}): Promise<Results> {
  parseInput("Options", ownSchema, { ...options, target });
  const { baseline = defaultAuditBaseline(target), update = false, waive, reason, ...rest } = options;
  if ((waive === undefined) !== !reason?.trim()) throw new InputError("--waive and --reason go together.");
  if (rest.shard && (update || waive))
    throw new InputError("A shard cannot write the baseline. Update it in a whole run.");
  const exists = existsSync(baseline);
  if (!exists && options.baseline && !update && !waive) {
    throw new InputError(`There is no baseline ${baseline}. Record one with --update, and commit it.`);
  }
  let records = await recordsIn(baseline);
  const recorded = Object.fromEntries(records.flatMap(({ name, behaviour }) => (behaviour ? [[name, behaviour]] : [])));
  // A file of waivers alone asks for no behaviour to be kept.
  const behaviours = update || Object.keys(recorded).length > 0 ? recorded : undefined;
  const campaign = {
    ...campaignOf(rest),
    auditing: { behaviours, record: update, target, recorded: records.map(({ name }) => name) },
  };

  const results = await runCampaign(targetOf(target), campaign, rest);
  const isComplete = !results.partial && !results.shard;
  const accepted = update && isComplete;
  if (accepted || (waive && isComplete)) {
    records = await rewriteSubjects(baseline, AUDIT_FORMAT, (stored) => {
      const fresh = accepted ? updated(results.findings, stored) : stored;
      return waive ? withWaiver(results.findings, fresh, waive, reason as string) : fresh;
    });
  }
  const findings = [...markKnown(results.findings, records), ...(isComplete ? leftOver(results.findings, records) : [])]
    .map(({ snapshot: _, ...finding }) => finding)
    .map((finding) => (accepted ? accept(finding, baseline) : finding));
  const command = ["audit", target, ...(exists || accepted ? ["--baseline", baseline] : [])];
  return { ...results, command, findings };
}
