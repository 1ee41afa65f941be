import { isPlain } from "../../contract/claim.js";
import type { Finding } from "../../contract/finding.js";
import type { Plot } from "../../contract/plot.js";
import { groupBy } from "../../math/group-by.js";
import { type Block, heading, text } from "../document.js";
import { potentialTex } from "../tex/potential.js";
import { listOf } from "../wording.js";
import { account, inequality, listsCoordinates, sourceOf } from "./account.js";
import { figuresFor } from "./captions.js";
import { type Entry, statementOf } from "./entries.js";

const NOTATION =
  "xₜ is the iterate after t steps of a run of T, x* a minimiser and f* the least value. R bounds ‖x₀ − x*‖ and Δ₀ is " +
  "f(x₀) − f*. L is the smoothness, μ the strong convexity and κ = L/μ. G bounds the subgradients and σ the noise. " +
  "η is the learning rate, β the momentum and b the batch size. θₖ, also written θ(k), is Nesterov's sequence. " +
  "In plain text, “previous” is the left side one step earlier.";

const ON_SUMS =
  "On a sum of parts, F is the whole objective and D the diameter of a set. J is a resolvent and P a projection, and f′(x) " +
  "or A(x) is the part's answer at x. Other points, such as pₜ and zₜ, are those that the code yields beside xₜ.";

export const ON_PROOFS =
  "A certified claim has a verified proof that covers every problem of its class, at the steps and values of κ " +
  "listed. That the code takes the steps that the proof assumes is tested, not proved.";

const ON_POTENTIALS =
  "Most proofs are a potential Vₜ, a quantity that bounds the error and whose change at each step is bounded in turn. " +
  "It is shown at one step, to three digits, with sums and minima running over the steps so far, and wₖ the weights of a mean. " +
  "The option --certificates saves every step's potential in full, and replay verifies it.";

export const ON_TESTS =
  "No counterexample to these claims was found among the problems tried, but ratecheck has proved none of them in full.";

/** The symbols that the claims use, and how to read their potentials if they have any. */
export function howToRead(entries: readonly Entry[]): Block {
  const details = entries.flatMap(({ findings }) => findings.flatMap(({ details }) => details));
  const hasSums = entries.some(({ findings: [{ claim }] }) => claim && !isPlain(claim));
  const notes = [...(details.some(potentialTex) ? [ON_POTENTIALS] : []), NOTATION, ...(hasSums ? [ON_SUMS] : [])];
  return text(notes.join(" "), "note");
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
export function claimEntries(claims: readonly Entry[][], isBrief: boolean): Block[][] {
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
      const [opening, ...rest] = account(
        findings,
        (line) => !(isBrief && (isCoverage(line) || listsCoordinates(line))),
      );
      return [
        opening.kind === "text" ? { ...opening, lead: `${subject}, ${opening.lead}` } : opening,
        ...rest,
        ...(others ? [text(`The verdict is the same for ${others.replace(/, (?!.*(,| more$))/, " and ")}.`)] : []),
      ];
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
