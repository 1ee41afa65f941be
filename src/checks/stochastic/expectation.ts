import * as z from "zod";
import { describeMeasure, speaksOfHorizonOnly } from "../../contract/claim.js";
import { isRandomClass } from "../../contract/classes.js";
import type { Outcome } from "../../contract/finding.js";
import type { Plot } from "../../contract/plot.js";
import { parseData } from "../../contract/stored.js";
import { formatCount, formatNumber, formatSlope } from "../../math/format.js";
import { deriveSeed } from "../../math/random.js";
import { resolveClaim } from "../../subjects/plain-claims.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Check, Effort } from "../check.js";
import { type BoundClaim, boundClaimSchema, reasonToSkip, type Step } from "../sampling/claims.js";
import { describeError, describeSettings, describeValues } from "../sampling/describe.js";
import { plotSteps } from "../sampling/plots.js";
import { shrink } from "../sampling/shrink.js";
import { realCode, searchWithSurrogate } from "../sampling/surrogate.js";
import { type SampledSubject, stepsSchema } from "../sampling/trial.js";
import { CandidateSearch } from "./candidates.js";
import { budgetFor, FALSE_ALARM, undecided } from "./effort.js";
import { type AnyTrial, gradientsPerStep, type RandomTrial, randomTrialSchema } from "./experiment.js";
import { type Candidate, type Decision, marginOf, RatioExperiment, screen, testStep } from "./ratio.js";

/** The search gives five groups, and up to this many candidates of each are tested. */
const CANDIDATES_PER_GROUP = 3;
const ALPHA = FALSE_ALARM / (2 * 5 * CANDIDATES_PER_GROUP);
/** The other half of the chance of a false alarm is shared among the most batches that a campaign may have. */
const FURTHER_ALPHA = ALPHA / 10_000;
/** A group's best candidate is always tested, and the others only above this ratio. */
const PROMISING = 0.8;
const SCREENING_RUNS = 8;
const PLOTTED_RUNS = 16;

/** Fresh runs, from this seed, at step t of a trial. */
interface Sample {
  trial: AnyTrial;
  t: number;
  seed: number;
  limit: number;
}

function statementOf(claim: BoundClaim): string {
  return `${describeError(claim, speaksOfHorizonOnly(claim.bound) ? "T" : "t")} ≤ ${claim.bound} on ${claim.class}`;
}

function runSample(subject: ResolvedSubject, claim: BoundClaim, sample: Sample, alpha = ALPHA): Decision {
  const experiment = new RatioExperiment(subject, claim, sample.trial, sample.seed);
  const decision = testStep(experiment, sample.t, alpha, sample.limit);
  experiment.confirm(sample.t);
  return decision;
}

function describeMean({ test }: Decision): string {
  const error = test.count > 1 ? ` ± ${formatNumber(test.standardError, 2)}` : "";
  return `the mean of ${formatCount(test.count, "run")} is ${formatNumber(test.mean, 3)}${error} times the bound`;
}

function plotMean(experiment: RatioExperiment, claim: BoundClaim, { trial, t }: Sample): Plot[] {
  const steps = new Map<number, Step & { runs: number }>();
  for (let run = 0; run < PLOTTED_RUNS; run++) {
    experiment.read(trial.steps, (_, t, value, bound) => {
      const step = steps.get(t) ?? { t, value, bound, runs: 0 };
      step.value += (value - step.value) / ++step.runs;
      steps.set(t, step);
    });
  }
  const plotted = [...steps.values()].filter(({ value }) => Number.isFinite(value)).sort((a, b) => a.t - b.t);
  if (plotted.length < 2) return [];
  return [plotSteps(claim, `The counterexample, broken at step ${t}`, `mean of ${PLOTTED_RUNS} runs`, plotted)];
}

function outcomeOfSample(subject: ResolvedSubject, claim: BoundClaim, sample: Sample): Outcome {
  const experiment = new RatioExperiment(subject, claim, sample.trial, sample.seed);
  const decision = testStep(experiment, sample.t, ALPHA, sample.limit);
  const { mean, count } = decision.test;
  const problem = experiment.problem.describe();
  const shared = { statement: statementOf(claim), claim, ratio: Number.isFinite(mean) ? mean : undefined };
  if (decision.verdict !== "refuted") {
    const details = [`At step ${sample.t} on the ${problem}, ${describeMean(decision)}.`];
    return { ...shared, verdict: decision.verdict === "holds" ? "holds" : "inconclusive", details, tried: 1 };
  }
  const found = Number.isFinite(mean)
    ? describeMean(decision)
    : `${describeMeasure(claim)} is not finite in run ${count}`;
  return {
    ...shared,
    verdict: "refuted",
    details: [
      `Broken at step ${sample.t}: ${found}.`,
      `Smallest problem found: ${problem}.`,
      ...describeValues(experiment.run.hyper),
      `A true bound would be refuted with probability under ${formatNumber(FALSE_ALARM)}.`,
    ],
    plots: plotMean(experiment, claim, sample),
    counterexample: { claim, ...sample },
  };
}

/** The claim is already refuted, so a simpler problem is taken if a few runs look as bad and the test then agrees. */
function simplify(subject: ResolvedSubject, claim: BoundClaim, sample: Sample, ratio: number, budget: number): Sample {
  const { seed, limit } = sample;
  const candidateOf = (trial: RandomTrial): Candidate =>
    screen(new RatioExperiment(subject, claim, trial, seed + 1), trial, SCREENING_RUNS);
  const breachOf = (trial: RandomTrial): number | undefined => {
    const candidate = candidateOf(trial);
    const simpler = { trial, t: candidate.t, seed, limit: Math.min(limit, budget) };
    const broken = candidate.ratio > Math.min(ratio, 2) && runSample(subject, claim, simpler).verdict === "refuted";
    if (broken) sample = { ...simpler, limit };
    return broken ? candidate.t : undefined;
  };
  shrink(sample.trial as RandomTrial, (trial) => breachOf(trial as RandomTrial), budget / 2);
  return sample;
}

/** Tests the bound on one problem, at the step where it looks weakest. */
export function outcomeOfRandomTrial(subject: ResolvedSubject, claim: BoundClaim, trial: AnyTrial): Outcome {
  const { t } = screen(new RatioExperiment(subject, claim, trial, 0), trial, SCREENING_RUNS);
  return outcomeOfSample(subject, claim, { trial, t, seed: 1, limit: budgetFor({}).limit });
}

function checkExpectation(subject: ResolvedSubject, claim: BoundClaim, effort: Effort): Outcome {
  const reason = reasonToSkip(subject, claim, claim.bound);
  if (reason) return { statement: statementOf(claim), claim, verdict: "skipped", details: [reason] };
  return searchWithSurrogate(subject, claim, (code) => searchAndTest(code, claim, effort));
}

function searchAndTest(subject: SampledSubject, claim: BoundClaim, effort: Effort): Outcome {
  const shared = { statement: statementOf(claim), claim };
  const budget = budgetFor(effort, gradientsPerStep(subject, claim));
  const search = new CandidateSearch(subject, claim, effort, budget);
  const decisions: Decision[] = [];
  for (const group of search.groups()) {
    const candidates = group.filter(({ ratio }, rank) => rank === 0 || ratio > PROMISING);
    for (const { trial, t } of candidates.slice(0, CANDIDATES_PER_GROUP)) {
      const sample = { trial, t, seed: deriveSeed(effort.seed, decisions.length), limit: budget.limit };
      const decision = runSample(subject, claim, sample, effort.furtherBatch ? FURTHER_ALPHA : ALPHA);
      decisions.push(decision);
      if (decision.verdict !== "refuted") continue;
      const simplest = simplify(subject, claim, sample, decision.test.mean, budget.steps);
      const outcome = outcomeOfSample(realCode(subject), claim, simplest);
      subject.surrogate?.require(outcome.verdict === "refuted");
      return { ...outcome, tried: search.tried };
    }
  }
  const { tried, longest, evident, heading } = search;
  const open = decisions.find(({ verdict }) => verdict === "undecided");
  if (open)
    return {
      ...shared,
      ...undecided(subject, claim, budget, [`On the closest problem ${describeMean(open)}.`]),
      tried,
    };
  if (!evident) {
    const details = [
      `At each step the bound was infinite, or too small to tell from ${precisionOf(subject)} rounding.`,
    ];
    return { ...shared, verdict: undecided(subject, claim, budget, []).verdict, details, tried };
  }
  const closest = decisions.reduce((a, b) => (b.test.mean > a.test.mean ? b : a));
  const margin = Math.max(...decisions.map(({ test }) => marginOf(test)));
  return {
    ...shared,
    verdict: heading ? "inconclusive" : "holds",
    details: [
      ...(heading
        ? [
            `It is heading past the bound: the worst expected error has settled on t^${formatSlope(heading.slope, 2)}, ` +
              `which passes it near step ${formatNumber(heading.crossing, 1)}.`,
          ]
        : []),
      `No counterexample in ${formatCount(tried, "problem")} of up to ${formatCount(longest, "step")}; ` +
        `on the closest, ${describeMean(closest)} (the margin is ${formatNumber(margin, 3)}).`,
      ...(subject.surrogate?.describe() ?? []),
      ...describeSettings(claim.hyper),
    ],
    ratio: closest.test.mean,
    tried,
  };
}

const counterexampleSchema = z
  .object({
    claim: boundClaimSchema,
    trial: randomTrialSchema,
    t: stepsSchema.or(z.literal(0)),
    seed: z.int(),
    limit: z.number().min(1).max(1e9),
  })
  .refine(({ claim, trial }) => claim.class === trial.problem.class, "its problem is of another class")
  .refine(({ trial, t }) => t <= trial.steps, "its step is past its horizon");

export const expectationCheck: Check = {
  name: "expectation",
  plan: (subject) =>
    subject.claims
      .filter((claim): claim is BoundClaim => claim.bound !== undefined && isRandomClass(claim.class))
      .map((claim) => ({ id: claim.id, divisible: true, run: (effort) => checkExpectation(subject, claim, effort) })),
  replay(subject, counterexample) {
    const { claim, ...sample } = parseData("The counterexample", counterexampleSchema, counterexample);
    return outcomeOfSample(subject, resolveClaim(subject, claim) as BoundClaim, sample);
  },
};
