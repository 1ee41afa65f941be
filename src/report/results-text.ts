import type { Finding } from "../contract/finding.js";
import type { Results } from "../contract/results.js";
import { formatCount } from "../math/format.js";
import { groupBy } from "../math/group-by.js";
import { isFailure } from "../run/conclude.js";
import { digest } from "./digest.js";
import { distinctFailures, formatFinding, plainText, scopeOf, shellWord, type TerminalOptions } from "./terminal.js";
import { listOf, subjectsIn, tally, verdictOf } from "./wording.js";

/** One claim gives up to three findings: its bound, its rate and its dependence on κ. They are told in full. */
const ONE_CLAIM = 3;

function commandAlone({ subject, check }: Finding): string {
  return `command with --subject ${shellWord(subject)} --only ${check}`;
}

/** Each failure with its cause. One that has no counterexample to replay says how to run it alone, in `alone`'s words. */
export function formatFailures({ findings, command }: Results, options: TerminalOptions, alone = commandAlone): string {
  const canNarrow = findings.length > 1 && ["check", "gate"].includes(command[0]);
  const explain = (finding: Finding): string => {
    const { file, error, change, details } = finding;
    const advice = canNarrow && !file && !error && !change ? [`Replay: the same ${alone(finding)}`] : [];
    return formatFinding({ ...finding, details: [...details, ...advice] }, options);
  };
  return distinctFailures(findings).map(explain).join("\n\n");
}

/** The count of each verdict, and the subjects that failed. */
function totalsOf(results: Results): string {
  const judged = results.findings.filter(({ error }) => !error);
  const broken = subjectsIn(results.findings.filter(({ error }) => error)).length;
  const counts = [tally(judged.map(verdictOf)), broken > 0 && `${formatCount(broken, "subject")} could not be checked`];
  const failed = groupBy(judged.filter(isFailure), ({ subject }) => subject).map(
    (own) => `${own[0].subject} (${listOf(own.map(({ check }) => check))})`,
  );
  const names = failed.length > 0 && results.findings.length > 1 ? ` Failed: ${plainText(listOf(failed))}.` : "";
  return `${scopeOf(results)}${counts.filter(Boolean).join(", ") || "no findings"}.${names}`;
}

/** What passed comes first, as a digest unless `verbose` is set, so that the failures end up next to the prompt. */
export function formatResults(results: Results, options: TerminalOptions = {}): string {
  const passes = results.findings.filter((finding) => !isFailure(finding));
  const verbose = options.verbose || results.findings.length <= ONE_CLAIM;
  const lines = verbose
    ? passes.map((finding) => formatFinding(finding, { ...options, verbose }))
    : digest(passes, options);
  const failures = formatFailures(results, options);
  const hint = verbose || failures ? "" : " --verbose lists each check.";
  return [lines.join("\n"), failures, totalsOf(results) + hint].filter(Boolean).join("\n\n");
}
