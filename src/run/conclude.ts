import { REFERENCE_CHECK } from "../audit/names.js";
import type { Finding } from "../contract/finding.js";
import type { Results } from "../contract/results.js";
import { formatCount, formatNumber } from "../math/format.js";
import { groupBy } from "../math/group-by.js";
import { joinCurves } from "../worst-case/join-curves.js";
import { SUBJECT_CHECK } from "./jobs.js";

/** The id of the error finding for a subject that was compared with nothing. */
export const NOTHING_TO_CHECK = "nothing-to-check";

export function isFailure({ verdict, known }: Finding): boolean {
  return !known && (verdict === "refuted" || verdict === "inconclusive");
}

/** The batches and seeds of one task become one finding: the first that failed, or else the first. */
function combine(parts: Finding[]): Finding {
  if (parts.length === 1) return parts[0];
  const failed = parts.filter(isFailure);
  const shown = failed.find(({ verdict }) => verdict === "refuted") ?? failed[0] ?? parts[0];
  const tried = parts.reduce((sum, part) => sum + (part.tried ?? 0), 0) || undefined;
  const ratio =
    failed.length > 0 || shown.ratio === undefined
      ? shown.ratio
      : parts.reduce((most, part) => Math.max(most, part.ratio ?? 0), 0);
  const total = [
    tried && `${formatCount(tried, "input")} in all`,
    ratio && failed.length === 0 && `closest ratio ${formatNumber(ratio)}`,
  ];
  const summary = [`${failed.length} of ${parts.length} independent rounds failed`, ...total.filter(Boolean)].join(
    "; ",
  );
  return { ...shown, tried, ratio, details: shown.error ? shown.details : [...shown.details, `${summary}.`] };
}

function nothingToCheck(findings: Finding[], narrowed: boolean): Finding {
  const [{ subject }] = findings;
  const skipped = findings.find(({ verdict, check }) => verdict === "skipped" && check !== SUBJECT_CHECK);
  const advice = skipped
    ? `every check that could compare it with something was skipped. ${skipped.details[0]}`
    : 'add like: "<built-in>" or claims: [{ class, bound }] to it, pass --class and --bound, or record a baseline with "ratecheck gate --update".';
  const anyHeld = findings.some(({ verdict }) => verdict === "holds");
  const hint = narrowed && !skipped ? " (--only may have left out the checks that apply.)" : "";
  const details = [
    ...(anyHeld ? ["The checks that held look for common faults, and cannot show that an algorithm is right."] : []),
    `Nothing was checked ${anyHeld ? "against a reference or a claim " : ""}for ${subject}: ${advice}${hint}`,
  ];
  return {
    subject,
    check: SUBJECT_CHECK,
    id: NOTHING_TO_CHECK,
    verdict: "inconclusive",
    statement: "nothing to compare against",
    details,
    error: true,
  };
}

/** Turns the findings of all of a command's jobs into its result. A subject compared with nothing has not passed. */
export function conclude(findings: readonly Finding[], command: readonly string[]): Finding[] {
  const tasks = groupBy(findings, ({ subject, check, id }) => JSON.stringify([subject, check, id])).map(combine);
  const subjects = groupBy(joinCurves(tasks), ({ subject }) => subject);
  const narrowed = command.some((word) => word.split("=")[0] === "--only");
  const isIdle = ({ check, verdict }: Finding): boolean => check === SUBJECT_CHECK && verdict === "skipped";
  return subjects.flatMap((own) => {
    // An audit passes a subject on the contract alone, and its table says so.
    const compared = own.some(
      (finding) =>
        isFailure(finding) || finding.check === REFERENCE_CHECK || (finding.verdict !== "skipped" && !finding.hygiene),
    );
    const shown = own.filter((finding) => !isIdle(finding));
    const first = shown.find(({ equations }) => equations);
    for (const finding of shown) if (finding !== first) delete finding.equations;
    return [...shown, ...(compared ? [] : [nothingToCheck(own, narrowed)])];
  });
}

/** 0 if all holds; 1 if anything is refuted or inconclusive, or the run was cut short; 2 for bad input. */
export function exitStatus({ findings, partial }: Pick<Results, "findings" | "partial">): 0 | 1 | 2 {
  if (findings.some(({ error }) => error)) return 2;
  return partial || findings.some(isFailure) ? 1 : 0;
}
