import type { Finding, FittedRate, Verdict } from "../../contract/finding.js";
import type { Plot } from "../../contract/plot.js";
import { groupBy } from "../../math/group-by.js";
import { isFailure } from "../../run/conclude.js";
import type { Block, Figure, Heading, Text } from "../document.js";
import { digitsFor, typesetNumber, typesetStatement, typesetText } from "../notation.js";
import { shellWord } from "../terminal.js";
import { verdictOf } from "../wording.js";

/** One subject against one claim, with every check of it; or one finding that has no claim. */
export interface Entry {
  subject: string;
  findings: Finding[];
  /** Equal for the entries of one claim. A claim that was not tested has none, and gets no section. */
  claimKey?: string;
  verdict: Verdict;
  failed: boolean;
  /** Where the report tells of it. */
  section?: Heading;
}

/** One failed check fails a claim, and a certificate outranks sampling. */
export const PRECEDENCE: Verdict[] = ["refuted", "inconclusive", "certified", "holds", "skipped"];

function claimKeyOf({ claim }: Finding): string | undefined {
  if (!claim) return undefined;
  const { id, bound, lowerBound, metric, iterate, window, rate, factor } = claim;
  return JSON.stringify([id, claim.class, bound, lowerBound, metric, iterate, window, rate, factor, id ?? claim.hyper]);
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

/** Such as "slope −0.9995 (−1.000, −0.9993)". */
export function describeRate({ kind, estimate, interval }: FittedRate): string {
  const digits = Math.max(4, digitsFor(estimate, interval, 4, kind === "factor"));
  const [value, low, high] = [estimate, ...interval].map((each) => typesetNumber(each, digits));
  const name = { exponent: "slope", factor: "factor", "kappa-exponent": "κ-slope", order: "order" }[kind];
  return `${name}\u00a0${value}${low === high ? "" : ` (${low},\u00a0${high})`}`;
}

export function detailsOf(finding: Finding, lead: string): Text {
  const text = finding.details.map(typesetText).join(" ");
  return { kind: "text", lead: `${lead}: ${verdictOf(finding)}.`, alarm: isFailure(finding), text };
}

export function commandLine(words: readonly string[]): Text {
  return { kind: "text", style: "code", text: ["npx", "ratecheck", ...words].map(shellWord).join(" ") };
}

/** Text with its plots, two to a figure. With an odd number, the first goes beside the text. */
export function illustrated(texts: Text[], plots: readonly Plot[], name: string, caption: string): Block[] {
  const figure = (from: number, to: number): Figure => ({
    kind: "figure",
    name,
    caption,
    plots: plots.slice(from, to),
  });
  const odd = plots.length % 2;
  const pairs = Array.from({ length: plots.length >> 1 }, (_, i) => figure(odd + 2 * i, odd + 2 * i + 2));
  return odd ? [{ kind: "beside", texts, figure: figure(0, 1) }, ...pairs] : [...texts, ...pairs];
}
