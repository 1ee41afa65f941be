import { existsSync } from "node:fs";
import type { Finding } from "../contract/finding.js";
import type { Results } from "../contract/results.js";
import { vanished } from "../gate/baseline-check.js";
import { defaultBaseline, readBaseline, updateBaseline } from "../gate/baseline-file.js";
import { InputError } from "../math/input-error.js";
import { defaultTarget, type Target } from "../subjects/target.js";
import { runCampaign } from "./check.js";
import { NOTHING_TO_CHECK } from "./conclude.js";
import { type CheckOptions, campaignOf } from "./options.js";

export interface GateOptions extends Omit<CheckOptions, "claim" | "hyper" | "shard"> {
  /** The default is the target's path, with `.baseline.json` for its extension. */
  baseline?: string;
  /** Accept the change of each subject, unless one of its checks is refuted or could not be run. */
  update?: boolean;
}

function isChange({ change }: Finding): boolean {
  return change !== undefined && change !== "unchanged";
}

function blocksUpdate({ error, verdict, change }: Finding): boolean {
  return error === true || (verdict === "refuted" && !change);
}

/** Runs `check`, and compares each subject with its record in a baseline file. */
export async function gate(target: Target = defaultTarget(), options: GateOptions = {}): Promise<Results> {
  const { baseline = defaultBaseline(target), update = false, ...rest } = options;
  const campaign = campaignOf(rest);
  if ("shard" in rest && rest.shard) throw new InputError("A gate cannot be split into shards.");
  const exists = existsSync(baseline);
  if (!exists && !update)
    throw new InputError(`There is no baseline ${baseline}. Record one with --update, and commit it.`);
  const snapshots = exists ? await readBaseline(baseline) : [];

  const results = await runCampaign(target, { ...campaign, gating: { snapshots, record: update } }, rest);
  const present = new Set(results.findings.map(({ subject }) => subject));
  const whole = !results.partial && rest.subject === undefined;
  const found = [
    ...results.findings,
    ...(whole ? snapshots.filter(({ name }) => !present.has(name)).map(vanished) : []),
  ];
  const changes = found.filter((finding) => isChange(finding) || finding.snapshot);
  let { partial } = results;
  // What `only` leaves out may be refuted too, and then must not be accepted.
  const among = changes.filter(({ snapshot }) => snapshot).map(({ subject }) => subject);
  if (update && campaign.only && among.length > 0) {
    const all = await runCampaign(target, { ...campaign, among, only: undefined }, rest);
    found.push(
      ...all.findings.filter(
        (finding) =>
          blocksUpdate(finding) && finding.id !== NOTHING_TO_CHECK && !campaign.only?.includes(finding.check),
      ),
    );
    partial ??= all.partial;
  }
  const faulty = new Set(found.filter(blocksUpdate).map(({ subject }) => subject));
  // A subject that has vanished may be one whose declaration is broken, and so has no name.
  const isBlocked = ({ subject, change }: Finding): boolean =>
    partial === true || faulty.has(subject) || (change === "vanished" && found.some(({ error }) => error));
  const accepted = update ? changes.filter((finding) => !isBlocked(finding)) : [];
  if (accepted.length > 0) await updateBaseline(baseline, accepted);

  const findings = found.map(({ snapshot: _, ...finding }): Finding => {
    if (!isChange(finding)) return finding;
    if (!update || isBlocked(finding)) {
      const advice = isBlocked(finding)
        ? `Its record in ${baseline} cannot be updated while a check is refuted or unfinished.`
        : `If that is meant, accept it into ${baseline} with --update.`;
      return { ...finding, details: [...finding.details, advice] };
    }
    return {
      ...finding,
      verdict: "holds",
      details: [...finding.details, `Accepted into ${baseline}.`],
      counterexample: undefined,
    };
  });
  return {
    ...results,
    ...(partial && { partial }),
    command: ["gate", ...results.command.slice(1), "--baseline", baseline],
    findings,
  };
}
