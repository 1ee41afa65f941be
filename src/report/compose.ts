import type { CifarResults } from "../cifar/results.js";
import type { Finding } from "../contract/finding.js";
import type { Results } from "../contract/results.js";
import { formatCount } from "../math/format.js";
import { groupBy } from "../math/group-by.js";
import { isFailure } from "../run/conclude.js";
import { isAudit } from "./audit-table.js";
import { type Block, type Heading, heading, numberFloats, numberHeadings, type Text, text } from "./document.js";
import { auditOverview } from "./sections/audit.js";
import { cifarSections } from "./sections/cifar.js";
import { commandLine, type Entry, entriesOf } from "./sections/entries.js";
import { equationSections } from "./sections/equations.js";
import { claimSections, failureSections, gallery, isSchedulePicture, scheduleGallery } from "./sections/findings.js";
import { headlineFigures } from "./sections/headline.js";
import { answerOf, claimsTable, routineTable, summaryTable } from "./sections/summary.js";
import { listOf } from "./wording.js";

export type Reportable = Results | CifarResults;

const NOTATION =
  "xₜ is the iterate after t steps of a run of T, x* a minimiser and f* the least value. R bounds ‖x₀ − x*‖ and Δ₀ is " +
  "f(x₀) − f*. L is the smoothness, μ the strong convexity and κ = L/μ. G bounds the subgradients and σ the noise. " +
  "η is the learning rate, β the momentum and b the batch size. θₖ, also written θ(k), is Nesterov's sequence. " +
  "In plain text, “previous” is the left side one step earlier. A claim that holds has no counterexample among the problems tried; " +
  "one that is certified has a verified proof, at the steps and values of κ listed.";

/** Headings for the kinds of check whose findings have pictures. Any other is headed by its name. */
const TITLES = new Map([
  ["trap", "Printed statements that are false"],
  ["phenomenon", "Phenomena"],
  ["worked-example", "Worked examples"],
  ["baseline", "Before and after"],
]);

function circumstances(source: Reportable): string {
  const { versions, shard } = source;
  const seeds = "seed" in source ? [source.seed] : source.runs.map(({ seed }) => seed);
  const part = shard
    ? ` This is only shard ${shard.index} of ${shard.count}.`
    : "partial" in source
      ? " The run was interrupted."
      : "";
  return `Seed ${listOf(seeds.map(String))}, ratecheck ${versions.ratecheck}, Node ${versions.node}.${part}`;
}

function provenance(sources: readonly Reportable[]): Text[] {
  return groupBy(sources, circumstances).flatMap((same) => [
    text(`${circumstances(same[0])} To reproduce:`),
    ...same.map(({ command }) => commandLine(command)),
  ]);
}

const section = (title: string, blocks: Block[]): Block[] => (blocks.length > 0 ? [heading(1, title), ...blocks] : []);

const isTrap = ({ findings }: Entry): boolean => findings[0].check === "trap";

/** A section for each kind of check. */
function galleries(entries: readonly Entry[]): Block[] {
  return groupBy(entries, ({ findings }) => findings[0].check).flatMap((own) => {
    const [{ check }] = own[0].findings;
    const title = heading(1, TITLES.get(check) ?? check.charAt(0).toUpperCase() + check.slice(1).replaceAll("-", " "));
    for (const entry of own) entry.section = title;
    return [title, ...gallery(own)];
  });
}

/** Arranges results for a reader: the answer, the failures, the pictures, and last the checks that need only a row. */
export function compose(sources: readonly Reportable[]): { title: string; blocks: Block[] } {
  const findings = sources.flatMap((source) => source.findings);
  // An audit has a table of its own, so only its failures need more.
  const audits = sources.filter(isAudit);
  const audited = new Set(audits.flatMap((source) => source.findings));
  const entries = entriesOf(findings.filter((finding) => !audited.has(finding) || isFailure(finding)));
  const passed = entries.filter(({ failed }) => !failed);
  const unclaimed = passed.filter(({ claimKey }) => !claimKey);
  const pictured = unclaimed.filter((entry) => entry.findings[0].plots?.length && !isSchedulePicture(entry));
  // In a table, "holds" beside a false statement would read as its opposite.
  const traps = unclaimed.filter((entry) => isTrap(entry) && entry.verdict !== "skipped");
  const routine = unclaimed.filter((entry) => !pictured.includes(entry) && !traps.includes(entry));
  const claims = claimSections(passed.filter(({ claimKey }) => claimKey));
  const targetOf = (finding: Finding): string[] => {
    const { command } = sources.find((source) => source.findings.includes(finding)) as Reportable;
    return command.filter((word) => /^[^-].*\.([cm]?[jt]s|py)$/.test(word)).slice(0, 1);
  };
  const body = [
    ...section(
      "Failures",
      failureSections(
        entries.filter(({ failed }) => failed),
        targetOf,
      ),
    ),
    ...section("Rates at a glance", headlineFigures(findings)),
    ...galleries(pictured.filter((entry) => !isTrap(entry))),
    ...section("Schedules", scheduleGallery(unclaimed.filter(isSchedulePicture))),
    ...sources.flatMap((source) => ("runs" in source ? cifarSections(source) : [])),
    ...section("Claims", claims.length > 0 ? [text(NOTATION), ...claims] : []),
    ...galleries(traps),
    ...section("Equations", equationSections(findings)),
  ];
  const appendix = heading(1, "Tables of checks");
  // Tables quote the numbers of sections, so those are given first.
  numberHeadings([...body, appendix]);
  const summary = summaryTable(entries);
  const tables = [...(summary.isAbridged ? [claimsTable(entries)] : []), routineTable(routine)];
  const filled = tables.filter(({ rows }) => rows.length > 0);
  if (filled.length > 0) body.push(appendix, ...filled);

  const subjects = new Set(findings.map(({ subject }) => subject));
  const title = `Convergence report: ${subjects.size === 0 || subjects.size > 3 ? formatCount(subjects.size, "subject") : listOf([...subjects]).slice(0, 100)}`;
  const headings = body.filter((block): block is Heading => block.kind === "heading" && block.level === 1);
  const blocks: Block[] = [
    text(title, "title"),
    answerOf(
      findings,
      sources.some((source) => source.shard || "partial" in source),
    ),
    ...audits.flatMap((source) => auditOverview(source.findings)),
    ...(summary.table.rows.length > 0 ? [summary.table] : []),
    ...provenance(sources),
    ...(headings.length > 3 ? [{ kind: "contents" as const, headings }] : []),
    ...body,
  ];
  numberFloats(blocks);
  return { title, blocks };
}
