import { TRAPS } from "../claims/index.js";
import type { Finding } from "../contract/finding.js";
import { describeHyper } from "../contract/hyper.js";

/** A trap is a misprinted claim, and its finding holds when the checks refute that claim. */
export const isTrap = ({ check, error }: Finding): boolean => check === "trap" && !error;

interface Misprint {
  /** The false claim. It names its settings, without which some would read as a true theorem. */
  printed: string;
  source?: string;
  flaw: string;
  /** What the checks found when they tested it. */
  evidence: string[];
}

export function misprintOf({ subject, id, statement, details: [opening = "", ...evidence] }: Finding): Misprint {
  const trap = TRAPS.find((each) => each.id === id && each.subject === subject);
  const settings = describeHyper(trap?.hyper ?? {});
  return {
    printed: `${statement.replace(/^false as printed: /, "")}${settings && `, with ${settings}`}`,
    source: trap?.source,
    flaw: opening.replace(/^(Refuted, as it must be|This false claim was not refuted)\. /, ""),
    evidence,
  };
}

/** Rewords a trap's finding so that its tick stands beside the rejection, and not beside the false claim. */
export function inPlainTerms(finding: Finding): Finding {
  if (!isTrap(finding)) return finding;
  const { printed, flaw, evidence } = misprintOf(finding);
  const outcome = finding.verdict === "holds" ? "is rejected, as it should be" : "should be rejected, and was not";
  return {
    ...finding,
    statement: `this misprint ${outcome} (${finding.id})`,
    details: [`The misprint: ${printed}.`, flaw, ...evidence],
  };
}
