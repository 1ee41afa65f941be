import { faultOfSearch, runSearch } from "../../compare/line-conditions.js";
import { UNIT_ROUNDOFF } from "../../contract/subject.js";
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
  statement: ({ algorithm = "" }) => STATEMENTS[algorithm] ?? "its step is finite and positive, and lowers φ",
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
  [conditions, reference].map((one) => sampled(one, { schema: lineCaseSchema, describe: describeLine })),
);
