import { stripVTControlCharacters, styleText } from "node:util";
import { type Finding, VERDICTS, type Verdict } from "../contract/finding.js";
import { describeProved } from "../contract/proved.js";
import type { Results } from "../contract/results.js";
import { formatNumber } from "../math/format.js";
import { isFailure } from "../run/conclude.js";

export interface TerminalOptions {
  /** The target to name in replay commands. */
  target?: string;
  /** Explain the findings that hold, too. */
  verbose?: boolean;
  colour?: boolean;
}

const MARKS: Record<Verdict, [mark: string, colour: "green" | "red" | "yellow" | "gray"]> = {
  certified: ["✓", "green"],
  holds: ["✓", "green"],
  refuted: ["✗", "red"],
  inconclusive: ["?", "yellow"],
  skipped: ["-", "gray"],
};

/** Users' text must not move the cursor or set colours. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, " ");
}

/** One argument, as a person would have to type it. */
export function shellWord(word: string): string {
  if (process.platform === "win32") return /^[\w.:=,/\\-]+$/.test(word) ? word : `"${word.replaceAll('"', '""')}"`;
  return /^[\w.:=,/@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The figure that goes beside a finding that holds. */
function headline({ verdict, ratio, rate, change, proved }: Finding): string {
  const fitted = rate && `${rate.kind === "kappa-exponent" ? "exponent" : rate.kind} ${formatNumber(rate.estimate)}`;
  const parts = [
    verdict === "holds" ? change : verdict,
    fitted ?? (ratio === undefined ? "" : `ratio ${formatNumber(ratio)}`),
  ];
  const range = proved && `proved ${describeProved(proved)}`;
  const text = [parts.filter(Boolean).join(", "), range].filter(Boolean).join("; ");
  return text && `  (${text})`;
}

export function formatFinding(finding: Finding, { target, verbose, colour }: TerminalOptions = {}): string {
  const { subject, check, verdict, statement, details, file, error, change } = finding;
  const [mark, tint] = error ? (["!", "red"] as const) : MARKS[verdict];
  const failed = isFailure(finding);
  const lines = [`${subject}   ${error ? "" : `${check}   `}${statement}${failed ? "" : headline(finding)}`];
  lines.push(
    ...(failed || verbose || (change && change !== "unchanged")
      ? details
      : verdict === "skipped"
        ? details.slice(0, 1)
        : []),
  );
  if (finding.known && verdict !== "holds")
    lines.push(finding.waived ? `Waived: ${finding.waived}` : "Known to the baseline.");
  if (finding.note) lines.push(`Note: ${finding.note}`);
  if (file && finding.script) lines.push(`Script: python ${shellWord(file)}`);
  else if (file)
    lines.push(
      `Replay: npx ratecheck replay ${[file, ...(target && failed ? [target] : [])].map(shellWord).join(" ")}`,
    );
  return `${colour ? styleText(tint, mark) : mark} ${plainText(lines.join("\n")).replaceAll("\n", "\n  ")}`;
}

/** A subject that cannot be run fails each of its checks in the same words, which need saying once. */
export function distinctFailures(findings: readonly Finding[]): Finding[] {
  const seen = new Set<string>();
  return findings.filter(isFailure).filter(({ subject, error, details }) => {
    const key = `${subject}\n${details[0]?.replace(/\d+/g, "")}`;
    return !error || (!seen.has(key) && seen.add(key));
  });
}

/** A subject's checks that were skipped for one reason take one entry. */
function foldSkipped(findings: readonly Finding[]): Finding[] {
  const reasonOf = ({ subject, verdict, details }: Finding): string | false =>
    verdict === "skipped" && subject + details[0];
  const counts = new Map<string | false, number>();
  for (const finding of findings) counts.set(reasonOf(finding), (counts.get(reasonOf(finding)) ?? 0) + 1);
  return findings.flatMap((finding) => {
    const reason = reasonOf(finding);
    const count = reason ? (counts.get(reason) as number) : 1;
    counts.set(reason, 0);
    if (count <= 1) return count === 1 ? finding : [];
    return { ...finding, statement: `${finding.statement}, and ${count - 1} more` };
  });
}

/** The words that open the totals of a run that is not whole. */
export function scopeOf({ partial, shard }: Results): string {
  return `${shard ? `Shard ${shard.index}/${shard.count}: ` : ""}${partial ? "Interrupted, so incomplete: " : ""}`;
}

/** What holds comes first, so that failures end up next to the prompt. */
export function formatResults(results: Results, options: TerminalOptions = {}): string {
  const { findings } = results;
  const passes = findings.filter((finding) => !isFailure(finding));
  const verbose = options.verbose || findings.length <= 3;
  const failures = distinctFailures(findings);
  const counts = VERDICTS.map(
    (verdict) => [findings.filter((f) => f.verdict === verdict && !f.error).length, verdict] as const,
  )
    .filter(([count]) => count > 0)
    .map(([count, verdict]) => `${count} ${verdict === "holds" && count > 1 ? "hold" : verdict}`);
  const broken = new Set(findings.filter(({ error }) => error).map(({ subject }) => subject)).size;
  if (broken > 0) counts.push(`${broken} ${broken === 1 ? "subject" : "subjects"} could not be checked`);
  return [
    (verbose ? passes : foldSkipped(passes))
      .map((finding) => formatFinding(finding, { ...options, verbose }))
      .join("\n"),
    ...failures.map((finding) => formatFinding(finding, options)),
    `${scopeOf(results)}${counts.join(", ") || "no findings"}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
