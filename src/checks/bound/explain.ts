import { describeBound } from "../../contract/claim.js";
import type { Outcome } from "../../contract/finding.js";
import { formatNumber } from "../../math/format.js";
import type { Problem } from "../../problems/problem.js";
import { precisionOf } from "../../subjects/precision.js";
import { watchReads } from "../../subjects/reads.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { BoundClaim, Step } from "../sampling/claims.js";
import { describeValues, formatRatio } from "../sampling/describe.js";
import { plotSteps } from "../sampling/plots.js";
import { type ClaimTrial, measuredRun } from "../sampling/trial.js";
import { judge, type Reading } from "./judge.js";

const METRIC_NAMES = {
  gap: "the gap",
  "distance-squared": "the squared distance",
  "gradient-squared": "the squared gradient norm",
};

function describeBreach(claim: BoundClaim, breach: NonNullable<Reading["breach"]>): string {
  const { t, value, bound, finite, infeasible } = breach;
  const name = METRIC_NAMES[claim.metric ?? "gap"];
  let what = `${name} is ${formatRatio(value / bound)} times the bound (${formatNumber(value)} against ${formatNumber(bound)})`;
  if (!(bound > 0)) what = `${name} is ${formatNumber(value)} and the bound is ${formatNumber(bound)}`;
  if (!Number.isFinite(value))
    what = `${name} is ${value}: the iterate ${infeasible ? "is outside the feasible set" : "has run away"}`;
  return `Broken at step ${t}: ${finite ? what : "the iterate contains NaN or infinity"}.`;
}

/** The usual cause of NaN: code that reads a constant or a setting that is not there. */
function describeUnsetReads(
  subject: ResolvedSubject,
  claim: BoundClaim,
  problem: Problem,
  trial: ClaimTrial<unknown>,
): string[] {
  if (subject.remote) return [];
  const { subject: watched, unset } = watchReads(subject);
  measuredRun({ ...watched, precision: precisionOf(subject) }, claim, problem, trial).start((_, t) => t > 0);
  return [...unset].map((name) =>
    name.startsWith("known.")
      ? `It reads ${name}, which ${claim.class} does not grant.`
      : `It reads ${name}, which nothing sets.`,
  );
}

/** The outcome of one run: a refutation that replays, or the news that this problem does not refute the claim. */
export function outcomeOfTrial(
  subject: ResolvedSubject,
  claim: BoundClaim,
  problem: Problem,
  trial: ClaimTrial<unknown>,
): Outcome {
  const { breach, ratio } = judge(subject, claim, problem, trial);
  return breach ? outcomeOfCounterexample(subject, claim, problem, trial) : unrefuted(claim, problem, ratio);
}

function unrefuted(claim: BoundClaim, problem: Problem, ratio: number): Outcome {
  const details = [`On the ${problem.describe()}, its closest ratio to the bound is ${formatRatio(ratio)}.`];
  return { statement: describeBound(claim), claim, verdict: "holds", details, ratio, tried: 1 };
}

/** The same, for a run that is expected to fail. It is made once, and its steps are kept for a plot. */
export function outcomeOfCounterexample(
  subject: ResolvedSubject,
  claim: BoundClaim,
  problem: Problem,
  trial: ClaimTrial<unknown>,
): Outcome {
  const steps: Step[] = [];
  const { breach, ratio, hyper } = judge(subject, claim, problem, trial, (step) => {
    // A long run is thinned as it goes, to one step in a thousand of those so far.
    if (step.t >= 1.001 * (steps.at(-1)?.t ?? 0)) steps.push(step);
  });
  if (!breach) return unrefuted(claim, problem, ratio);
  if (steps.at(-1)?.t !== breach.t) steps.push(breach);
  const plotted = steps.filter(({ t, value }) => (t > 0 || breach.t <= 1) && Number.isFinite(value));
  const plot = plotSteps(claim, "The counterexample", "measured", plotted);
  plot.series.push({ label: `broken at step ${breach.t}`, role: "points", x: [breach.t], y: [breach.value] });
  return {
    statement: describeBound(claim),
    claim,
    verdict: "refuted",
    details: [
      describeBreach(claim, breach),
      `Smallest problem found: ${problem.describe()}.`,
      ...describeValues(hyper),
      ...(breach.finite ? [] : describeUnsetReads(subject, claim, problem, trial)),
    ],
    ratio: breach.bound > 0 ? breach.value / breach.bound : undefined,
    plots: plotted.length > 1 ? [plot] : [],
    counterexample: { claim, trial },
  };
}
