// An audit as a table of classes against checks, which the terminal, Markdown and the report each set in their own way.
import { DRIVEN_CHECK, REFERENCE_CHECK } from "../audit/names.js";
import type { Finding } from "../contract/finding.js";
import type { Results } from "../contract/results.js";
import { formatCount } from "../math/format.js";
import { groupBy } from "../math/group-by.js";
import { isFailure } from "../run/conclude.js";
import { SUBJECT_CHECK } from "../run/jobs.js";

interface AuditTable {
  titles: string[];
  rows: { cells: string[]; failed: boolean }[];
  /** One sentence with the counts. */
  totals: string;
}

export const LEGEND =
  "✓ holds   2/3 two hold and one was skipped   ✗ new findings   ! known   ~ waived   · all skipped   blank: does not apply";

const TITLES = new Map([["numerical-edge", "finite"]]);
/** These checks have no column of marks. */
const IN_WORDS = [DRIVEN_CHECK, SUBJECT_CHECK];

export function isAudit({ command }: Pick<Results, "command">): boolean {
  return command[0] === "audit";
}

const isFault = ({ verdict }: Finding): boolean => verdict === "refuted" || verdict === "inconclusive";

export const isKnownFault = (finding: Finding): boolean => finding.known === true && isFault(finding);

/** A stale finding is one that the baseline knows of, and that is no longer a fault. */
const isStale = (finding: Finding): boolean => finding.known === true && !isFault(finding);

function markOf(findings: readonly Finding[]): string {
  const judged = findings.filter(({ error }) => !error);
  const counted = (mark: string, test: (finding: Finding) => unknown): string => {
    const { length } = judged.filter(test);
    return length === 0 ? "" : length === 1 ? mark : `${mark}${length}`;
  };
  const faults = [
    counted("✗", isFailure),
    counted("!", (finding) => isKnownFault(finding) && !finding.waived),
    counted("~", (finding) => isFault(finding) && finding.waived),
  ].join("");
  if (faults || findings.length === 0) return faults;
  const held = judged.filter(({ verdict }) => verdict !== "skipped").length;
  if (held === 0 || judged.length < findings.length) return "·";
  return held === findings.length ? "✓" : `${held}/${findings.length}`;
}

const NOT_DRIVEN = "not driven";
const CONTRACT_ONLY = "contract only";

function identityOf(own: readonly Finding[]): string {
  if (own.some(({ error }) => error)) return "could not be run";
  if (own.some((finding) => finding.check === DRIVEN_CHECK && isFault(finding))) return NOT_DRIVEN;
  if (own.every(({ change }) => change === "vanished")) return "vanished";
  const isCompared = own.some(({ check }) => check === REFERENCE_CHECK);
  return own.find(({ identity }) => identity)?.identity ?? (isCompared ? CONTRACT_ONLY : "");
}

export function auditTable(findings: readonly Finding[]): AuditTable {
  const classes = groupBy(findings, ({ subject }) => subject);
  const checks = [...new Set(findings.map(({ check }) => check))].filter((check) => !IN_WORDS.includes(check));
  const last = (check: string): number => [REFERENCE_CHECK, "baseline"].indexOf(check);
  checks.sort((a, b) => last(a) - last(b));
  const rows = classes.map((own) => {
    const marks = checks.map((check) => markOf(own.filter((finding) => finding.check === check)));
    return { cells: [own[0].subject, identityOf(own), ...marks], failed: own.some(isFailure) };
  });
  const count = (identity: string): number => rows.filter(({ cells }) => cells[1] === identity).length;
  const faults = findings.filter((finding) => isFault(finding) && !finding.error);
  const tally = (words: string, number: number): string[] => (number > 0 ? [`${number} ${words}`] : []);
  const ofClasses = [
    ...tally("with the contract only", count(CONTRACT_ONLY)),
    ...tally(NOT_DRIVEN, count(NOT_DRIVEN)),
    ...tally("could not be run", count("could not be run")),
  ];
  const ofFindings = [
    formatCount(faults.filter(isFailure).length, "new finding"),
    ...tally("known", faults.filter(({ known, waived }) => known && !waived).length),
    ...tally("waived", faults.filter(({ waived }) => waived).length),
  ];
  const subjects = `${formatCount(rows.length, "subject")}${ofClasses.length > 0 ? ` (${ofClasses.join(", ")})` : ""}`;
  return {
    titles: ["", "is", ...checks.map((check) => TITLES.get(check) ?? check)],
    rows,
    totals: `${subjects}: ${ofFindings.join(", ")}.`,
  };
}

const fullName = ({ check, id }: Finding): string => (id === check ? check : `${check}/${id}`);

/** The finding under the name that a waiver gives it. A class that had to be stopped is told in which check. */
export function withFullName(finding: Finding): Finding {
  const { check, error, details } = finding;
  const name = fullName(finding);
  return error && check !== SUBJECT_CHECK
    ? { ...finding, details: [...details, `That was in the check ${name}.`] }
    : { ...finding, check: name };
}

/** What the baseline has and no longer needs, a sentence each. */
export function staleEntries(findings: readonly Finding[]): string[] {
  return findings.filter(isStale).map((finding) => {
    const entry = finding.waived ? `its waiver ("${finding.waived}")` : "its entry";
    return `${finding.subject}/${fullName(finding)} is no longer found, so ${entry} is not needed. --update drops it.`;
  });
}
