import type { Finding } from "../../contract/finding.js";
import { auditTable, staleEntries } from "../audit-table.js";
import { type Block, text } from "../document.js";

/** These widths are shares of the page's width. */
const [NAME_WIDTH, IDENTITY_WIDTH] = [0.19, 0.15];

/** An audit's totals, and its table of classes against checks. */
export function auditOverview(findings: readonly Finding[]): Block[] {
  const { titles, rows, totals } = auditTable(findings);
  const marks = (1 - NAME_WIDTH - IDENTITY_WIDTH) / Math.max(1, titles.length - 2);
  const caption =
    "Each subject against each check: ✓ holds, ✗ new findings, ! known, ~ waived, · nothing could be judged.";
  return [
    text(totals),
    {
      kind: "table",
      caption,
      columns: titles.map((title, k) => ({ title, width: [NAME_WIDTH, IDENTITY_WIDTH][k] ?? marks })),
      rows: rows.map(({ cells, failed }) => ({ cells, alarm: failed })),
    },
    ...staleEntries(findings).map((entry) => text(entry, "note")),
  ];
}
