import { isPlain } from "../../contract/claim.js";
import type { Finding } from "../../contract/finding.js";
import type { Plot } from "../../contract/plot.js";
import { groupBy } from "../../math/group-by.js";
import { type Block, columns, type Deferred, heading, type Text, text } from "../document.js";
import { potentialTex } from "../tex/potential.js";
import { listOf } from "../wording.js";
import { account, inequality, listsCoordinates, sourceOf } from "./account.js";
import { figuresFor } from "./captions.js";
import { type Entry, statementOf } from "./entries.js";
import { conditioning } from "./headline.js";
import { provedTable, testedTable } from "./summary.js";

/** A report explains a symbol only if the pattern beside it is in one of its claims. */
const SYMBOLS: [RegExp, string][] = [
  [/./, "xₜ is the iterate after t steps, x* a minimiser and f* the least value."],
  [/\bT\b/, "T is the length of the run."],
  [/\bR\b/, "R bounds ‖x₀ − x*‖."],
  [/gap0/, "Δ₀ is f(x₀) − f*."],
  [/\bL\b|kappa/, "L is the smoothness."],
  [/\bmu\b|kappa|μ|strongly/, "μ is the strong convexity, and κ = L/μ."],
  [/\bG\b/, "G bounds the subgradients."],
  [/sigma/, "σ bounds the noise."],
  [/learningRate/, "η is the learning rate."],
  [/momentum/, "β is the momentum."],
  [/batchSize/, "b is the batch size."],
  [/theta/, "θₖ, also written θ(k), is Nesterov's sequence."],
  [/previous/, "In plain text, “previous” is the left side one step earlier."],
];

const ON_SUMS =
  "On a sum of parts, F is the whole objective and D the diameter of a set. J is a resolvent and P a projection, and f′(x) " +
  "or A(x) is the part's answer at x. Other points, such as pₜ and zₜ, are those that the code yields beside xₜ.";

const ON_PROOFS =
  "A certified claim has a verified proof that covers every problem of its class, at the steps and values of κ " +
  "listed. That the code takes the steps that the proof assumes is tested, not proved.";

const ON_POTENTIALS =
  "Most proofs are a potential Vₜ, a quantity that bounds the error and whose change at each step is bounded in turn. " +
  "It is shown at one step, to three digits, with sums and minima running over the steps so far, and wₖ the weights of a mean. " +
  "The option --certificates saves every step's potential in full, and replay verifies it.";

const ON_TESTS =
  "No counterexample to these claims was found among the problems tried, but ratecheck has proved none of them in full.";

function notationOf(entries: readonly Entry[]): Block {
  const findings = entries.flatMap((entry) => entry.findings);
  const stated = findings.map(({ statement }) => statement).join(" ");
  const hasSums = findings.some(({ claim }) => claim && !isPlain(claim));
  const notes = SYMBOLS.flatMap(([pattern, meaning]) => (pattern.test(stated) ? meaning : []));
  return text([...notes, ...(hasSums ? [ON_SUMS] : [])].join(" "), "note");
}

/** A long report says only once, in `ON_PROOFS`, that the code was tested to follow the proof. */
const isCoverage = (line: string): boolean => line.startsWith("That the code follows");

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

/** Subjects with the same verdicts and the same proofs share one account. */
function outcomeOf({ findings }: Entry): string {
  const proofOf = ({ check, verdict, proved, details }: Finding) => [check, verdict, proved, details.map(potentialTex)];
  return JSON.stringify(findings.map(proofOf));
}

/** An entry for each claim. If `isBrief` is set, a claim has one figure, and otherwise all that differ to the eye. */
function claimEntries(claims: readonly Entry[][], isBrief: boolean): Block[][] {
  return claims.map((all) => {
    // A curve of worst cases is told at its last horizon, whose finding has the plot.
    const told = all[0].findings[0].claim ? all : all.slice(-1);
    const [first] = told[0].findings;
    const { claim } = first;
    // Only a claim from the literature has an id that means something to the reader.
    const name = (claim?.source && claim.id) || listOf(all.map(({ subject }) => subject));
    const isNamed = name === claim?.id;
    const section = heading(2, isNamed ? name : claim ? `${name}, ${claim.class}` : `The worst case of ${name}`);
    for (const entry of all) entry.section = section;
    const formula = inequality(first);
    const where = claim?.lowerBound ? `the ${claim.lowerBound.instance} instance` : `${claim?.class} problems`;
    const scope = formula.length > 0 ? `On ${where}` : statementOf(first);
    const groups = groupBy(told, outcomeOf);
    const accounts = groups.flatMap(([{ subject, findings }, ...alike]) => {
      const others = listOf(
        alike.map((entry) => entry.subject),
        30,
      );
      const blocks = account(findings, (line) => !(isBrief && (isCoverage(line) || listsCoordinates(line))));
      const [opening, last] = [blocks[0] as Text, blocks[blocks.length - 1]];
      opening.lead = `${subject}, ${opening.lead}`;
      if (!others) return blocks;
      const same = `The verdict is the same for ${others.replace(/, (?!.*(,| more$))/, " and ")}.`;
      return last.kind === "text" && !last.style
        ? blocks.with(-1, { ...last, text: `${last.text} ${same}` })
        : [...blocks, text(same)];
    });
    const figures = groups
      .flatMap(([{ findings }]) => findings)
      .flatMap((finding) => figuresFor(finding, `${finding.subject} ${claim?.id ?? claim?.class ?? finding.check}`))
      .filter(({ plots }, i, each) => !each.slice(0, i).some((earlier) => looksAlike(plots[0], earlier.plots[0])))
      .map((figure) => ({ ...figure, lead: isNamed ? `${name}.` : undefined }));
    const note =
      claim?.source || claim?.lowerBound || formula.length === 0
        ? [text(`${scope}.${sourceOf(claim?.source)}`, "note")]
        : [];
    return [section, ...formula, ...note, ...figures.slice(0, 1), ...accounts, ...(isBrief ? [] : figures.slice(1))];
  });
}

/** What is proved, and then what was only tested. In a long report, each of the two parts opens with a table. */
export function claimSections(entries: readonly Entry[], isLong: boolean): (Block | Deferred)[] {
  const findings = entries.flatMap((entry) => entry.findings);
  const claims = groupBy(entries, ({ claimKey }) => claimKey);
  const hasProof = (same: Entry[]): boolean => same.some(({ verdict }) => verdict === "certified");
  const proved = claimEntries(claims.filter(hasProof), isLong);
  const unproved = claims.filter((same) => !hasProof(same));
  const tested = [...conditioning(findings), ...claimEntries(unproved, isLong)];
  const hasPotentials = findings.some(({ details }) => details.some(potentialTex));
  const part = (title: string, opening: string, table: Deferred, own: Block[][]): (Block | Deferred)[] => {
    if (own.length === 0) return [];
    const isFirst = own === proved || proved.length === 0;
    return [
      heading(1, title),
      text(opening),
      ...(isFirst ? [notationOf(entries)] : []),
      ...(isLong ? [table] : []),
      ...(isFirst && hasPotentials ? [text(ON_POTENTIALS, "note")] : []),
      ...columns(own),
    ];
  };
  const uncertified = entries.filter(({ verdict }) => verdict !== "certified");
  return [
    ...part("What is proved", ON_PROOFS, () => provedTable(entries), proved),
    ...part("What was only tested", ON_TESTS, () => testedTable(uncertified), tested),
  ];
}
