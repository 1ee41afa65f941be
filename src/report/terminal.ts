import { stripVTControlCharacters, styleText } from "node:util";
import { type Finding, MARKS } from "../contract/finding.js";
import { describeProved } from "../contract/proved.js";
import type { Results } from "../contract/results.js";
import { formatNumber, posixWord } from "../math/format.js";
import { isFailure } from "../run/conclude.js";
import { inPlainTerms } from "./misprints.js";

export interface TerminalOptions {
  /** The target to name in replay commands. */
  target?: string;
  /** List every finding, and explain those that hold too. */
  verbose?: boolean;
  colour?: boolean;
}

/** Users' text must not move the cursor or set colours. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, " ");
}

/** One argument, as a person would have to type it. */
export function shellWord(word: string): string {
  if (process.platform === "win32") return /^[\w.:=,/\\-]+$/.test(word) ? word : `"${word.replaceAll('"', '""')}"`;
  return posixWord(word);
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

/** Lines under the mark of a verdict. All but the first are indented. */
export function marked(verdict: keyof typeof MARKS, lines: readonly string[], colour?: boolean): string {
  const [mark, tint] = MARKS[verdict];
  return `${colour ? styleText(tint, mark) : mark} ${plainText(lines.join("\n")).replaceAll("\n", "\n  ")}`;
}

export function formatFinding(finding: Finding, { target, verbose, colour }: TerminalOptions = {}): string {
  const { subject, check, verdict, statement, details, file, error, change } = inPlainTerms(finding);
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
  return marked(error ? "error" : verdict, lines, colour);
}

/** A subject that cannot be run fails each of its checks in the same words, which need saying once. */
export function distinctFailures(findings: readonly Finding[]): Finding[] {
  const seen = new Set<string>();
  return findings.filter(isFailure).filter(({ subject, error, details }) => {
    const key = `${subject}\n${details[0]?.replace(/\d+/g, "")}`;
    return !error || (!seen.has(key) && seen.add(key));
  });
}

/** The words that open the totals of a run that is not whole. */
export function scopeOf({ partial, shard }: Results): string {
  return `${shard ? `Shard ${shard.index}/${shard.count}: ` : ""}${partial ? "Interrupted, so incomplete: " : ""}`;
}
