import type { Finding } from "../contract/finding.js";
import { groupBy } from "../math/group-by.js";

/** The distinct names. If there are more than `most`, the last ones are only counted. */
export function listOf(names: readonly string[], most = 6): string {
  const distinct = [...new Set(names)];
  return distinct.length > most
    ? `${distinct.slice(0, most - 1).join(", ")} and ${distinct.length - most + 1} more`
    : distinct.join(", ");
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Text that HTML and XML will not read as markup. */
export const withoutMarkup = (text: string): string =>
  text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

export const subjectsIn = (findings: readonly { subject: string }[]): string[] => [
  ...new Set(findings.map(({ subject }) => subject)),
];

const TALLIED = [
  "refuted",
  "changed",
  "new",
  "vanished",
  "inconclusive",
  "not checked",
  "certified",
  "holds",
  "skipped",
];

/** A change that the gate has found is not in doubt, so it goes by its own name. */
export function verdictOf({ verdict, error, change }: Finding): string {
  return error ? "not checked" : (verdict === "inconclusive" && change) || verdict;
}

/** The count of each verdict, such as "1 refuted, 2 certified, 7 hold". */
export function tally(verdicts: readonly string[]): string {
  return groupBy(verdicts, (verdict) => verdict)
    .sort(([a], [b]) => TALLIED.indexOf(a) - TALLIED.indexOf(b))
    .map(({ 0: verdict, length }) => `${length} ${verdict === "holds" && length > 1 ? "hold" : verdict}`)
    .join(", ");
}
