import type { Finding } from "../contract/finding.js";
import type { Results } from "../contract/results.js";
import { groupBy } from "../math/group-by.js";
import { exitStatus, isFailure } from "../run/conclude.js";
import { auditTable, isAudit, LEGEND, staleEntries, withFullName } from "./audit-table.js";
import { distinctFailures, formatFinding, plainText } from "./terminal.js";

/** A comment on a pull request may have 65,536 characters. */
const MOST_FAILURES = 40;
const MOST_ROWS = 200;
const MOST_SCRIPTS = 10;

const CHANGES: Record<NonNullable<Finding["change"]>, string> = {
  unchanged: "unchanged",
  changed: "changed, no worse",
  regressed: "**regressed**",
  new: "new",
  vanished: "vanished",
};

/** A fence has more backticks than any run of them in the text, so that nothing in it is markup, a mention or a link. */
function fenceFor(text: string, least: number): string {
  return "`".repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)));
}

function fenced(text: string, language: string): string {
  return `${fenceFor(text, 3)}${language}\n${text}\n${fenceFor(text, 3)}`;
}

function cell(text: string): string {
  const line = plainText(text).replace(/\s+/g, " ").replace(/\\*\|/g, "\\|");
  return `${fenceFor(line, 1)} ${line} ${fenceFor(line, 1)}`;
}

function gateTable(findings: readonly Finding[]): string[] {
  const rows = groupBy(findings, ({ subject }) => subject).map((own) => {
    const baseline = own.find(({ change }) => change);
    const checks = own.filter(({ change, verdict }) => !change && verdict !== "skipped");
    const failed = checks.filter(isFailure).length;
    const accepted = baseline?.verdict === "holds" && baseline.change !== "unchanged" ? ", accepted" : "";
    const change = baseline?.change ? CHANGES[baseline.change] + accepted : "not compared";
    const text = `| ${cell(own[0].subject)} | ${change} | ${checks.length - failed} | ${failed > 0 ? `**${failed}**` : 0} |`;
    return { text, failed: own.some(isFailure) };
  });
  return [
    "| Subject | Against the baseline | Checks passed | Failed |",
    "|---|---|---|---|",
    ...rows.toSorted((a, b) => Number(b.failed) - Number(a.failed)).map(({ text }) => text),
  ];
}

/** The table is cut to the classes that fail once it would crowd out the findings. */
function auditSummary(findings: readonly Finding[]): string[] {
  const { titles, rows, totals } = auditTable(findings);
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const shown = rows.filter(({ failed }) => failed || rows.length <= MOST_ROWS).slice(0, MOST_ROWS);
  const body = shown.map(({ cells: [name, ...rest] }) => line([cell(name), ...rest]));
  const table = body.length > 0 ? [line(titles), line(titles.map(() => "---")), ...body, "", LEGEND] : [];
  return [totals, "", ...table, ...staleEntries(findings).flatMap((entry) => ["", cell(entry)])];
}

export function toMarkdown(results: Results, target?: string): string {
  const { findings, partial } = results;
  const table = isAudit(results) ? auditSummary(findings) : gateTable(findings);
  const failures = distinctFailures(findings);
  const blocks = failures.slice(0, MOST_FAILURES).map((finding, position) => {
    const block = fenced(formatFinding(isAudit(results) ? withFullName(finding) : finding, { target }), "text");
    if (!finding.script || position >= MOST_SCRIPTS) return block;
    return `${block}\n\n<details><summary>The script</summary>\n\n${fenced(finding.script.trimEnd(), "python")}\n\n</details>`;
  });
  const heading = `## ratecheck: ${partial ? "interrupted" : exitStatus(results) === 0 ? "passed" : "failed"}`;
  const more = failures.length > MOST_FAILURES ? [`And ${failures.length - MOST_FAILURES} more failures.`] : [];
  return `${[heading, table.join("\n"), ...blocks, ...more].join("\n\n")}\n`;
}
