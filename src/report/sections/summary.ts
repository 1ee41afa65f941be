import type { Finding } from "../../contract/finding.js";
import { describeProved } from "../../contract/proved.js";
import { formatCount } from "../../math/format.js";
import { groupBy } from "../../math/group-by.js";
import { isFailure } from "../../run/conclude.js";
import type { Table, Text } from "../document.js";
import { typesetNumber } from "../notation.js";
import { heightOfRow } from "../pdf/tables.js";
import { listOf, tally, verdictOf } from "../wording.js";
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
/** In points: the rows that leave room on the first page for three rows of totals, the command and the contents. */
const FIRST_PAGE_ROOM = 455;
const LONGEST_CELL = 220;

export function answerOf(findings: readonly Finding[], incomplete: boolean): Text {
  const failed = findings.filter(isFailure).length;
  const all = formatCount(findings.length, "check");
  const passed = findings.some(({ verdict }) => verdict !== "skipped");
  const opening = incomplete
    ? "This run is incomplete"
    : failed > 0
      ? `${failed} of ${all} failed`
      : passed
        ? `No failure in ${all}`
        : "Nothing was checked";
  if (!incomplete && findings.length > 1 && findings.every(({ verdict }) => verdict === "holds")) {
    return { kind: "text", style: "answer", text: `All ${all} hold.` };
  }
  const text = findings.length > 0 ? `${opening}: ${tally(findings.map(verdictOf))}.` : `${opening}.`;
  return { kind: "text", style: "answer", alarm: incomplete || failed > 0 || !passed, text };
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
  const shown = findings.find(isFailure) ?? findings[0];
  const ratios = findings.flatMap(({ ratio }) => ratio ?? []);
  const rates = entries[0].findings.flatMap(({ rate }) => (rate ? [describeRate(rate)] : []));
  const statement = shown.claim || shown.error ? statementOf(shown) : `${shown.check}: ${statementOf(shown)}`;
  const { proved } = findings.find((finding) => finding.verdict === verdict) ?? shown;
  const cells = [
    listOf(entries.map(({ subject }) => subject)),
    proved ? `${statement}. Proved ${describeProved(proved)}` : statement,
    failed ? verdictOf(shown) : verdict,
    ratios.length > 0 ? describeRatio(Math.max(...ratios), failed) : "",
    rates.join("; "),
    section?.number ?? "",
  ];
  return {
    cells: cells.map((cell) => (cell.length > LONGEST_CELL ? `${cell.slice(0, LONGEST_CELL)}…` : cell)),
    alarm: failed,
    link: section,
  };
}

function remainderRow(entries: Entry[], noun: string): Row[] {
  if (entries.length === 0) return [];
  const findings = entries.flatMap((entry) => entry.findings);
  const subjects = new Set(entries.map(({ subject }) => subject));
  const who = subjects.size > 2 ? formatCount(subjects.size, "subject") : listOf([...subjects]);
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
  const rank = ({ verdict, failed, findings }: Entry): number =>
    failed
      ? PRECEDENCE.indexOf(verdict)
      : verdict === "skipped"
        ? 5
        : findings.some(({ rate }) => rate)
          ? 2
          : findings[0].claim
            ? 3
            : 4;
  const key = (entry: Entry): string => JSON.stringify([entry.claimKey, rowOf([entry]).cells.slice(1)]);
  return groupBy(
    entries.toSorted((a, b) => rank(a) - rank(b)),
    key,
  );
}

const EXPLANATION =
  "The closest ratio is the largest measured error as a multiple of its bound, and a slope is the fitted exponent of t.";

/** The first page's table: failures, then claims with a fitted rate, then the rest, for as long as there is room. */
export function summaryTable(entries: readonly Entry[]): { table: Table; isAbridged: boolean } {
  const rows: Row[] = [];
  const left: Entry[] = [];
  let height = 0;
  for (const group of rowGroups(entries)) {
    const row = rowOf(group);
    height += heightOfRow(row.cells, COLUMNS);
    if (height <= FIRST_PAGE_ROOM || rows.length === 0) rows.push(row);
    else left.push(...group);
  }
  const passed = left.filter(({ failed }) => !failed);
  rows.push(
    ...remainderRow(
      left.filter(({ failed }) => failed),
      "more failure",
    ),
    ...remainderRow(
      passed.filter(({ claimKey }) => claimKey),
      "more claim",
    ),
    ...remainderRow(
      passed.filter(({ claimKey }) => !claimKey),
      "other check",
    ),
  );
  const rest = left.length > 0 ? " The last section lists every check." : "";
  const caption = `Subjects against claims, failures first. ${EXPLANATION}${rest}`;
  return { table: { kind: "table", caption, columns: COLUMNS, rows }, isAbridged: left.length > 0 };
}

/** Every claim and every failure. */
export function claimsTable(entries: readonly Entry[]): Table {
  const rows = rowGroups(entries.filter(({ claimKey, failed }) => claimKey || failed)).map(rowOf);
  return { kind: "table", caption: `Every claim. ${EXPLANATION}`, columns: COLUMNS, rows };
}

/** The findings that need no more than a row. Those that differ only in their subject share one. */
export function routineTable(entries: readonly Entry[]): Table {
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
    const told = statementOf({ ...first, statement: `${first.statement}${result && `. ${result}`}` });
    return {
      cells: [
        first.check,
        listOf(
          same.map(({ subject }) => subject),
          60,
        ),
        told,
        first.verdict,
      ],
    };
  });
  const columns = [
    { title: "Check", width: 0.135 },
    { title: "Subjects", width: 0.295 },
    { title: "What was tested", width: 0.49 },
    { title: "Verdict", width: 0.08 },
  ];
  return {
    kind: "table",
    caption: "Checks that were skipped, or that held and have no claim or picture.",
    columns,
    rows,
  };
}
