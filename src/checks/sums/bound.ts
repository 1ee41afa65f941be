import type { Outcome } from "../../contract/finding.js";
import type { Plot } from "../../contract/plot.js";
import { describeProved } from "../../contract/proved.js";
import { parseData, stamp } from "../../contract/stored.js";
import { better } from "../../math/evolution.js";
import { formatCount, formatNumber } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { createRandom, type Random } from "../../math/random.js";
import { drawInstance, simplerInstances } from "../../problems/parts/instance.js";
import { questionFrom } from "../../problems/parts/question.js";
import { settingOf } from "../../problems/parts/setting.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { resolveSumClaim } from "../../subjects/sum-claims.js";
import { CERTIFICATE_FORMAT } from "../../worst-case/certificate.js";
import {
  caveatsOf,
  describeInstance,
  describeSum,
  describeSumMeasure,
  describeSumSettings,
} from "../../worst-case/sums/explain.js";
import type { Check, Effort } from "../check.js";
import { shrink } from "../property.js";
import type { Step } from "../sampling/claims.js";
import { describeSettings } from "../sampling/describe.js";
import { isAboutHorizon, judge, type Reading, type SumBoundClaim } from "./judge.js";
import { type Proofs, proveBound } from "./prove.js";
import { searchWithSurrogate } from "./surrogate.js";
import {
  describeInfinite,
  drawPositions,
  landmarksOf,
  longestHorizon,
  type Positions,
  type SumTrial,
  settingAt,
  stepsOf,
  sumCounterexampleSchema,
} from "./trial.js";

const DEFAULT_RUNS = 100;
const LONGEST = 1024;
/** The horizons of the adversarial searches, each with its number of runs. */
const SEARCHES = [
  [3, 160],
  [24, 120],
  [256, 24],
] as const;

function statementOf(claim: SumBoundClaim): string {
  const step = isAboutHorizon(claim) ? "T" : claim.at ? `t = ${claim.at}` : "t";
  return describeSum(questionFrom(claim, 1), `≤ ${claim.bound}`, step, "R²");
}

function plotOf(claim: SumBoundClaim, title: string, label: string, steps: readonly Step[]): Plot[] {
  const shown = steps.filter(({ value }) => Number.isFinite(value));
  if (shown.length < 2) return [];
  const [question, x] = [questionFrom(claim, 1), shown.map(({ t }) => t)];
  return [
    {
      title,
      x: { label: "step t", scale: "mu" in question.hyper ? "linear" : "log" },
      y: {
        label: describeSumMeasure(question, "t"),
        scale: shown.every(({ value, bound }) => value > 0 && bound > 0) ? "log" : "linear",
      },
      series: [
        { label, role: "measured", x, y: shown.map(({ value }) => value) },
        { label: "bound", role: "bound", x, y: shown.map(({ bound }) => bound) },
      ],
    },
  ];
}

function read(subject: ResolvedSubject, claim: SumBoundClaim, { steps, positions, instance }: SumTrial): Reading {
  return judge(subject, claim, settingAt(claim, steps, positions), instance);
}

function outcomeOfTrial(subject: ResolvedSubject, claim: SumBoundClaim, trial: SumTrial): Outcome {
  const { breach, evidence, instance } = read(subject, claim, trial);
  const { question } = settingAt(claim, trial.steps, trial.positions);
  const shared = { statement: statementOf(claim), claim };
  const settings = describeSumSettings(question);
  const problem = [
    `The problem is ${describeInstance(question, instance)}.`,
    ...(settings ? [`Settings: ${settings}.`] : []),
  ];
  if (!breach) {
    const details = [
      evidence.length > 0 ? "The bound holds on this problem." : "No step on this problem was evidence.",
      ...problem,
    ];
    return { ...shared, verdict: evidence.length > 0 ? "holds" : "inconclusive", details };
  }
  const { t, value, bound } = breach;
  const times = bound > 0 ? `${formatNumber(value / bound, value < 1.001 * bound ? 8 : 4)} times` : "above";
  const result = Number.isFinite(value)
    ? `the measure is ${times} the bound (${formatNumber(value)} against ${formatNumber(bound)})`
    : describeInfinite(claim);
  const plots = plotOf(claim, "The run that breaks the bound", "measured", [...evidence, breach]);
  const ratio = bound > 0 && Number.isFinite(value) ? value / bound : undefined;
  return {
    ...shared,
    verdict: "refuted",
    details: [`Broken at step ${t}: ${result}.`, ...problem],
    ratio,
    plots,
    counterexample: { claim, sum: [trial] },
  };
}

function refutation(subject: ResolvedSubject, claim: SumBoundClaim, broken: SumTrial): Outcome {
  const breachOf = (trial: SumTrial): Step | undefined => read(subject, claim, trial).breach;
  function* simpler(trial: SumTrial): Iterable<SumTrial> {
    const { t = trial.steps } = breachOf(trial) ?? {};
    if (t < trial.steps) yield { ...trial, steps: t };
    for (const key of Object.keys(trial.positions)) {
      const { [key]: _, ...positions } = trial.positions;
      yield { ...trial, positions };
    }
    for (const instance of simplerInstances(trial.instance)) yield { ...trial, instance };
  }
  return outcomeOfTrial(subject, claim, shrink([broken, breachOf(broken)], simpler, breachOf)[0]);
}

/** All that the runs of one claim have shown. */
class Sampling {
  tried = 0;
  /** How many of those tried were runs of the code's coefficients. */
  modelled = 0;
  ratio = 0;
  longest = 0;
  broken?: SumTrial;
  /** The worst found at each step, at the middle settings. */
  readonly envelope = new Map<number, Step>();
  private readonly subject: ResolvedSubject;
  private readonly claim: SumBoundClaim;

  constructor(subject: ResolvedSubject, claim: SumBoundClaim) {
    this.subject = subject;
    this.claim = claim;
  }

  /** The last step of which the bound speaks, up to `most` and as far as the paths can be enumerated. */
  horizon(most: number, positions: Positions): number {
    const { subject, claim } = this;
    const [first = most] = stepsOf(
      claim,
      Math.max(LONGEST, most, 2 * (claim.from ?? 0), ...(Array.isArray(claim.at) ? claim.at : [])),
    );
    const longest = longestHorizon(subject, claim, most + first - 1, positions);
    return stepsOf(claim, longest).at(-1) ?? longest;
  }

  scorer(steps: number, positions: Positions, isPlotted = false): (instance: SumTrial["instance"]) => Reading {
    const setting = settingAt(this.claim, steps, positions);
    return (instance) => {
      if (this.broken) return { value: Number.POSITIVE_INFINITY, instance, evidence: [] };
      const reading = judge(this.subject, this.claim, setting, instance);
      if (reading.breach) this.broken = { steps, positions, instance };
      this.keep(reading, isPlotted);
      return reading;
    };
  }

  search(steps: number, positions: Positions, isPlotted: boolean, runs: number, random: Random): void {
    const { subject, claim } = this;
    const setting = settingAt(claim, steps, positions);
    searchWithSurrogate(subject, {
      setting,
      runs,
      random,
      score: this.scorer(steps, positions, isPlotted),
      scoreOf: (code) => (instance) => judge(code, claim, setting, instance),
      keep: (reading) => {
        this.modelled++;
        this.keep(reading, isPlotted);
      },
    });
  }

  private keep({ evidence }: Reading, isPlotted: boolean): void {
    this.tried++;
    for (const step of evidence) {
      this.longest = Math.max(this.longest, step.t);
      if (step.bound > 0) this.ratio = Math.max(this.ratio, step.value / step.bound);
      if (isPlotted) this.envelope.set(step.t, better(this.envelope.get(step.t) ?? step, step));
    }
  }
}

function sample(subject: ResolvedSubject, claim: SumBoundClaim, effort: Effort): Sampling {
  const sampling = new Sampling(subject, claim);
  const random = createRandom(effort.seed);
  const most = effort.steps ?? LONGEST;
  let closest = { value: Number.NEGATIVE_INFINITY, positions: {} };
  for (let run = 0; run < (effort.runs ?? DEFAULT_RUNS) && !sampling.broken; run++) {
    const positions = drawPositions(claim, random);
    const steps = sampling.horizon(effort.steps ?? Math.ceil(most ** (random.uniform() ** 2)), positions);
    const instance = drawInstance(settingAt(claim, steps, positions), random, effort.dimension);
    closest = better(closest, { value: sampling.scorer(steps, positions)(instance).value, positions });
  }
  if (effort.furtherBatch) return sampling;
  const [middle, ...ends] = landmarksOf(claim);
  for (const [length, runs] of effort.steps ? [[effort.steps, 24]] : SEARCHES) {
    for (const positions of [middle, ...(length > 100 ? [] : [closest.positions]), ...ends.slice(0, 1)]) {
      const steps = sampling.horizon(length, positions);
      if (!sampling.broken) sampling.search(steps, positions, positions === middle, runs, random);
    }
  }
  return sampling;
}

function withProofs(subject: ResolvedSubject, held: Outcome, { horizons, cases, obstacle }: Proofs): Outcome {
  const unproved = obstacle ? [`${horizons.length > 0 ? "No more" : "Nothing"} is proved: ${obstacle}.`] : [];
  if (horizons.length === 0) return { ...held, details: [...held.details, ...unproved] };
  const last = cases.filter(({ question }) => question.steps === horizons.at(-1));
  const kappa = [
    ...new Set(last.flatMap(({ question }) => (settingOf(question).scope.kappa as number | undefined) ?? [])),
  ];
  const proved = {
    steps: horizons.findLastIndex((t, i) => t === i + 1) + 1,
    kappa: kappa.sort((a, b) => a - b),
    horizons,
  };
  const settings = last.map(({ question }) => describeSumSettings(question)).filter(Boolean);
  const scope = `Proved on the whole class ${describeProved({ ...proved, kappa: [] })}${settings.length > 0 ? `, with ${settings.join("; or ")}` : ""}.`;
  const certificate = stamp(CERTIFICATE_FORMAT, { subject: subject.name, cases: [], proofs: [], sums: cases });
  return { ...held, details: [...held.details, scope, ...unproved, ...caveatsOf(cases)], proved, certificate };
}

function checkBound(subject: ResolvedSubject, claim: SumBoundClaim, effort: Effort): Outcome {
  const { broken, tried, modelled, ratio, longest, envelope } = sample(subject, claim, effort);
  if (broken) return { ...refutation(subject, claim, broken), tried };
  const shared = { statement: statementOf(claim), claim, tried };
  const proofs = effort.furtherBatch ? undefined : proveBound(subject, claim, effort.steps);
  if (proofs?.broken) return { ...refutation(subject, claim, proofs.broken), tried };
  if (longest === 0 && !proofs?.cases.length) {
    return {
      ...shared,
      verdict: "inconclusive",
      details: ["No step was evidence: the bound was infinite or lost in rounding, or no run met the start."],
    };
  }
  const closest = ratio > 0 ? `; the closest ratio to the bound was ${formatNumber(ratio)}` : "";
  const details = [
    `No counterexample in ${formatCount(tried, "problem")} of up to ${formatCount(longest, "step")}${closest}.`,
    ...(modelled > 0
      ? [`The search ran ${modelled} of them on the code's coefficients. The code itself repeated the closest.`]
      : []),
    ...describeSettings(claim.hyper),
  ];
  const steps = [...envelope.values()].sort((a, b) => a.t - b.t);
  const held: Outcome = {
    ...shared,
    verdict: "holds",
    details,
    ratio: ratio || undefined,
    plots: plotOf(claim, "Worst problem found at each step", "worst found", steps),
  };
  return proofs ? withProofs(subject, held, proofs) : held;
}

export const sumBoundCheck: Omit<Check, "name"> = {
  plan: (subject) =>
    subject.sumClaims
      .filter((claim): claim is SumBoundClaim => claim.bound !== undefined)
      .map((claim) => ({ id: claim.id, divisible: true, run: (effort) => checkBound(subject, claim, effort) })),
  replay(subject, counterexample) {
    const { claim, sum } = parseData("The counterexample", sumCounterexampleSchema, counterexample);
    if (claim.bound === undefined) throw new InputError("The counterexample is damaged: its claim has no bound.");
    return outcomeOfTrial(subject, resolveSumClaim(subject, claim) as SumBoundClaim, sum[0]);
  },
};
