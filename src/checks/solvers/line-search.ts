import { faultOfSearch, runSearch } from "../../compare/solvers/line-conditions.js";
import type { Hyper } from "../../contract/hyper.js";
import { UNIT_ROUNDOFF } from "../../contract/subject.js";
import { tryRunning } from "../../execute/blame.js";
import { formatNumber } from "../../math/format.js";
import type { Random } from "../../math/random.js";
import { describeLine, drawLine, type LineCase, lineCaseSchema, lineOf } from "../../scenarios/lines.js";
import { drawTowardsEnds } from "../../scenarios/settings.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { ownReference, supports } from "../../subjects/scope.js";
import { settingsFor } from "../../subjects/settings.js";
import { defineCheck } from "../property.js";
import { type Sampled, sampled } from "./sampled.js";

const DECREASE = "φ(a) ≤ φ(0) + c1·a·φ′(0)";
const STATEMENTS: Record<string, string> = {
  exact: "its step minimises φ",
  backtracking: `its step is the first of 1, factor, factor², … with ${DECREASE}`,
  armijo: `its step has ${DECREASE}, and is not needlessly short`,
  wolfe: `its step has ${DECREASE} and φ′(a) ≥ c2·φ′(0)`,
};

const STRONG_WOLFE = `its step has ${DECREASE} and |φ′(a)| ≤ c2·|φ′(0)|`;

/** The settings that each kind's conditions name. Ignoring one of those may be the fault. */
const OWED: Record<string, string[]> = { backtracking: ["c1", "factor"], armijo: ["c1"], wolfe: ["c1", "c2"] };

/** The line, with only the settings that are owed, or without which the search would go otherwise on it. */
function describe(input: LineCase, subject: ResolvedSubject): string {
  const sides = [subject, ...(ownReference(subject)?.lineSearch ? [subject.reference as ResolvedSubject] : [])];
  const course = (hyper: Hyper): string =>
    JSON.stringify(sides.map((side) => tryRunning(() => runSearch(side, hyper, lineOf(input)))));
  const whole = course(input.hyper);
  const used = Object.entries(input.hyper).filter(([key]) => {
    const { [key]: _, ...others } = input.hyper;
    return OWED[subject.algorithm ?? ""]?.includes(key) || course(others as Hyper) !== whole;
  });
  return describeLine({ ...input, hyper: Object.fromEntries(used) as Hyper });
}

function draw(subject: ResolvedSubject, random: Random, index: number): LineCase | undefined {
  const hyper = drawTowardsEnds(settingsFor(subject, "smooth"), {}, random);
  if (subject.algorithm === "wolfe" && !(hyper.c1 < hyper.c2)) return undefined;
  // A search for the minimum may assume that there is only one.
  const convex = subject.algorithm === undefined || subject.algorithm === "exact";
  return drawLine(random, index, hyper, convex, supports(subject, "nonFiniteValues"));
}

const LINES = { runs: 630, unit: "step", unseen: "Its c1 is never below its c2.", draw };

const conditions: Sampled<LineCase> = {
  ...LINES,
  id: "conditions",
  applies: (subject) => subject.lineSearch !== undefined,
  statement(subject) {
    const { algorithm = "" } = subject;
    if (algorithm === "wolfe" && supports(subject, "strongWolfe")) return STRONG_WOLFE;
    return STATEMENTS[algorithm] ?? "its step is finite and positive, and lowers φ";
  },
  referenceFree: ({ algorithm }) => algorithm === undefined,
  judge(subject, input) {
    const fault = faultOfSearch(subject, subject.algorithm, input);
    return { fault: fault === undefined ? undefined : [fault] };
  },
};

const reference: Sampled<LineCase> = {
  ...LINES,
  id: "reference",
  applies: (subject) => Boolean(subject.lineSearch && ownReference(subject)?.lineSearch),
  statement: (subject) => `its step is the one that ${subject.reference?.name} takes`,
  judge(subject, input) {
    const sides = [subject, subject.reference as ResolvedSubject];
    const [mine, theirs] = sides.map((side) => runSearch(side, input.hyper, lineOf(input)));
    const roundoff = Math.max(...sides.map(({ precision }) => UNIT_ROUNDOFF[precision ?? "float64"]));
    // Searches that compare values place a minimum only to the root of the roundoff.
    const tolerance = 1e3 * Math.sqrt(roundoff) * Math.abs(theirs.step);
    if (theirs.failure || Object.is(mine.step, theirs.step) || Math.abs(mine.step - theirs.step) <= tolerance) {
      return {};
    }
    const start = mine.failure ?? `It returns a = ${formatNumber(mine.step, 6)}`;
    return { fault: [`${start}, but ${sides[1].name} returns ${formatNumber(theirs.step, 6)}.`] };
  },
};

export const lineSearchCheck = defineCheck(
  "line-search",
  [conditions, reference].map((one) => sampled(one, { schema: lineCaseSchema, describe })),
);
