import type { Finding } from "../../contract/finding.js";
import { groupBy } from "../../math/group-by.js";
import { isFailure } from "../../run/conclude.js";
import { type Block, columns, heading, text } from "../document.js";
import { inPlainTerms } from "../misprints.js";
import { shellWord } from "../terminal.js";
import { verdictOf } from "../wording.js";
import { account, inequality, sourceOf } from "./account.js";
import { figuresFor } from "./captions.js";
import { commandLine, type Entry, statementOf } from "./entries.js";

/** A section for each failure: what was claimed, what broke it, and how to see that again. */
export function failureSections(entries: readonly Entry[], targetOf: (finding: Finding) => string[]): Block[] {
  const key = ({ subject, findings: [first] }: Entry): unknown => (first.error ? subject + first.details[0] : first);
  return groupBy(entries, key).flatMap((same) => {
    const [{ subject, findings }] = same;
    const failed = findings.filter(isFailure);
    const ordered = [...failed, ...findings.filter((finding) => !isFailure(finding))];
    const [first] = ordered;
    const verdict = first.error ? "" : ` (${verdictOf(first)})`;
    const section = heading(2, `${subject}${verdict}: ${statementOf(inPlainTerms(first))}`);
    for (const entry of same) entry.section = section;
    const told = [
      ...inequality(first),
      ...account(ordered.map(inPlainTerms)),
      ...(first.claim?.source ? [text(sourceOf(first.claim.source), "note")] : []),
    ];
    const figures = failed.flatMap((finding) => figuresFor(finding, `${subject} ${first.check} ${first.id}`));
    const replays = failed.flatMap(({ script, file }) => {
      if (script) return file ? text(`python ${shellWord(file)}`, "code") : [];
      return file ? commandLine(["replay", file, ...targetOf(first)]) : [];
    });
    // An odd figure goes beside the text. Commands have the page's width, so that they can be copied in one line.
    const inPairs = [...told, ...columns(figures.map((figure) => [figure]))];
    return [section, ...(figures.length % 2 === 1 ? columns([[...told, ...figures]]) : inPairs), ...replays];
  });
}

/** The scripts that show an audit's failures. They are long, and so come apart from the failures' own sections. */
export function scriptSections(entries: readonly Entry[]): Block[] {
  const scripts = entries
    .flatMap(({ findings }) => findings.filter(isFailure))
    .flatMap((finding) =>
      finding.script
        ? [
            heading(2, `${finding.subject} (${finding.verdict}): ${statementOf(finding)}`),
            text(finding.script.trimEnd(), "code"),
          ]
        : [],
    );
  const opening = text("Each script fails for as long as its claim is false, and needs only NumPy and the library.");
  return scripts.length > 0 ? [opening, ...scripts] : [];
}
