import type { Outcome } from "../../contract/finding.js";
import type { Subject } from "../../contract/subject.js";
import { Crash, tryRunning } from "../../execute/blame.js";
import { better } from "../../math/evolution.js";
import { formatCount } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { createRandom, type Random } from "../../math/random.js";
import { drawInstance, hardInstances, type Instance } from "../../problems/parts/instance.js";
import type { Setting } from "../../problems/parts/setting.js";
import { landmarksOf, type Positions, stepsOf } from "../../problems/parts/steps.js";
import type { ResolvedSubject, SumClaim } from "../../subjects/resolved.js";
import { precisionOn } from "../../worst-case/sums/precision.js";
import { type RealRun, type Rounded, readRun } from "../../worst-case/sums/real-run.js";
import type { Reached } from "../../worst-case/sums/search.js";
import type { Effort } from "../check.js";
import { describeCrash, shrink } from "../property.js";
import { EVIDENCE_LIMIT } from "../sampling/rounding.js";
import type { Reading } from "../sampling/trend.js";
import { defineSumCheck } from "./claim-check.js";
import { cyclingInstance } from "./cycles.js";
import { type Scored, slowerWorstCases } from "./exact-rate.js";
import { measureLabel } from "./plots.js";
import { factorOf, lastStepsOf, slopeOf, verdictOn } from "./rate-verdict.js";
import { describeSumRate } from "./statement.js";
import { searchWithSurrogate } from "./surrogate.js";
import {
  describeInfinite,
  describeTrial,
  drawPositions,
  longestHorizon,
  type SumTrial,
  settingAt,
  simplerTrials,
} from "./trial.js";

/** The worst error is searched for at each doubling up to `usual`, and up to `longest` before the rate is doubted. */
const HORIZONS = { usual: 1024, longest: 8192 };
const DEFAULT_RUNS = 100;

/** Whether the code goes the same way at any horizon, so that its last steps are all runs of their own. */
function ignoresHorizon(subject: ResolvedSubject, claim: SumClaim, positions: Positions): boolean {
  const [short, long] = [2, 4].map((steps) => settingAt(claim, steps, positions));
  const instances = hardInstances(short, 0.3);
  const [a, b] = [short, long].map((setting) =>
    instances.map((instance) => readRun(subject, setting, instance, (run) => run.measure(2).value)),
  );
  return String(a) === String(b);
}

/**
 * The share of an error that a run's allowance may be. That grows as t², which would end a run before its rate shows, and
 * roundings really add up as t^1.5 at most. In float32 a slope must make do with their staying under half of the error.
 */
function allowedShare(subject: Subject, setting: Setting): number {
  return Math.sqrt(setting.question.steps + 1) * (precisionOn(subject, setting) === "float32" ? 0.5 : EVIDENCE_LIMIT);
}

/** The error at the end of a run. One that rounding could account for is 0, and that of code which throws is infinite. */
function errorAt(
  subject: ResolvedSubject,
  claim: SumClaim,
  steps: number,
  positions: Positions,
  code: Subject = subject,
): (instance: Instance) => Reached & { crash?: Crash } {
  const setting = settingAt(claim, steps, positions);
  const isSmoothed =
    lastStepsOf(steps) > 1 &&
    (claim.iterate ?? "last") === "last" &&
    tryRunning(() => ignoresHorizon(subject, claim, positions));
  const length = isSmoothed ? lastStepsOf(steps) : 1;
  const limit = allowedShare(subject, setting);
  const highest = (run: RealRun): Rounded =>
    Array.from({ length }, (_, back) => run.measure(steps - back)).reduce(better);
  return (instance) => {
    try {
      const { value = Number.NEGATIVE_INFINITY, error = 0 } = readRun(code, setting, instance, highest) ?? {};
      return { instance, value: value > Number.NEGATIVE_INFINITY && error > limit * value ? 0 : value };
    } catch (error) {
      if (error instanceof Crash) return { instance, value: Number.POSITIVE_INFINITY, crash: error };
      throw error;
    }
  };
}

function scored(subject: ResolvedSubject, claim: SumClaim, trial: SumTrial): Scored {
  return { ...trial, value: errorAt(subject, claim, trial.steps, trial.positions)(trial.instance).value };
}

/** The simplest form of a trial whose error is infinite. */
function outcomeOfLost(subject: ResolvedSubject, claim: SumClaim, trial: SumTrial): Outcome {
  const isLost = (each: SumTrial): true | undefined =>
    (each.steps >= (claim.from ?? 1) && scored(subject, claim, each).value === Number.POSITIVE_INFINITY) || undefined;
  return outcomeOf(subject, claim, [scored(subject, claim, shrink([trial, true], simplerTrials, isLost)[0])]);
}

function readingsOf(trials: readonly Scored[]): Reading[] {
  return trials.map(({ steps, value }) => ({ t: steps, value }));
}

function outcomeOf(subject: ResolvedSubject, claim: SumClaim, trials: readonly Scored[]): Outcome {
  const lost = trials.find(({ value }) => value === Number.POSITIVE_INFINITY);
  const last = lost ?? trials[trials.length - 1];
  const setting = settingAt(claim, last.steps, last.positions);
  const readings = readingsOf(trials);
  const crash = lost && errorAt(subject, claim, lost.steps, lost.positions)(lost.instance).crash;
  const [verdict, result] = lost
    ? (["refuted", crash ? describeCrash(crash) : `At step ${lost.steps} ${describeInfinite(claim)}.`] as const)
    : verdictOn(claim, readings, last.positions);
  const context = describeTrial(setting, last.instance).slice(verdict === "refuted" ? 0 : 1);
  const outcome: Outcome = { verdict, statement: describeSumRate(claim), claim, details: [result, ...context] };
  if (verdict === "refuted")
    outcome.counterexample = { claim, sum: (lost ? [lost] : trials).map(({ value: _, ...trial }) => trial) };
  const shown = readings.filter(({ value }) => value > 0 && Number.isFinite(value));
  if (shown.length < 4) return outcome;
  const [x, y] = [shown.map(({ t }) => t), shown.map(({ value }) => value)];
  const fit = typeof claim.rate === "number" ? slopeOf(shown) : undefined;
  if (fit)
    outcome.rate = { kind: "exponent", estimate: fit.estimate, interval: fit.interval, claimed: claim.rate as number };
  outcome.plots = [
    {
      title: "Worst error at each horizon",
      x: { label: "steps t", scale: fit ? "log" : "linear" },
      y: { label: measureLabel(setting.question), scale: "log" },
      series: [{ label: "worst found", role: "measured", x, y }, ...(fit ? [fit.line] : [])],
    },
  ];
  return outcome;
}

/** A random problem on which the measure is infinite at some step, or the code throws. */
function findLost(subject: ResolvedSubject, claim: SumClaim, effort: Effort, random: Random): SumTrial | undefined {
  const firstInfinite = ({ steps, positions, instance }: SumTrial): number | undefined => {
    const read = (run: RealRun): number | undefined =>
      stepsOf({ ...claim, at: undefined }, steps).find((t) => run.measure(t).value === Number.POSITIVE_INFINITY);
    try {
      return readRun(subject, settingAt(claim, steps, positions), instance, read);
    } catch (error) {
      if (error instanceof Crash) return steps;
      throw error;
    }
  };
  for (let run = 0; run < (effort.runs ?? DEFAULT_RUNS); run++) {
    const [steps, positions] = [random.integer(8, 64), drawPositions(claim, random)];
    const instance = drawInstance(settingAt(claim, steps, positions), random, effort.dimension);
    const t = firstInfinite({ steps, positions, instance });
    const trial = t === undefined ? undefined : scored(subject, claim, { steps: t, positions, instance });
    if (trial?.value === Number.POSITIVE_INFINITY) return trial;
  }
  return undefined;
}

/** The worst problem changes with the horizon, which hides a steady factor. These are the runs of one that shows it too slow. */
function slowOnOneProblem(subject: ResolvedSubject, claim: SumClaim, trials: readonly Scored[]): Scored[] | undefined {
  const last = trials.filter(({ value }) => value > 0).slice(-4);
  const { positions, instance: worst } = last[last.length - 1];
  const setting = settingAt(claim, 1, positions);
  for (const instance of [...hardInstances(setting, 0), ...hardInstances(setting, 1), worst]) {
    const runs = last.map((trial) => scored(subject, claim, { ...trial, instance }));
    if (factorOf(claim, readingsOf(runs), positions)?.isTooSlow) return runs;
  }
  return undefined;
}

function rateAt(subject: ResolvedSubject, claim: SumClaim, positions: Positions, random: Random): Outcome {
  let trials: Scored[] = [];
  const cycle = cyclingInstance(subject, claim, positions);
  for (let steps = 2 ** Math.ceil(Math.log2(claim.from || 1)); ; steps *= 2) {
    const [setting, score] = [settingAt(claim, steps, positions), errorAt(subject, claim, steps, positions)];
    const known = [trials.at(-1)?.instance ?? [], cycle ?? []].flat().map(score);
    const { instance, value } = searchWithSurrogate(subject, {
      setting,
      runs: steps > 256 ? 16 : 40,
      random,
      known,
      refines: true,
      score,
      scoreOf: (code) => errorAt(subject, claim, steps, positions, code),
    });
    if (value === Number.POSITIVE_INFINITY) return outcomeOfLost(subject, claim, { steps, positions, instance });
    const isOver = !(value > 0) || steps >= Math.max(HORIZONS.longest, 8 * (claim.from ?? 0));
    // A problem that is hard late may be the hardest found earlier too, and leaving it out would flatten the slopes.
    if (isOver || steps >= HORIZONS.usual)
      trials = trials.map((trial) => better(trial, scored(subject, claim, { ...trial, instance })));
    trials.push({ steps, positions, instance, value });
    if (steps < HORIZONS.usual && !isOver) continue;
    const outcome = outcomeOf(subject, claim, trials);
    const isShort = outcome.verdict !== "refuted" && factorOf(claim, readingsOf(trials), positions)?.isShort;
    const slow = isShort && slowOnOneProblem(subject, claim, trials);
    if (slow) return outcomeOf(subject, claim, slow);
    if (!isOver && (outcome.verdict !== "holds" || isShort)) continue;
    // A claim that has a bound gets its exact worst cases from the check of that.
    const isAlone = outcome.verdict === "holds" && typeof claim.rate === "number" && claim.bound === undefined;
    const slower = isAlone ? slowerWorstCases(subject, claim, positions, trials) : undefined;
    const exact =
      slower &&
      outcomeOf(
        subject,
        claim,
        slower.map((trial) => scored(subject, claim, trial)),
      );
    if (exact?.verdict !== "refuted") return outcome;
    return { ...exact, details: [...exact.details, "These are the exact worst problems at each horizon."] };
  }
}

function checkRate(subject: ResolvedSubject, claim: SumClaim, effort: Effort): Outcome {
  if (longestHorizon(subject, claim, HORIZONS.usual, {}) < HORIZONS.usual) {
    throw new InputError(
      `${subject.name}: a rate needs more steps than paths can be enumerated for. Give a bound, or use a finite-sum class by its name alone.`,
    );
  }
  const random = createRandom(effort.seed);
  const lost = findLost(subject, claim, effort, random);
  if (lost) return outcomeOfLost(subject, claim, lost);
  const outcomes = landmarksOf(claim)
    .slice(0, 2)
    .map((positions) => rateAt(subject, claim, positions, random));
  const worst =
    outcomes.find(({ verdict }) => verdict === "refuted") ?? outcomes.find(({ verdict }) => verdict !== "holds");
  const searched = `It was searched at ${formatCount(outcomes.length, "setting")}.`;
  return worst ?? { ...outcomes[0], details: [...outcomes[0].details, ...(outcomes.length > 1 ? [searched] : [])] };
}

export const sumRateCheck = defineSumCheck({
  key: "rate",
  statement: describeSumRate,
  check: checkRate,
  replay(subject, claim, trials) {
    const outcome = outcomeOf(
      subject,
      claim,
      trials.map((trial) => scored(subject, claim, trial)),
    );
    const isMended = trials.length === 1 && outcome.verdict !== "refuted";
    return isMended ? { ...outcome, verdict: "holds", details: ["The measure is finite on this problem."] } : outcome;
  },
});
