import type { Finding } from "../../contract/finding.js";
import { groupBy } from "../../math/group-by.js";
import { type Block, columns, type Figure, heading, text } from "../document.js";
import { misprintOf } from "../misprints.js";
import { typesetStatement, typesetText } from "../notation.js";
import { capitalised, listOf } from "../wording.js";
import { account, listsCoordinates, sourceOf } from "./account.js";
import { figuresFor, isSchedulePlot } from "./captions.js";
import { type Entry, statementOf } from "./entries.js";

/** The kinds of check whose statement says what their picture shows. Their measurements are left to the last table. */
const SHOWN = new Map([
  ["phenomenon", "Phenomena"],
  ["worked-example", "Worked examples"],
]);

function titleOf({ check, plots = [] }: Finding): string {
  if (isSchedulePlot(plots[0])) return "Schedules";
  if (check === "baseline") return "Before and after";
  return SHOWN.get(check) ?? capitalised(check.replaceAll("-", " "));
}

/** The blocks for subjects that have the same picture. */
function exhibit(twins: readonly Finding[]): Block[][] {
  const [finding] = twins;
  const { subject, check, id, plots = [] } = finding;
  if (isSchedulePlot(plots[0])) return [figuresFor(finding, `schedule ${subject}`).slice(0, 1)];
  const figures = figuresFor(finding, `${id.includes(subject) ? check : subject} ${id}`);
  const subjects = listOf(twins.map((twin) => twin.subject));
  if (!SHOWN.has(check)) return [[heading(2, subjects), ...account([finding]), ...figures]];
  const statement = statementOf(finding);
  // A statement such as "it follows the valley" reads better with its subject's name in it.
  const isNamed = twins.length === 1 && statement.startsWith("it ");
  const caption = `${isNamed ? subject + statement.slice(2) : capitalised(statement)}.`;
  return figures.map((figure, i): Figure[] => [
    {
      ...figure,
      lead: isNamed && !plots[i].caption ? undefined : `${subjects}.`,
      caption: plots[i].caption ?? caption,
    },
  ]);
}

/** A section for each kind of finding that has pictures and no claim. */
export function galleries(entries: readonly Entry[]): Block[] {
  return groupBy(entries, ({ findings }) => titleOf(findings[0])).flatMap((own) => {
    const title = heading(1, titleOf(own[0].findings[0]));
    for (const entry of own) entry.section = title;
    const findings = groupBy(
      own.flatMap((entry) => entry.findings),
      ({ id }) => id,
    ).flat();
    const pictures = groupBy(findings, ({ statement, plots }) => JSON.stringify([statement, plots]));
    return [title, ...columns(pictures.flatMap(exhibit))];
  });
}

const ON_MISPRINTS =
  "Each statement below is in print, or is an easy misreading of print, and is false. The ordinary checks are run on it with no " +
  "hint, and reject it, as they should. That says nothing against the theorem of which it is a misprint.";

export function misprintSections(entries: readonly Entry[]): Block[] {
  const blocks = entries.map((entry): Block[] => {
    const [finding] = entry.findings;
    const { printed, source, flaw, evidence } = misprintOf(finding);
    entry.section = heading(2, `A misprint of ${finding.id}`);
    return [
      entry.section,
      { ...text(`${typesetStatement(printed)}.${sourceOf(source)}`), lead: "As misprinted:" },
      { ...text(typesetText(flaw)), lead: "The flaw:" },
      ...figuresFor(finding, `misprint ${finding.id}`).map((figure) => ({ ...figure, lead: `${finding.id}.` })),
      {
        ...text(typesetText(evidence.filter((line) => !listsCoordinates(line)).join(" "))),
        lead: `Rejected on ${finding.subject}:`,
      },
    ];
  });
  return blocks.length > 0 ? [text(ON_MISPRINTS), ...columns(blocks)] : [];
}
