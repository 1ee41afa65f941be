import type { CifarResults } from "../cifar/results.js";
import type { Finding } from "../contract/finding.js";
import type { Results } from "../contract/results.js";
import { formatCount } from "../math/format.js";
import { groupBy } from "../math/group-by.js";
import { isFailure } from "../run/conclude.js";
import { isAudit } from "./audit-table.js";
import { type Block, type Heading, numberFloats, numberHeadings, section, type Text, text } from "./document.js";
import { isTrap } from "./misprints.js";
import { auditOverview } from "./sections/audit.js";
import { cifarSections, isConclusion } from "./sections/cifar.js";
import { claimSections } from "./sections/claims.js";
import { commandLine, entriesOf } from "./sections/entries.js";
import { equationSections } from "./sections/equations.js";
import { failureSections, scriptSections } from "./sections/failures.js";
import { galleries, misprintSections } from "./sections/galleries.js";
import { fourRates } from "./sections/headline.js";
import { answerOf, meaningOfVerdicts, routineTable, summaryTable } from "./sections/summary.js";
import { listOf, subjectsIn, tally } from "./wording.js";

export type Reportable = Results | CifarResults;

/** A report on more claims than this opens each part with a table, and gives a claim one figure. */
const FEW_CLAIMS = 12;
const LONGEST_TITLE = 120;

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

function describeConclusions(conclusions: readonly Finding[]): Text[] {
  const verdicts = conclusions.flatMap(({ verdict }) => (verdict === "skipped" ? [] : verdict));
  return verdicts.length > 0
    ? [text(`The published conclusions on CIFAR-10 are judged apart: ${tally(verdicts)}.`)]
    : [];
}

function titleOf(sources: readonly Reportable[], findings: readonly Finding[]): string {
  const subjects = subjectsIn(findings);
  const isCounted = subjects.length === 0 || subjects.length > 3;
  const who = isCounted ? formatCount(subjects.length, "subject") : listOf(subjects);
  const isAll = (test: (source: Reportable) => boolean): boolean => sources.length > 0 && sources.every(test);
  const title = isAll(isAudit)
    ? `Audit of ${listOf(
        sources.map(({ command }) => command[1]),
        3,
      )}`
    : `${isAll((source) => "runs" in source) ? "CIFAR-10" : "Convergence"} report: ${who}`;
  return title.slice(0, LONGEST_TITLE);
}

/** Arranges results for a reader: the answer, any failures, the four rates, the proofs, and then all the rest. */
export function compose(sources: readonly Reportable[]): { title: string; blocks: Block[] } {
  const all = sources.flatMap((source) => source.findings);
  const findings = all.filter((finding) => !isConclusion(finding));
  // An audit has a table of its own, so only its failures need more.
  const audits = sources.filter(isAudit);
  const audited = new Set(audits.flatMap((source) => source.findings));
  const entries = entriesOf(findings.filter((finding) => !audited.has(finding) || isFailure(finding)));
  const failed = entries.filter((entry) => entry.failed);
  const claimed = entries.filter(({ failed, claimKey }) => !failed && claimKey);
  // In a table, "holds" beside a misprint would read as its opposite.
  const traps = entries.filter(({ verdict, findings }) => verdict === "holds" && isTrap(findings[0]));
  const routine = entries.filter((entry) => !entry.failed && !entry.claimKey && !traps.includes(entry));
  const isLong = claimed.length > FEW_CLAIMS;
  const targetOf = (finding: Finding): string[] => {
    const { command } = sources.find((source) => source.findings.includes(finding)) as Reportable;
    return command.filter((word) => /^[^-].*\.([cm]?[jt]s|py)$/.test(word)).slice(0, 1);
  };
  const parts = [
    ...section("Failures", failureSections(failed, targetOf)),
    ...section("The four rates", fourRates(findings)),
    ...claimSections(claimed, isLong),
    ...section("Misprints that are rejected", misprintSections(traps)),
    ...galleries(routine.filter(({ findings }) => findings[0].plots?.length)),
    ...sources.flatMap((source) => ("runs" in source ? cifarSections(source) : [])),
    ...section("Equations", equationSections(findings)),
    ...section("Other checks", routineTable(routine)),
    ...section("Scripts that show the failures", scriptSections(failed)),
  ];
  numberHeadings(parts.filter((part) => typeof part !== "function"));
  const body = parts.flatMap((part) => (typeof part === "function" ? part() : part));

  const title = titleOf(sources, findings);
  const headings = body.filter((block): block is Heading => block.kind === "heading" && block.level === 1);
  const isIncomplete = sources.some((source) => source.shard || "partial" in source);
  const blocks: Block[] = [
    text(title, "title"),
    answerOf(findings, isIncomplete),
    ...describeConclusions(all.filter(isConclusion)),
    ...meaningOfVerdicts(findings),
    ...provenance(sources),
    ...audits.flatMap((source) => auditOverview(source.findings)),
    ...summaryTable(isLong ? failed : [...failed, ...claimed]),
    ...(headings.length > 4 ? [{ kind: "contents" as const, headings }] : []),
    ...body,
  ];
  numberFloats(blocks);
  return { title, blocks };
}
