import { DRIVEN_CHECK, REFERENCE_CHECK } from "../audit/names.js";
import type { Finding } from "../contract/finding.js";
import type { Results } from "../contract/results.js";
import { groupBy } from "../math/group-by.js";
import { isFailure } from "../run/conclude.js";
import { auditTable, LEGEND, staleEntries, withFullName } from "./audit-table.js";
import { distinctFailures, formatFinding, plainText, scopeOf, type TerminalOptions } from "./terminal.js";
import { subjectsIn } from "./wording.js";

/** The table, then each new finding. With `verbose`, the known findings and all that was skipped come too. */
export function formatAudit(results: Results, options: TerminalOptions = {}): string {
  const { findings } = results;
  const { titles, rows, totals } = auditTable(findings);
  const lines = [titles, ...rows.map(({ cells }) => cells.map(plainText))];
  const widths = titles.map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  const table = lines.map((cells) =>
    cells
      .map((cell, column) => cell.padEnd(widths[column]))
      .join("  ")
      .trimEnd(),
  );
  // A class that is not driven is listed even when the baseline knows of it.
  const isListed = (finding: Finding): boolean =>
    options.verbose
      ? finding.verdict !== "holds" || finding.check === REFERENCE_CHECK
      : finding.check === DRIVEN_CHECK && finding.verdict !== "holds";
  const others = findings.filter((finding) => !isFailure(finding) && isListed(finding));
  const explain = (finding: Finding): string => formatFinding(withFullName(finding), { ...options, verbose: true });
  const noted = findings.filter(({ note }) => note);
  const notes = groupBy(noted, ({ note }) => note).map(
    (same) => `Note on ${subjectsIn(same).join(", ")}: ${same[0].note}`,
  );
  return [
    table.join("\n"),
    LEGEND,
    ...notes.map(plainText),
    ...[...others, ...distinctFailures(findings)].map(explain),
    plainText(staleEntries(findings).join("\n")),
    `${scopeOf(results)}${totals}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
