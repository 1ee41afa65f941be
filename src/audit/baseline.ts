// An audit's baseline: for each class, what it is, the findings that are known, and its behaviour.
import { extname } from "node:path";
import * as z from "zod";
import type { Finding } from "../contract/finding.js";
import type { StoredFormat } from "../contract/stored.js";
import { BASELINE_CHECK } from "../gate/baseline-check.js";
import { snapshotSchema } from "../gate/snapshot.js";
import { groupBy } from "../math/group-by.js";
import { InputError, suggest } from "../math/input-error.js";
import type { Behaviour } from "./behaviour.js";

const knownSchema = z.strictObject({
  /** The finding's first line, for whoever reviews the file. It is not compared. */
  summary: z.string().optional(),
  /** Why the finding is accepted for good. */
  waived: z.string().trim().min(1, "a waiver needs a reason").optional(),
});

const recordSchema = z.object({
  name: z.string(),
  /** The algorithm that it was found to be. It is not compared. */
  is: z.string().optional(),
  findings: z.record(z.string(), knownSchema),
  behaviour: snapshotSchema.pick({ precision: true, runs: true }).optional(),
});

export type ClassRecord = z.infer<typeof recordSchema>;

export const AUDIT_FORMAT: StoredFormat<{ subjects: ClassRecord[] }> = {
  kind: "audit",
  version: 1,
  schema: z.object({
    subjects: z
      .array(recordSchema)
      .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "a name is repeated"),
  }),
};

/** Names the baseline after its target: timm.optim.audit.json, or optimizers.audit.json beside optimizers.py. */
export function defaultAuditBaseline(target: string): string {
  const isFile = /\.(py|[cm]?[jt]s)$/i.test(target);
  const stem = isFile ? target.slice(0, -extname(target).length) : target.replace(/(\.py)?:(?=\w+$)/i, ".");
  return `${stem.replace(/[/\\]+$/, "")}.audit.json`;
}

/** What a finding is filed under in its class's record. A class that had to be stopped fails all its later checks. */
export function keyOf({ check, id, error }: Finding): string {
  if (error) return "stopped";
  return check === id ? check : `${check}/${id}`;
}

const isFault = ({ verdict, change }: Finding): boolean =>
  !change && (verdict === "refuted" || verdict === "inconclusive");

function knownIn(record: ClassRecord | undefined, finding: Finding): z.infer<typeof knownSchema> | undefined {
  const key = keyOf(finding);
  return record && !finding.change && Object.hasOwn(record.findings, key) ? record.findings[key] : undefined;
}

/** Marks what the baseline knows of. A known finding that is no longer a fault is marked too, and so gets reported. */
export function markKnown(findings: readonly Finding[], records: readonly ClassRecord[]): Finding[] {
  const byName = new Map(records.map((record) => [record.name, record]));
  return findings.map((finding) => {
    const known = knownIn(byName.get(finding.subject), finding);
    return known ? { ...finding, error: undefined, known: true, waived: known.waived } : finding;
  });
}

/** The recorded classes that a target no longer has. One that names a single class says nothing of the others. */
export function goneFrom(target: string, present: readonly string[], recorded: readonly string[]): string[] {
  const isNarrowed = present.length === 1 && [".", ":"].some((mark) => target.endsWith(mark + present[0]));
  return isNarrowed ? [] : recorded.filter((name) => !present.includes(name));
}

/** The known findings of checks that no longer apply to a class, as a whole run shows them. */
export function leftOver(findings: readonly Finding[], records: readonly ClassRecord[]): Finding[] {
  return records.flatMap(({ name: subject, findings: known }) => {
    const own = findings.filter((finding) => finding.subject === subject);
    if (own.length === 0 || own.some(({ error, change }) => error || change === "vanished")) return [];
    const keys = new Set(own.map(keyOf));
    return Object.entries(known)
      .filter(([key]) => !keys.has(key))
      .map(([key, { waived }]): Finding => {
        const [check, ...rest] = key.split("/");
        const details = ["No such check was run."];
        return {
          subject,
          check,
          id: rest.join("/") || check,
          verdict: "skipped",
          statement: key,
          details,
          known: true,
          waived,
        };
      });
  });
}

const summaryOf = ({ details: [first = ""] }: Finding): string => first.split("\n")[0];

/**
 * The record of a class as this run found it, with the waivers that are still needed. A class that had to be stopped
 * keeps its old record, since a time-out may be the machine's fault.
 */
function recordOf(own: readonly Finding[], before: ClassRecord | undefined): ClassRecord | undefined {
  if (own.some(({ error }) => error)) return before;
  if (own.some(({ change }) => change === "vanished")) return undefined;
  const faults = own.filter(isFault).toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  const entries = faults.map((finding) => {
    const { summary = summaryOf(finding), waived } = knownIn(before, finding) ?? {};
    return [keyOf(finding), { summary, ...(waived && { waived }) }];
  });
  const is = own.find(({ identity }) => identity)?.identity;
  const compared = own.find(({ check }) => check === BASELINE_CHECK);
  const behaviour = (compared?.snapshot as Behaviour | undefined) ?? (compared?.change && before?.behaviour);
  return {
    name: own[0].subject,
    ...(is && { is }),
    findings: Object.fromEntries(entries),
    ...(behaviour && { behaviour }),
  };
}

export function updated(findings: readonly Finding[], records: readonly ClassRecord[]): ClassRecord[] {
  const classes = groupBy(findings, ({ subject }) => subject);
  const untouched = records.filter(({ name }) => !classes.some(([{ subject }]) => subject === name));
  const before = (subject: string): ClassRecord | undefined => records.find(({ name }) => name === subject);
  return [...untouched, ...classes.flatMap((own) => recordOf(own, before(own[0].subject)) ?? [])];
}

/** Adds a waiver for the finding named "Class/check/id". It accepts nothing else. */
export function withWaiver(
  findings: readonly Finding[],
  records: readonly ClassRecord[],
  named: string,
  waived: string,
): ClassRecord[] {
  const nameOf = (finding: Finding): string => `${finding.subject}/${keyOf(finding)}`;
  const faults = findings.filter(isFault);
  const finding = faults.find((each) => nameOf(each) === named);
  if (!finding) {
    const names = [...new Set(faults.map(nameOf))];
    throw new InputError(
      `There is no finding ${named} to waive. ${names.length > 0 ? suggest(named, names) : ""}`.trim(),
    );
  }
  const record = records.find(({ name }) => name === finding.subject) ?? { name: finding.subject, findings: {} };
  const known = { ...record.findings, [keyOf(finding)]: { summary: summaryOf(finding), waived } };
  return [...records.filter((other) => other !== record), { ...record, findings: known }];
}
