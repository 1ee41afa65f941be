import { describeBound, describeMeasure } from "../../contract/claim.js";
import type { Outcome } from "../../contract/finding.js";
import { describeHyper, type Hyper, type HyperSpec } from "../../contract/hyper.js";
import type { Plot } from "../../contract/plot.js";
import { formatNumber } from "../../math/format.js";
import { optionsOff, SUPPORTS } from "../../optimizers/options.js";
import type { Problem } from "../../problems/problem.js";
import { watchReads } from "../../subjects/reads.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { type ClaimTrial, measuredRun } from "../sampling/trial.js";
import { type BoundClaim, judge, type Reading, type Step } from "./judge.js";

const METRIC_NAMES = {
  gap: "the gap",
  "distance-squared": "the squared distance",
  "gradient-squared": "the squared gradient norm",
};
const PLOTTED_POINTS = 120;

/** The settings that a reader needs: options that are off, and a batch of one, go without saying. */
function tellingSettings<Settings extends HyperSpec>(settings: Settings): Settings {
  const silent: HyperSpec = { ...optionsOff(SUPPORTS), batchSize: 1 };
  return Object.fromEntries(Object.entries(settings).filter(([key, value]) => silent[key] !== value)) as Settings;
}

export function describeSettings(settings: HyperSpec): string[] {
  const text = describeHyper(tellingSettings(settings));
  return text ? [`Settings: ${text}.`] : [];
}

export function describeValues(hyper: Hyper): string[] {
  const entries = Object.entries(hyper).map(([key, value]) => [
    key,
    typeof value === "number" ? Number(value.toPrecision(4)) : value,
  ]);
  return describeSettings(Object.fromEntries(entries));
}

/** As many digits as it takes to show that the ratio is not 1. */
export function formatRatio(ratio: number): string {
  return formatNumber(ratio, Math.min(12, Math.max(3, Math.ceil(2 - Math.log10(Math.abs(ratio - 1) || 1)))));
}

function describeBreach(claim: BoundClaim, { t, value, bound, finite }: NonNullable<Reading["breach"]>): string {
  const name = METRIC_NAMES[claim.metric ?? "gap"];
  let what = `${name} is ${formatRatio(value / bound)} times the bound (${formatNumber(value)} against ${formatNumber(bound)})`;
  if (!(bound > 0)) what = `${name} is ${formatNumber(value)} and the bound is ${formatNumber(bound)}`;
  if (!Number.isFinite(value)) what = `${name} is ${value}: the iterate is infeasible, or has run away`;
  return `Broken at step ${t}: ${finite ? what : "the iterate contains NaN or infinity"}.`;
}

export function plotSteps(claim: BoundClaim, title: string, label: string, steps: readonly Step[]): Plot {
  const stride = steps.length / PLOTTED_POINTS;
  const shown = steps.filter(
    (_, i) => i === steps.length - 1 || Math.floor(i / stride) !== Math.floor((i - 1) / stride),
  );
  const x = shown.map(({ t }) => t);
  const geometric = claim.class.endsWith("smooth-strongly-convex") || claim.class.endsWith("quadratic");
  return {
    title,
    x: { label: "step t", scale: geometric || x[0] === 0 ? "linear" : "log" },
    y: {
      label: describeMeasure(claim),
      scale: shown.every(({ value, bound }) => value > 0 && bound > 0) ? "log" : "linear",
    },
    series: [
      { label, role: "measured", x, y: shown.map(({ value }) => value) },
      { label: "bound", role: "bound", x, y: shown.map(({ bound }) => bound) },
    ],
  };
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
  measuredRun(watched, claim, problem, trial).start((_, t) => t > 0);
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
  const { breach, ratio, hyper } = judge(subject, claim, problem, trial);
  const shared = { statement: describeBound(claim), claim };
  if (!breach) {
    const details = [`On the ${problem.describe()}, its closest ratio to the bound is ${formatRatio(ratio)}.`];
    return { ...shared, verdict: "holds", details, ratio, tried: 1 };
  }
  const steps: Step[] = [];
  judge(subject, claim, problem, trial, (step) => {
    // A long run is thinned as it goes, to one step in a thousand of those so far.
    if (step.t === breach.t || step.t >= 1.001 * (steps.at(-1)?.t ?? 0)) steps.push(step);
  });
  const plotted = steps.filter(({ t, value }) => (t > 0 || breach.t <= 1) && Number.isFinite(value));
  const plot = plotSteps(claim, "The counterexample", "measured", plotted);
  plot.series.push({ label: `broken at step ${breach.t}`, role: "points", x: [breach.t], y: [breach.value] });
  return {
    ...shared,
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
