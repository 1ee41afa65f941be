import type { Outcome } from "../../contract/finding.js";
import { parseData } from "../../contract/stored.js";
import type { Subject } from "../../contract/subject.js";
import { better } from "../../math/evolution.js";
import { formatCount, formatNumber } from "../../math/format.js";
import { parseFormula } from "../../math/formula.js";
import { InputError } from "../../math/input-error.js";
import { createRandom, type Random } from "../../math/random.js";
import { drawInstance, hardInstances, simplerInstances } from "../../problems/parts/instance.js";
import { questionFrom } from "../../problems/parts/question.js";
import type { ResolvedSubject, SumClaim } from "../../subjects/resolved.js";
import { resolveSumClaim } from "../../subjects/sum-claims.js";
import {
  describeInstance,
  describeSum,
  describeSumMeasure,
  describeSumSettings,
} from "../../worst-case/sums/explain.js";
import { precisionOn } from "../../worst-case/sums/precision.js";
import { type RealRun, type Rounded, readRun } from "../../worst-case/sums/real-run.js";
import type { Score } from "../../worst-case/sums/search.js";
import type { Check, Effort } from "../check.js";
import { shrink } from "../property.js";
import { fitPowerLaw } from "../sampling/power-law.js";
import { EVIDENCE_LIMIT } from "../sampling/rounding.js";
import { isGathering, localSlopes, type Reading } from "../sampling/trend.js";
import { searchWithSurrogate } from "./surrogate.js";
import {
  describeInfinite,
  drawPositions,
  landmarksOf,
  longestHorizon,
  type Positions,
  type SumTrial,
  settingAt,
  sumCounterexampleSchema,
} from "./trial.js";

/** The worst error is searched for at each doubling up to `usual`, and up to `longest` before the rate is doubted. */
const HORIZONS = { first: 1, usual: 1024, longest: 8192 };
/** A slope within `held` of the claim agrees with it. One must miss it by `refuted` at three doublings to refute it. */
const MARGINS = { held: 0.1, refuted: 0.2 };
/** A linear rate doubles the slope of ln(error) against ln t at each doubling, where a power law leaves it as it is. */
const STEEPENING = { linear: 1.5, powerLaw: 1.15 };
/** A linear rate's factor may come with a polynomial of this degree. */
const POLYNOMIAL_DEGREE = 4;
const DEFAULT_RUNS = 100;

function statementOf(claim: SumClaim): string {
  const speed =
    claim.rate === "linear"
      ? `linearly${claim.factor ? `, by the factor ${claim.factor},` : ""}`
      : `as O(t^${claim.rate})`;
  return describeSum(questionFrom(claim, 1), `falls ${speed}`, "t", "R²");
}

/** An error that oscillates is read at its highest over this many steps, or over the last eighth of a short run. */
const LAST_STEPS = 8;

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
 * A run's allowance grows as t², which would end a float32 run before its rate shows. Roundings really add up as t^1.5
 * at most, and a slope needs no more than that they stay under half of the error.
 */
function float32Limit(steps: number): number {
  return Math.sqrt(steps + 1) / 2;
}

/** The error at the end of a run. One that rounding could account for is 0. */
function errorAt(
  subject: ResolvedSubject,
  claim: SumClaim,
  steps: number,
  positions: Positions,
  code: Subject = subject,
): Score {
  const setting = settingAt(claim, steps, positions);
  const isSmoothed =
    steps > LAST_STEPS && (claim.iterate ?? "last") === "last" && ignoresHorizon(subject, claim, positions);
  const length = isSmoothed ? Math.min(LAST_STEPS, steps >> 3) : 1;
  const limit = precisionOn(subject, setting) === "float32" ? float32Limit(steps) : EVIDENCE_LIMIT;
  const highest = (run: RealRun): Rounded =>
    Array.from({ length }, (_, back) => run.measure(steps - back)).reduce(better);
  return (instance) => {
    const { value = Number.NEGATIVE_INFINITY, error = 0 } = readRun(code, setting, instance, highest) ?? {};
    return { instance, value: value > Number.NEGATIVE_INFINITY && error > limit * value ? 0 : value };
  };
}

function valueOn(subject: ResolvedSubject, claim: SumClaim, { steps, positions, instance }: SumTrial): number {
  return errorAt(subject, claim, steps, positions)(instance).value;
}

function verdictOn(claim: SumClaim, all: readonly Reading[], positions: Positions): [Outcome["verdict"], string] {
  const readings = all.filter(({ value }) => value > 0);
  const last = readings.at(-1);
  if (!last) return ["inconclusive", "The error was lost in rounding at every horizon."];
  const slopes = localSlopes(readings);
  if (claim.factor !== undefined && readings.length > 1) {
    const factor = parseFormula(claim.factor).evaluate(settingAt(claim, last.t, positions).scope);
    const before = readings[readings.length - 2];
    const measured = (last.value / before.value) ** (1 / (last.t - before.t));
    if (last.value / before.value > factor ** (last.t - before.t) * (last.t / before.t) ** POLYNOMIAL_DEGREE) {
      return [
        "refuted",
        `Up to step ${last.t} the worst error falls by ${formatNumber(measured, 6)} a step, and not by ${formatNumber(factor, 6)}.`,
      ];
    }
  }
  if (
    last !== all.at(-1) &&
    (slopes.at(-1) ?? -9) < (claim.rate === "linear" ? -3 : (claim.rate as number) + MARGINS.held)
  ) {
    return ["holds", `The worst error found is lost in rounding after step ${last.t}.`];
  }
  if (slopes.length < 3)
    return ["inconclusive", `The error is lost in rounding after step ${last.t}, before its rate shows.`];
  const [a, b, c] = slopes;
  const shown = `Over the last three doublings up to step ${last.t}, the worst error found has the slopes ${slopes.map((slope) => formatNumber(Math.round(slope * 1e3) / 1e3)).join(", ")}.`;
  const isTransient = isGathering(slopes) && c < STEEPENING.powerLaw * b && c < 0;
  if (claim.rate === "linear") {
    if (b < 0 && c < STEEPENING.linear * b && b < STEEPENING.linear * a && c < -3) return ["holds", shown];
    return [
      !isTransient && (c >= -1e-9 || (c > STEEPENING.powerLaw * b && b > STEEPENING.powerLaw * a))
        ? "refuted"
        : "inconclusive",
      shown,
    ];
  }
  const claimed = claim.rate as number;
  // An error that is levelling off may be on its way to a floor, however steeply it fell before.
  if (Math.max(b, c) <= claimed + MARGINS.refuted && (b + c) / 2 <= claimed + MARGINS.held) return ["holds", shown];
  return [!isTransient && Math.min(...slopes) > claimed + MARGINS.refuted ? "refuted" : "inconclusive", shown];
}

function outcomeOf(subject: ResolvedSubject, claim: SumClaim, trials: SumTrial[]): Outcome {
  const readings = trials.map((trial) => ({ t: trial.steps, value: valueOn(subject, claim, trial) }));
  const lost = trials[readings.findIndex(({ value }) => value === Number.POSITIVE_INFINITY)];
  const { steps, positions, instance } = lost ?? trials[trials.length - 1];
  const { question } = settingAt(claim, steps, positions);
  const [verdict, result] = lost
    ? (["refuted", `At step ${steps} ${describeInfinite(claim)}.`] as const)
    : verdictOn(claim, readings, positions);
  const settings = describeSumSettings(question);
  const problem = verdict === "refuted" ? [`The problem is ${describeInstance(question, instance)}.`] : [];
  const outcome: Outcome = {
    verdict,
    statement: statementOf(claim),
    claim,
    details: [result, ...problem, ...(settings ? [`Settings: ${settings}.`] : [])],
  };
  if (verdict === "refuted") outcome.counterexample = { claim, sum: lost ? [lost] : trials };
  const shown = readings.filter(({ value }) => value > 0 && Number.isFinite(value));
  if (shown.length < 4) return outcome;
  const [x, y] = [shown.map(({ t }) => t), shown.map(({ value }) => value)];
  const fit = typeof claim.rate === "number" ? fitPowerLaw(x.slice(-3), y.slice(-3), 3) : undefined;
  if (fit)
    outcome.rate = {
      kind: "exponent",
      estimate: fit.estimate,
      interval: [fit.estimate - 2 * fit.error, fit.estimate + 2 * fit.error],
      claimed: claim.rate as number,
    };
  outcome.plots = [
    {
      title: "Worst error at each horizon",
      x: { label: "steps t", scale: fit ? "log" : "linear" },
      y: { label: describeSumMeasure(question, "t"), scale: "log" },
      series: [{ label: "worst found", role: "measured", x, y }, ...(fit ? [fit.line] : [])],
    },
  ];
  return outcome;
}

/** A random problem on which the measure is infinite at some step, in its simplest form. */
function findInfinite(subject: ResolvedSubject, claim: SumClaim, effort: Effort, random: Random): SumTrial | undefined {
  const firstInfinite = ({ steps, positions, instance }: SumTrial): number | undefined =>
    readRun(subject, settingAt(claim, steps, positions), instance, (run) =>
      Array.from({ length: steps }, (_, t) => t + 1).find(
        (t) => t >= (claim.from ?? 1) && run.measure(t).value === Number.POSITIVE_INFINITY,
      ),
    );
  for (let run = 0; run < (effort.runs ?? DEFAULT_RUNS); run++) {
    const [steps, positions] = [random.integer(8, 64), drawPositions(claim, random)];
    const trial = {
      steps,
      positions,
      instance: drawInstance(settingAt(claim, steps, positions), random, effort.dimension),
    };
    const t = firstInfinite(trial);
    if (t === undefined || valueOn(subject, claim, { ...trial, steps: t }) !== Number.POSITIVE_INFINITY) continue;
    const simpler = (each: SumTrial): SumTrial[] =>
      [...simplerInstances(each.instance)].map((instance) => ({ ...each, instance }));
    const isLost = (each: SumTrial): true | undefined =>
      valueOn(subject, claim, each) === Number.POSITIVE_INFINITY || undefined;
    return shrink([{ ...trial, steps: t }, true], simpler, isLost)[0];
  }
  return undefined;
}

function rateAt(subject: ResolvedSubject, claim: SumClaim, positions: Positions, random: Random): Outcome {
  const trials: SumTrial[] = [];
  for (let steps = HORIZONS.first; ; steps *= 2) {
    const score = errorAt(subject, claim, steps, positions);
    const known = trials.slice(-1).map(({ instance }) => score(instance));
    const { instance, value } = searchWithSurrogate(subject, {
      setting: settingAt(claim, steps, positions),
      runs: steps > 256 ? 16 : 40,
      random,
      known,
      score,
      scoreOf: (code) => errorAt(subject, claim, steps, positions, code),
    });
    trials.push({ steps, positions, instance });
    if (steps < HORIZONS.usual && value > 0 && Number.isFinite(value)) continue;
    // A problem that is hard late may be the hardest found earlier too, and leaving it out would flatten the slopes.
    for (const [i, trial] of trials.entries()) {
      if (valueOn(subject, claim, { ...trial, instance }) > valueOn(subject, claim, trial))
        trials[i] = { ...trial, instance };
    }
    const outcome = outcomeOf(subject, claim, trials);
    if (outcome.verdict === "holds" || !(value > 0 && Number.isFinite(value)) || steps >= HORIZONS.longest)
      return outcome;
  }
}

function checkRate(subject: ResolvedSubject, claim: SumClaim, effort: Effort): Outcome {
  if (longestHorizon(subject, claim, HORIZONS.usual, {}) < HORIZONS.usual) {
    throw new InputError(
      `${subject.name}: a rate needs more steps than paths can be enumerated for. Give a bound, or use a finite-sum class by its name alone.`,
    );
  }
  const random = createRandom(effort.seed);
  const lost = findInfinite(subject, claim, effort, random);
  if (lost) return outcomeOf(subject, claim, [lost]);
  const outcomes = landmarksOf(claim)
    .slice(0, 2)
    .map((positions) => rateAt(subject, claim, positions, random));
  const worst =
    outcomes.find(({ verdict }) => verdict === "refuted") ?? outcomes.find(({ verdict }) => verdict !== "holds");
  const searched = `It was searched at ${formatCount(outcomes.length, "setting")}.`;
  return worst ?? { ...outcomes[0], details: [...outcomes[0].details, ...(outcomes.length > 1 ? [searched] : [])] };
}

export const sumRateCheck: Omit<Check, "name"> = {
  plan: (subject) =>
    subject.sumClaims
      .filter(({ rate }) => rate !== undefined)
      .map((claim) => ({ id: claim.id, run: (effort) => checkRate(subject, claim, effort) })),
  replay(subject, counterexample) {
    const { claim, sum } = parseData("The counterexample", sumCounterexampleSchema, counterexample);
    if (claim.rate === undefined) throw new InputError("The counterexample is damaged: its claim has no rate.");
    const outcome = outcomeOf(subject, resolveSumClaim(subject, claim), sum);
    const isMended = sum.length === 1 && outcome.verdict !== "refuted";
    return isMended ? { ...outcome, verdict: "holds", details: ["The measure is finite on this problem."] } : outcome;
  },
};
