import type { Claim } from "../../contract/claim.js";
import { isRandomClass } from "../../contract/classes.js";
import type { Finding } from "../../contract/finding.js";
import type { Plot } from "../../contract/plot.js";
import { groupBy } from "../../math/group-by.js";
import { InputError } from "../../math/input-error.js";
import { isFailure } from "../../run/conclude.js";
import { type Block, type Figure, heading, type Text, text } from "../document.js";
import { typesetText } from "../notation.js";
import { claimTex } from "../tex.js";
import { listOf } from "../wording.js";
import { commandLine, describeRate, detailsOf, type Entry, illustrated, statementOf } from "./entries.js";

const plotsOf = (findings: readonly Finding[]): Plot[] => findings.flatMap(({ plots }) => plots ?? []);

function inequality(finding: Finding): Block[] {
  const { claim } = finding;
  try {
    const tex = claim && claimTex(claim, isRandomClass(claim.class));
    if (tex) return [{ kind: "formula", tex, text: statementOf(finding) }];
  } catch (error) {
    // The claim's own finding says why its formula cannot be read.
    if (!(error instanceof InputError)) throw error;
  }
  return [];
}

function sourceOf({ source }: Claim): string {
  return source ? ` Source: ${source.replace(/\.$/, "")}.` : "";
}

/** The findings of one claim, each without the sentences that an earlier one has said, such as the settings. */
function withoutRepeats(findings: readonly Finding[]): Finding[] {
  const said = new Set<string>();
  return findings.map((finding) => ({
    ...finding,
    details: finding.details.filter((line, i) => said.size < said.add(line).size || i === 0),
  }));
}

function told(finding: Finding, lead: string): Text {
  const paragraph = detailsOf(finding, lead);
  const { rate } = finding;
  if (rate && /^(factor|kappa-exponent)$/.test(rate.kind) && describeRate(rate).includes("("))
    paragraph.text += ` Fitted: ${describeRate(rate)}.`;
  return paragraph;
}

export function failureSections(entries: readonly Entry[], targetOf: (finding: Finding) => string[]): Block[] {
  const key = ({ subject, findings: [first] }: Entry): unknown => (first.error ? subject + first.details[0] : first);
  return groupBy(entries, key).flatMap((same) => {
    const [{ subject, findings }] = same;
    const ordered = [...findings.filter(isFailure), ...findings.filter((finding) => !isFailure(finding))];
    const [first] = ordered;
    const section = heading(2, `${subject}${first.error ? "" : ` (${first.verdict})`}: ${statementOf(first)}`);
    for (const entry of same) entry.section = section;
    const texts = [
      ...withoutRepeats(ordered).flatMap((finding) => [
        told(finding, finding.check),
        ...(finding.script ? [text(finding.script.trimEnd(), "code")] : []),
        ...(finding.file && !finding.script && isFailure(finding)
          ? [commandLine(["replay", finding.file, ...targetOf(first)])]
          : []),
      ]),
      ...(first.claim?.source ? [text(sourceOf(first.claim), "note")] : []),
    ];
    return [
      section,
      ...inequality(first),
      ...illustrated(
        texts,
        plotsOf(ordered),
        `${subject} ${first.check} ${first.id}`,
        `The evidence against ${subject}.`,
      ),
    ];
  });
}

/** Curves this close are the same to the eye. */
const ALIKE = 0.05;

function looksAlike(a: Plot, b: Plot): boolean {
  const close = (u: number[], v: number[] = []): boolean =>
    u.length === v.length && u.every((value, i) => Math.abs(value - v[i]) <= ALIKE * Math.abs(value));
  return (
    a.series.length === b.series.length &&
    a.series.every(({ x, y }, i) => close(x, b.series[i].x) && close(y, b.series[i].y))
  );
}

/** One section for each claim. A subject whose curves look like an earlier one's is only named. */
export function claimSections(entries: readonly Entry[]): Block[] {
  return groupBy(entries, ({ claimKey }) => claimKey).flatMap((all) => {
    const [first] = all[0].findings;
    const claim = first.claim as Claim;
    const section = heading(2, `${claim.id ?? all[0].subject}, on ${claim.class} problems`);
    const groups: Entry[][] = [];
    for (const entry of all) {
      entry.section = section;
      const repeats = ([shown]: Entry[]): boolean =>
        shown.verdict === entry.verdict &&
        plotsOf(entry.findings).every((plot) => plotsOf(shown.findings).some((other) => looksAlike(plot, other)));
      if (!groups.find(repeats)?.push(entry)) groups.push([entry]);
    }
    const formula = inequality(first);
    const accounts = groups.flatMap(([{ subject, findings }, ...alike], i) => {
      const others = alike.map((entry) => entry.subject);
      const texts = [
        ...(i === 0 ? [text(`${statementOf(first)}.${sourceOf(claim)}`, "note")] : []),
        ...withoutRepeats(findings).map((finding) => told(finding, `${subject}, ${finding.check}`)),
        ...(others.length > 0
          ? [text(`The verdict is the same for ${listOf(others, 30).replace(/, (?!.*(,| more$))/, " and ")}.`)]
          : []),
      ];
      const caption = `${subject} on ${claim.class} problems${claim.id ? `, against the claim ${claim.id}` : ""}.`;
      return illustrated(texts, plotsOf(findings), `${subject} ${claim.id ?? claim.class}`, caption);
    });
    return [section, ...formula, ...accounts];
  });
}

/** In characters. More would not leave a figure room on its page. */
const LONGEST_CAPTION = 1200;

/** Findings that have pictures and no claim, told in their figures' captions. Subjects with the same picture share it. */
export function gallery(entries: readonly Entry[]): Block[] {
  const singles: Figure[] = [];
  const others: Block[] = [];
  const findings = groupBy(
    entries.flatMap((entry) => entry.findings),
    ({ id }) => id,
  ).flat();
  const same = ({ statement, verdict, details, plots }: Finding): string =>
    JSON.stringify([statement, verdict, details, plots]);
  for (const twins of groupBy(findings, same)) {
    const [finding] = twins;
    const subjects = listOf(twins.map(({ subject }) => subject));
    const { subject, check, id, verdict, plots = [] } = finding;
    const statement = statementOf(finding);
    const lead = `${statement.includes(subjects) ? "" : `${subjects}: `}${statement}${verdict === "holds" ? "" : ` (${verdict})`}.`;
    const name = `${id.includes(subject) ? check : subject} ${id}`;
    const caption = finding.details.map(typesetText).join(" ");
    if (plots.length === 0) others.push({ kind: "text", lead, text: caption });
    else if (plots.length > 4 || lead.length + caption.length > LONGEST_CAPTION) {
      others.push(...illustrated([{ kind: "text", lead, text: caption }], plots, name, `${subject}.`));
    } else (plots.length === 1 ? singles : others).push({ kind: "figure", name, lead, caption, plots });
  }
  return [...others, ...twoToARow(singles)];
}

function twoToARow(figures: readonly Figure[]): Block[] {
  return figures.flatMap((figure, i): Block[] => {
    if (i % 2 === 1) return [];
    return [figures[i + 1] ? { kind: "pair", figures: [figure, figures[i + 1]] } : figure];
  });
}

/** A schedule's picture shows the subject, whichever check it came with. */
export function isSchedulePicture({ findings }: Entry): boolean {
  return plotsOf(findings)[0]?.y.label === "learning rate";
}

export function scheduleGallery(entries: readonly Entry[]): Block[] {
  const figures = entries.map(({ subject, findings }): Figure => {
    const caption = `The rates that ${subject} gives at one of the random settings tried.`;
    return { kind: "figure", name: `schedule ${subject}`, caption, plots: plotsOf(findings).slice(0, 1) };
  });
  return twoToARow(figures);
}
