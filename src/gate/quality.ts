import type { Claim } from "../contract/claim.js";
import { isStronglyConvex } from "../contract/classes.js";
import type { Plot } from "../contract/plot.js";
import { isOptimizer, type Precision } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import { drive } from "../execute/drive.js";
import { formatNumber } from "../math/format.js";
import { Tally } from "../math/mean-test.js";
import { mean } from "../math/statistics.js";
import { settingsWith } from "../scenarios/settings.js";
import { excuseOf } from "../subjects/excuses.js";
import type { ResolvedSubject, SumClaim } from "../subjects/resolved.js";
import { settingsFor } from "../subjects/settings.js";
import { runsOnlyOnSums } from "../subjects/sum-claims.js";
import { analyzeModel } from "../worst-case/analyze.js";
import { identify } from "../worst-case/identify.js";
import { isWorstCaseClass } from "../worst-case/question.js";
import { questionOf } from "../worst-case/worst-case.js";
import { asOptimizer, benchmarkProblem } from "./benchmark-problem.js";
import { layerScoresOf, lossOnLayers } from "./layer-scores.js";
import { SCORE_COUNT, type Snapshot } from "./snapshot.js";
import { judgedClaims, measureLeft, sumWorstCase } from "./sum-runs.js";

const HORIZONS = [2, 5, 10];
/** A step on a sum takes several answers, so its programs are larger. */
const SUM_HORIZONS = [2, 5];
/** A worst case below this is zero but for the solver's error, and a ratio of two such says nothing. */
const LEAST_WORST_CASE = 1e-6;
const MOST_CLASSES = 3;
const MU = 0.1;
/** Two solves of one method agree to this; probing float32 code is good to about 1e-7 a coefficient. */
const WORST_CASE_TOLERANCE: Record<Precision, number> = { float64: 1e-5, float32: 1e-4, bfloat16: 0.1, float16: 0.1 };

const SCORED = { count: SCORE_COUNT, steps: 60 };
/** Scores are held to this range: below it is float32's rounding, and above it a run has diverged. */
const SCORES = [-10, 10];
/** A regression leaves at least 2% more of the gap, and is this many standard errors from none (p < 0.001). */
const LEAST_LOSS = Math.log10(1.02);
const STANDARD_ERRORS = 3.6;

interface WorstCase {
  /** The key under which a baseline files this worst case. */
  key: string;
  name: string;
  steps: number;
  upper: number;
}

export interface Quality {
  worstCases: WorstCase[];
  scores: number[];
  layerScores: Snapshot["layerScores"];
}

function worstCasesOf(subject: ResolvedSubject): WorstCase[] {
  if (!isOptimizer(subject)) return [];
  const claims = subject.claims.filter(
    (claim) => isWorstCaseClass(claim.class) && !claim.lowerBound && !excuseOf(subject, claim),
  );
  const firsts: Claim[] = claims.filter((claim, k) => claims.findIndex((other) => other.class === claim.class) === k);
  const worstCases: WorstCase[] = [];
  for (const claim of firsts.length > 0 ? firsts.slice(0, MOST_CLASSES) : [{ class: "smooth-convex" } as Claim]) {
    const { class: name, metric, iterate, window, count } = claim;
    const code = {
      subject,
      hyper: claim.hyper ?? { ...settingsWith(subject), ...settingsFor(subject, name) },
      position: 0.5,
      seed: 1,
    };
    for (const steps of HORIZONS) {
      const question = questionOf({
        class: name,
        steps,
        metric,
        iterate,
        window,
        count,
        ...(isStronglyConvex(name) && { mu: MU }),
      });
      const found = tryRunning(() => identify(code, question, true));
      const upper = found?.model && analyzeModel(code, question, found.model, found.coverage).proved?.upper;
      if (!upper) break;
      worstCases.push({ key: `${name} after ${steps} steps`, name, steps, upper: Number(upper.toPrecision(8)) });
    }
  }
  return worstCases;
}

function scoreFrom(share: number): number {
  const score = Math.max(SCORES[0], Math.min(SCORES[1], Math.log10(share)));
  return Number.isNaN(score) ? SCORES[1] : Number(score.toFixed(3));
}

function scoreOf(subject: ResolvedSubject, index: number): number {
  const { problem, run } = benchmarkProblem(subject, { index, steps: SCORED.steps });
  const first = problem.gap(run.x0);
  let left = first;
  // A running mean of the last few gaps, since one gap of a noisy run is mostly noise.
  const end = tryRunning(() =>
    drive(asOptimizer(subject), run, (x, _, trial) => {
      const gap = problem.gap(x);
      left = subject.create ? (left + gap) / 2 : trial ? Math.min(left, gap) : gap;
      return false;
    }),
  );
  return scoreFrom(end ? left / first : Number.NaN);
}

function worstCasesOnSums(subject: ResolvedSubject, claims: readonly SumClaim[]): WorstCase[] {
  return claims.slice(0, MOST_CLASSES).flatMap((claim) =>
    SUM_HORIZONS.flatMap((steps) => {
      const [name, upper = 0] = [claim.class, sumWorstCase(subject, claim, steps)];
      const key = `${name}, by its claim's measure, after ${steps} steps`;
      return upper > LEAST_WORST_CASE ? { key, name, steps, upper: Number(upper.toPrecision(8)) } : [];
    }),
  );
}

export function qualityOf(subject: ResolvedSubject): Quality {
  const claims = judgedClaims(subject);
  const onSums = worstCasesOnSums(subject, claims);
  if (runsOnlyOnSums(subject)) {
    const left = (index: number): number =>
      measureLeft(subject, claims[(index >> 1) % claims.length], index, SCORED.steps);
    const scores = Array.from({ length: SCORED.count }, (_, index) => scoreFrom(left(index)));
    return { worstCases: onSums, scores, layerScores: undefined };
  }
  return {
    worstCases: [...worstCasesOf(subject), ...onSums],
    scores: Array.from({ length: SCORED.count }, (_, index) => scoreOf(subject, index)),
    layerScores: layerScoresOf(subject),
  };
}

export interface Comparison {
  worse: boolean;
  sentence: string;
  plot: Plot;
}

function beforeAndAfter(
  title: string,
  x: Plot["x"],
  y: Plot["y"],
  at: number[],
  before: number[],
  after: number[],
): Plot {
  const series: Plot["series"] = [
    { label: "before", role: "reference", x: at, y: before },
    { label: "after", role: "measured", x: at, y: after },
  ];
  return { title, x, y, series };
}

/** Compares exact worst cases. It gives nothing if the two versions have none in common, or the same ones. */
function compareWorstCases({ worstCases: before, precision }: Snapshot, after: WorstCase[]): Comparison | undefined {
  const shared = after.filter(({ key }) => Object.hasOwn(before, key));
  const ratioOf = ({ key, upper }: WorstCase): number => upper / before[key];
  const moved = shared.filter((one) => Math.abs(ratioOf(one) - 1) > WORST_CASE_TOLERANCE[precision]);
  if (moved.length === 0) return undefined;
  const worst = moved.reduce((a, b) => (ratioOf(b) > ratioOf(a) ? b : a));
  const shown = shared.filter(({ name }) => name === worst.name);
  const [was, is] = [before[worst.key], worst.upper].map((value) => formatNumber(value, 5));
  return {
    worse: ratioOf(worst) > 1,
    sentence: `Its exact worst case on ${worst.key} went from ${was} to ${is}.`,
    plot: beforeAndAfter(
      `Exact worst case on ${worst.name}`,
      { label: "steps", scale: "linear" },
      { label: "worst case", scale: "log" },
      shown.map(({ steps }) => steps),
      shown.map(({ key }) => before[key]),
      shown.map(({ upper }) => upper),
    ),
  };
}

function compareScores(before: number[], after: number[]): Comparison {
  const tally = new Tally();
  for (const [k, score] of before.entries()) tally.add(after[k] - score);
  const margin = STANDARD_ERRORS * tally.standardError;
  const [low, middle, high] = [-margin, 0, margin].map((shift) => formatNumber(10 ** (tally.mean + shift), 3));
  const [was, is] = [before, after].map((scores) => formatNumber(10 ** mean(scores), 3));
  const ratio = low === high ? middle : `${middle} (${low} to ${high})`;
  const change = was === is ? `is still ${is}` : `went from ${was} to ${is}, by a factor of ${ratio}`;
  const diverged = after.some((score, k) => score === SCORES[1] && before[k] < 0);
  const order = [...before.keys()].sort((a, b) => before[a] - before[b]);
  return {
    worse: diverged || (tally.mean > LEAST_LOSS && tally.mean > margin),
    sentence: `On ${before.length} problems with paired seeds, the share of the gap left (a geometric mean) ${change}.`,
    plot: beforeAndAfter(
      `The gap left after ${SCORED.steps} steps`,
      { label: "problem, easiest first", scale: "linear" },
      { label: "share of the first gap", scale: "log" },
      order.map((_, rank) => rank + 1),
      order.map((k) => 10 ** before[k]),
      order.map((k) => 10 ** after[k]),
    ),
  };
}

/** Exact worst cases decide where they have moved, and paired seeds decide elsewhere. Neither sees a matrix. */
export function compareQuality(before: Snapshot, after: Quality): Comparison {
  const onVectors = compareWorstCases(before, after.worstCases) ?? compareScores(before.scores, after.scores);
  const isAlone = after.scores.every((score, k) => score === before.scores[k]);
  const loss = onVectors.worse ? undefined : lossOnLayers(before.layerScores, after.layerScores, isAlone);
  if (!loss) return onVectors;
  const { sentence, was, is } = loss;
  const [x, y] = [
    { label: "layer", scale: "linear" },
    { label: "share of the first gap", scale: "log" },
  ] as const;
  const at = was.map((_, k) => k + 1);
  return { worse: true, sentence, plot: beforeAndAfter("The gap left in each layer", x, y, at, was, is) };
}
