import type { Outcome } from "../../contract/finding.js";
import { formatNumber } from "../../math/format.js";
import { isRandom, parseSum } from "../../problems/parts/sum.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { describeCrash, shrink } from "../property.js";
import { judge, type Reading, type SumBoundClaim } from "./judge.js";
import { plotIterates, plotSteps } from "./plots.js";
import { describeSumBound } from "./statement.js";
import { describeInfinite, describeTrial, type SumTrial, settingAt, simplerTrials } from "./trial.js";

function read(subject: ResolvedSubject, claim: SumBoundClaim, { steps, positions, instance }: SumTrial): Reading {
  return judge(subject, claim, settingAt(claim, steps, positions), instance);
}

/** What one trial shows of a bound. A replay gives this, and so does a search once it has shrunk what it found. */
export function outcomeOfTrial(subject: ResolvedSubject, claim: SumBoundClaim, trial: SumTrial): Outcome {
  const { breach, crash, evidence, instance } = read(subject, claim, trial);
  const problem = describeTrial(settingAt(claim, trial.steps, trial.positions), instance);
  const shared = { statement: describeSumBound(claim), claim };
  const refuted = { ...shared, verdict: "refuted", counterexample: { claim, sum: [trial] } } as const;
  if (crash) return { ...refuted, details: [describeCrash(crash), ...problem] };
  if (!breach) {
    const result = evidence.length > 0 ? "The bound holds on this problem." : "No step on this problem was evidence.";
    return { ...shared, verdict: evidence.length > 0 ? "holds" : "inconclusive", details: [result, ...problem] };
  }
  const { t, value, bound } = breach;
  const times = bound > 0 ? `${formatNumber(value / bound, value < 1.001 * bound ? 8 : 4)} times` : "above";
  const result = Number.isFinite(value)
    ? `the measure is ${times} the bound (${formatNumber(value)} against ${formatNumber(bound)})`
    : describeInfinite(claim);
  return {
    ...refuted,
    details: [`Broken at step ${t}: ${result}.`, ...problem],
    ratio: bound > 0 && Number.isFinite(value) ? value / bound : undefined,
    plots: [
      ...plotSteps(claim, "The run that breaks the bound", "measured", [...evidence, breach]),
      ...plotIterates(subject, claim, [{ ...trial, instance }], "The iterates of the counterexample"),
    ],
  };
}

/** Code that draws its own random numbers shows one outcome, where the claim is about the mean of all of them. */
const REPEATS = 8;

function isRepeatable(subject: ResolvedSubject, claim: SumBoundClaim, trial: SumTrial): boolean {
  if (!parseSum(claim.class).some(isRandom)) return true;
  return new Set(Array.from({ length: REPEATS }, () => read(subject, claim, trial).breach?.value)).size === 1;
}

/** The simplest trial that breaks the bound as this one does, or that crashes as it does. */
export function refutation(subject: ResolvedSubject, claim: SumBoundClaim, trial: SumTrial): Outcome {
  const crashes = read(subject, claim, trial).crash !== undefined;
  const fails = (each: SumTrial): true | undefined =>
    read(subject, claim, each)[crashes ? "crash" : "breach"] ? true : undefined;
  function* simpler(each: SumTrial): Iterable<SumTrial> {
    const { t = each.steps } = read(subject, claim, each).breach ?? {};
    if (t < each.steps) yield { ...each, steps: t };
    yield* simplerTrials(each);
  }
  const outcome = outcomeOfTrial(subject, claim, shrink([trial, true], simpler, fails)[0]);
  if (outcome.verdict === "refuted" && isRepeatable(subject, claim, trial)) return outcome;
  const reason =
    "One run broke the bound, but the code does not repeat it. Take random numbers only from f.random() and f.sample(), and keep nothing between runs.";
  return { verdict: "inconclusive", statement: outcome.statement, claim, details: [reason] };
}
