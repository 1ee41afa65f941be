import type { Finding } from "../../contract/finding.js";
import { auditTable, isKnownFault, LEGEND, staleEntries, withFullName } from "../audit-table.js";
import { type Block, type Table, text } from "../document.js";
import { typesetText } from "../notation.js";

/** These widths are shares of the page's width. */
const [NAME_WIDTH, IDENTITY_WIDTH] = [0.19, 0.15];

const MEANINGS = new Map([
  ["is", "the built-in that it matches, or “contract only” if no built-in was compared with it"],
  ["descent", "it lowers a quadratic"],
  ["finite", "it stays finite on awkward inputs"],
  ["setting", "each setting acts as it should"],
  ["group", "a group's own settings act as the constructor's"],
  ["state", "it repeats and resumes a run"],
  ["invariance", "it takes the same steps on an equivalent problem"],
  ["schedule", "its rate keeps to the limits that it was given"],
  ["reference", "it follows the built-in step by step"],
  ["baseline", "it behaves as it did when the baseline was recorded"],
]);

function knownTable(findings: readonly Finding[]): Table[] {
  const rows = findings
    .filter(isKnownFault)
    .map(withFullName)
    .map(({ subject, check, details: [found = ""], waived }) => ({
      cells: [subject, check, `${typesetText(found.split("\n")[0])}${waived ? ` Waived: ${waived}` : ""}`],
    }));
  const columns = [
    { title: "Subject", width: NAME_WIDTH },
    { title: "Check", width: NAME_WIDTH },
    { title: "What was found", width: 1 - 2 * NAME_WIDTH },
  ];
  const caption = "The baseline already knows of these faults, so they do not fail the audit.";
  return rows.length > 0 ? [{ kind: "table", caption, columns, rows }] : [];
}

/** An audit's totals, its table of classes against checks, and the faults that its baseline knows of. */
export function auditOverview(findings: readonly Finding[]): Block[] {
  const { titles, rows, totals } = auditTable(findings);
  const marks = (1 - NAME_WIDTH - IDENTITY_WIDTH) / Math.max(1, titles.length - 2);
  const caption = `Each subject against each check: ${LEGEND.replaceAll("   ", ", ")}.`;
  const meanings = titles.flatMap((title) => (MEANINGS.has(title) ? `“${title}”: ${MEANINGS.get(title)}` : []));
  return [
    text(totals),
    {
      kind: "table",
      caption,
      columns: titles.map((title, k) => ({ title, width: [NAME_WIDTH, IDENTITY_WIDTH][k] ?? marks })),
      rows: rows.map(({ cells, failed }) => ({ cells, alarm: failed })),
    },
    text(`What each column says of a subject. ${meanings.join("; ")}.`, "note"),
    ...knownTable(findings),
    ...staleEntries(findings).map((entry) => text(entry, "note")),
  ];
}
