import type { Finding } from "../../contract/finding.js";
import { describeProved } from "../../contract/proved.js";
import { formatCount } from "../../math/format.js";
import { groupBy } from "../../math/group-by.js";
import { isFailure } from "../../run/conclude.js";
import { isKnownFault } from "../audit-table.js";
import { type Table, type Text, text } from "../document.js";
import { inPlainTerms } from "../misprints.js";
import { typesetNumber, typesetText } from "../notation.js";
import { listOf, subjectsIn, tally, verdictOf } from "../wording.js";
import { describeRate, type Entry, PRECEDENCE, statementOf } from "./entries.js";

type Row = Table["rows"][number];

const COLUMNS: Table["columns"] = [
  { title: "Subject", width: 0.168 },
  { title: "Claim", width: 0.357 },
  { title: "Verdict", width: 0.115 },
  { title: "Closest ratio", width: 0.095 },
  { title: "Fitted rate (interval)", width: 0.22 },
  { title: "§", width: 0.045, right: true },
];
const LONGEST_CELL = 220;
/** The first table has no more rows than leave room under it for the first failure. */
const MOST_FIRST_ROWS = 12;

const shortened = (cell: string): string => (cell.length > LONGEST_CELL ? `${cell.slice(0, LONGEST_CELL)}…` : cell);

export function answerOf(findings: readonly Finding[], incomplete: boolean): Text {
  const failed = findings.filter(isFailure).length;
  const all = formatCount(findings.length, "check");
  const passed = findings.some(({ verdict }) => verdict !== "skipped");
  const opening = incomplete
    ? "This run is incomplete"
    : failed > 0
      ? `${failed} of ${all} failed`
      : passed
        ? `No ${findings.some(isKnownFault) ? "new " : ""}failure in ${all}`
        : "Nothing was checked";
  if (!incomplete && findings.length > 1 && findings.every(({ verdict }) => verdict === "holds")) {
    return { kind: "text", style: "answer", text: `All ${all} hold.` };
  }
  const answer = findings.length > 0 ? `${opening}: ${tally(findings.map(verdictOf))}.` : `${opening}.`;
  return { kind: "text", style: "answer", alarm: incomplete || failed > 0 || !passed, text: answer };
}

const MEANINGS = [
  ["refuted", "“Refuted” means that a counterexample was found."],
  ["inconclusive", "“Inconclusive” means that the claim was neither refuted nor confirmed."],
  ["certified", "“Certified” means proved for a whole class of problems."],
  ["holds", "“Holds” means only that no input tried broke the claim."],
];

export function meaningOfVerdicts(findings: readonly Finding[]): Text[] {
  const verdicts = new Set(findings.map(verdictOf));
  const meanings = MEANINGS.flatMap(([verdict, meaning]) => (verdicts.has(verdict) ? meaning : []));
  return meanings.length > 0 ? [text(meanings.join(" "), "note")] : [];
}

function describeRatio(ratio: number, failed: boolean): string {
  if (ratio < 0.1 || ratio > 1e4) return typesetNumber(ratio, 2);
  // A refutation must not be rounded to 1.
  return typesetNumber(ratio, failed && Math.abs(ratio - 1) < 1e-3 ? 7 : 4);
}

/** One claim, with the subjects that have the same verdict on it. */
function rowOf(entries: Entry[]): Row {
  const findings = entries.flatMap((entry) => entry.findings);
  const [{ failed, verdict, section }] = entries;
  const shown = inPlainTerms(findings.find(isFailure) ?? findings[0]);
  const ratios = findings.flatMap(({ ratio }) => ratio ?? []);
  const rates = entries[0].findings.flatMap(({ rate }) => (rate ? [describeRate(rate)] : []));
  const statement = shown.claim || shown.error ? statementOf(shown) : `${shown.check}: ${statementOf(shown)}`;
  const { proved } = findings.find((finding) => finding.verdict === verdict) ?? shown;
  const cells = [
    listOf(entries.map(({ subject }) => subject)),
    proved ? `${statement}. Proved ${typesetText(describeProved(proved))}` : statement,
    failed ? verdictOf(shown) : verdict,
    ratios.length > 0 ? describeRatio(Math.max(...ratios), failed) : "",
    rates.join("; "),
    section?.number ?? "",
  ];
  return {
    cells: cells.map(shortened),
    alarm: failed,
    link: section,
  };
}

function remainderRow(entries: Entry[], noun: string): Row[] {
  if (entries.length === 0) return [];
  const findings = entries.flatMap((entry) => entry.findings);
  const subjects = subjectsIn(entries);
  const who = subjects.length > 2 ? formatCount(subjects.length, "subject") : listOf(subjects);
  const what = `${formatCount(entries.length, noun)} (${listOf(
    findings.map(({ check }) => check),
    8,
  )})`;
  const verdicts = tally(
    entries.map((entry) => (entry.failed ? verdictOf(entry.findings.find(isFailure) as Finding) : entry.verdict)),
  );
  return [{ cells: [who, what, verdicts, "", "", ""], alarm: entries[0].failed }];
}

/** Subjects share a row only where every figure in it is the same for each. */
function rowGroups(entries: readonly Entry[]): Entry[][] {
  // The failures come first, then the fitted rates, and then the other claims.
  const rank = ({ verdict, failed, findings }: Entry): number =>
    failed
      ? PRECEDENCE.indexOf(verdict)
      : PRECEDENCE.length + [findings.some(({ rate }) => rate), findings[0].claim, true].findIndex(Boolean);
  const key = (entry: Entry): string => JSON.stringify([entry.claimKey, rowOf([entry]).cells.slice(1)]);
  return groupBy(
    entries.toSorted((a, b) => rank(a) - rank(b)),
    key,
  );
}

/** A table of the columns that any row fills. */
function tableOf(opening: string, rows: Row[]): Table[] {
  const used = COLUMNS.map((_, j) => rows.some(({ cells }) => cells[j] !== ""));
  const spare = COLUMNS.reduce((sum, { width }, j) => sum + (used[j] ? 0 : width), 0);
  const table: Table = {
    kind: "table",
    caption: `${opening}${used[3] ? "; a ratio of 1 means that the error just met its bound" : ""}.`,
    columns: COLUMNS.filter((_, j) => used[j]).map((column) =>
      column.title === "Claim" ? { ...column, width: column.width + spare } : column,
    ),
    rows: rows.map((row) => ({ ...row, cells: row.cells.filter((_, j) => used[j]) })),
  };
  return rows.length > 0 ? [table] : [];
}

/** The table that opens a report: the failures, then the other entries, and a count of those that do not fit. */
export function summaryTable(entries: readonly Entry[]): Table[] {
  const groups = rowGroups(entries);
  const left = groups.slice(MOST_FIRST_ROWS).flat();
  const [failed, passed] = [true, false].map((wanted) => left.filter((entry) => entry.failed === wanted));
  return tableOf(entries.every((entry) => entry.failed) ? "What failed" : "What was checked, with any failures first", [
    ...groups.slice(0, MOST_FIRST_ROWS).map(rowOf),
    ...remainderRow(failed, "more failure"),
    ...remainderRow(passed, "more check"),
  ]);
}

export function testedTable(entries: readonly Entry[]): Table[] {
  const rows = groupBy(entries, ({ claimKey }) => claimKey)
    .flatMap(rowGroups)
    .map(rowOf);
  const withoutVerdict = (row: Row): Row => ({ ...row, cells: row.cells.with(2, "") });
  return tableOf("These claims held on every problem tried", rows.map(withoutVerdict));
}

/** A row for each proof, with the subjects that share it. */
export function provedTable(entries: readonly Entry[]): Table[] {
  const proofs = entries.flatMap((entry) =>
    entry.findings.filter(({ verdict }) => verdict === "certified").map((finding) => ({ entry, finding })),
  );
  const isAmbiguous = ({ subject, statement, claim }: Finding): boolean =>
    proofs.some(
      ({ finding }) =>
        finding.subject === subject && finding.statement === statement && finding.claim?.id !== claim?.id,
    );
  const ordered = groupBy(proofs, ({ entry }) => entry.claimKey).flat();
  const rows = groupBy(ordered, ({ entry, finding }) =>
    JSON.stringify([entry.claimKey, finding.statement, finding.proved]),
  ).map((same): Row => {
    const [{ entry, finding }] = same;
    const cells = [
      listOf(same.map(({ entry }) => entry.subject)),
      // That a rate is tight is only ever tested.
      statementOf(finding).replace(/, tight$/, "") + (isAmbiguous(finding) ? ` (${finding.claim?.id})` : ""),
      finding.proved ? describeProved(finding.proved) : finding.claim ? "as its section says" : "at that step",
      entry.section?.number ?? "",
    ];
    return { cells: cells.map(shortened), link: entry.section };
  });
  const columns: Table["columns"] = [
    { title: "Subject", width: 0.2 },
    { title: "Claim", width: 0.475 },
    { title: "Proved", width: 0.275 },
    { title: "§", width: 0.05, right: true },
  ];
  const caption = "Each of these claims is proved on its whole class, at the settings that its section gives.";
  return rows.length > 0 ? [{ kind: "table", caption, columns, rows }] : [];
}

/** Of the subjects that share a row, this many are named. */
const MOST_NAMES = 7;

/** The findings that have no claim. Those that differ only in their subject share a row. */
export function routineTable(entries: readonly Entry[]): Table[] {
  const findings = groupBy(
    entries.flatMap((entry) => entry.findings),
    ({ check }) => check,
  ).flat();
  const reason = ({ verdict, details }: Finding): string => (verdict === "skipped" ? (details[0] ?? "") : "");
  const rows = groupBy(findings, (finding) =>
    JSON.stringify([finding.check, finding.statement, finding.verdict, reason(finding)]),
  ).map((same) => {
    const [first] = same;
    const result = same.every(({ details }) => details[0] === first.details[0]) ? (first.details[0] ?? "") : "";
    const subjects = listOf(
      same.map(({ subject }) => subject),
      MOST_NAMES,
    );
    return { cells: [first.check, subjects, `${statementOf(first)}. ${typesetText(result)}`.trim(), first.verdict] };
  });
  const columns = [
    { title: "Check", width: 0.135 },
    { title: "Subjects", width: 0.225 },
    { title: "What was tested", width: 0.56 },
    { title: "Verdict", width: 0.08 },
  ];
  const caption = "These checks held on the inputs tried, or were skipped for the reason given.";
  return rows.length > 0 ? [{ kind: "table", caption, columns, rows }] : [];
}
