import type { Finding, FittedRate, Verdict } from "../../contract/finding.js";
import { groupBy } from "../../math/group-by.js";
import { isFailure } from "../../run/conclude.js";
import type { Heading, Text } from "../document.js";
import { digitsFor, typesetNumber, typesetStatement, typesetText } from "../notation.js";
import { shellWord } from "../terminal.js";

/** One subject against one claim, with every check of it; or one finding that has no claim. */
export interface Entry {
  subject: string;
  findings: Finding[];
  /** The entries of one claim share this key. A claim that was not tested has none, and gets no section. */
  claimKey?: string;
  verdict: Verdict;
  failed: boolean;
  /** The section that tells of the entry. */
  section?: Heading;
}

/** One failed check fails a claim, and a certificate outranks sampling. */
export const PRECEDENCE: Verdict[] = ["refuted", "inconclusive", "certified", "holds", "skipped"];

function claimKeyOf({ claim, check, subject, statement }: Finding): string | undefined {
  // A worst case is a claim that ratecheck has made itself, and its horizons differ only in the figures of the inequality.
  if (!claim) return check === "worst-case" ? subject + statement.replace(/[\d.]+(e-?\d+)?(?=.* on )/g, "") : undefined;
  // Subjects that share a theorem may differ in its settings, in how they count steps and in whether it is tight.
  const { hyper, count: _, tight: __, ...stated } = claim;
  return JSON.stringify([stated, claim.id ?? hyper]);
}

export function entriesOf(findings: readonly Finding[]): Entry[] {
  const groups = groupBy(findings, (finding) => (finding.claim ? finding.subject + claimKeyOf(finding) : finding));
  return groups.map((own) => {
    const verdict = PRECEDENCE.find((each) => own.some((finding) => finding.verdict === each)) as Verdict;
    const claimKey = verdict === "skipped" ? undefined : claimKeyOf(own[0]);
    return { subject: own[0].subject, findings: own, claimKey, verdict, failed: own.some(isFailure) };
  });
}

export function statementOf({ claim, statement }: Finding): string {
  return claim || /[≤≥]/.test(statement) ? typesetStatement(statement) : typesetText(statement);
}

/** A fitted rate with its interval, such as "slope −0.9995 (−1.000, −0.9993)". */
export function describeRate({ kind, estimate, interval }: FittedRate): string {
  const digits = Math.max(4, digitsFor(estimate, interval, 4, kind === "factor"));
  const [value, low, high] = [estimate, ...interval].map((each) => typesetNumber(each, digits));
  const name = { exponent: "slope", factor: "factor", "kappa-exponent": "κ-slope", order: "order" }[kind];
  return `${name}\u00a0${value}${low === high ? "" : ` (${low},\u00a0${high})`}`;
}

export function commandLine(words: readonly string[]): Text {
  return { kind: "text", style: "code", text: ["npx", "ratecheck", ...words].map(shellWord).join(" ") };
}
