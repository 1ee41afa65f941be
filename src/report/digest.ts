import { dirname } from "node:path";
import type { Finding } from "../contract/finding.js";
import { describeProved, type Proved } from "../contract/proved.js";
import { formatCount, formatNumber } from "../math/format.js";
import { groupBy } from "../math/group-by.js";
import { isTrap } from "./misprints.js";
import { formatFinding, marked, type TerminalOptions } from "./terminal.js";
import { listOf, subjectsIn } from "./wording.js";

/** With these limits, a digest fits on a quarter of a screen. */
const [MOST_LISTED, MOST_REASONS, MOST_NAMES] = [5, 3, 4];

function subjectsOf(findings: readonly Finding[]): string {
  const names = subjectsIn(findings);
  return names.length > MOST_NAMES ? formatCount(names.length, "subject") : names.join(", ");
}

function kindsOf(findings: readonly Finding[]): string {
  return [...new Set(findings.map(({ check }) => check))].join(", ");
}

/** The findings that answer the user's question keep their lines, if they are few. Users' own claims come first. */
function answersIn(findings: readonly Finding[]): Finding[] {
  const answers = findings.filter(({ claim, check }) => (claim ? !claim.lowerBound : check === "trajectory"));
  const own = answers.filter(({ claim }) => !claim?.source);
  return [answers, own].find(({ length }) => length <= MOST_LISTED) ?? [];
}

/** The steps that every one of the proofs covers. */
function describeReach(proofs: readonly Proved[]): string {
  const reaches = new Set(proofs.map((proved) => describeProved({ ...proved, kappa: [] })));
  if (reaches.size === 1) return [...reaches][0];
  if (proofs[0].horizons) return "for some horizons";
  return `for every step up to at least ${Math.min(...proofs.map(({ steps }) => Number(steps)))}`;
}

function describeKappa(proofs: readonly Proved[]): string {
  const lists = proofs.flatMap(({ kappa }) => kappa.map((value) => formatNumber(value)).join(", ") || []);
  if (lists.length === 0) return "";
  const where = new Set(lists).size === 1 ? `at κ = ${lists[0]}` : "at some values of κ";
  return lists.length === proofs.length ? `, ${where}` : `, ${lists.length} of them ${where}`;
}

function describeProofs(findings: readonly Finding[]): string {
  const proofs = findings.flatMap(({ proved }) => proved ?? []);
  const range = proofs.length > 0 ? `proved ${describeReach(proofs)}${describeKappa(proofs)}` : "certified";
  const folders = findings.flatMap(({ file }) => (file ? dirname(file) : []));
  return `${formatCount(findings.length, "claim")} ${range}${folders.length > 0 ? `; saved in ${listOf(folders)}` : ""}`;
}

/** A few lines in place of the findings that are no failure: what was proved, what was tried and what was skipped. */
export function digest(findings: readonly Finding[], options: TerminalOptions): string[] {
  let left = findings;
  /** Takes the findings that pass a test, so that no later line counts them again. */
  const take = (test: (finding: Finding) => unknown): Finding[] => {
    const taken = left.filter(test);
    left = left.filter((finding) => !test(finding));
    return taken;
  };
  const line = (same: readonly Finding[], text: string): string[] =>
    same.length > 0 ? [marked(same[0].verdict, [`${subjectsOf(same)}   ${text}`], options.colour)] : [];
  const joined = (same: Finding[], statement = same[0].statement): string =>
    formatFinding({ ...same[0], subject: subjectsOf(same), statement }, options);

  const skipped = take(({ verdict }) => verdict === "skipped");
  const compared = take(({ change }) => change);
  const noted = take(({ note }) => note);
  // Each horizon of a worst case is a figure that the user has asked for.
  const answers = [...take(({ check }) => check === "worst-case"), ...answersIn(left)];
  take((finding) => answers.includes(finding));
  const certified = take(({ verdict }) => verdict === "certified");
  const traps = take(isTrap);

  const reasons = groupBy(skipped, ({ details }) => details[0]);
  const others = ({ length }: Finding[]): string => (length > 1 ? `, and ${length - 1} more` : "");
  return [
    ...answers.map((finding) => formatFinding(finding, options)),
    ...groupBy(certified, ({ proved }) => (proved?.horizons ? "horizons" : typeof proved?.steps)).flatMap((same) =>
      line(same, describeProofs(same)),
    ),
    ...line(left, `${formatCount(left.length, "check")} held on the inputs tried: ${kindsOf(left)}`),
    ...line(
      traps,
      traps.length > 1
        ? `${traps.length} known misprints are rejected, as they should be`
        : "1 known misprint is rejected, as it should be",
    ),
    ...groupBy(noted, ({ statement, note }) => statement + note).map((same) => joined(same)),
    // A change that was accepted into a baseline is told in full.
    ...groupBy(compared, ({ statement, change, details }) => statement + (change === "unchanged" || details)).map(
      (same) => joined(same),
    ),
    ...(reasons.length > MOST_REASONS
      ? line(skipped, `${formatCount(skipped.length, "check")} skipped: ${kindsOf(skipped)}`)
      : reasons.map((same) => joined(same, same[0].statement + others(same)))),
  ];
}
