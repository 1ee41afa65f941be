import type { Oracle, Point } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import { execute } from "../execute/execute.js";
import { lengthOf, sizesOf, spansOf } from "../execute/shapes.js";
import { formatNumber } from "../math/format.js";
import { createRandom, normalVector } from "../math/random.js";
import { isDriven } from "../scenarios/recipes.js";
import { describeShape, shapesFor } from "../scenarios/tensors.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { asOptimizer, benchmarkProblem } from "./benchmark-problem.js";
import type { Snapshot } from "./snapshot.js";

// A closed loop on a network's layers, since a rule may treat a matrix quite unlike a vector. Baselines depend on it.

type LayerScores = Snapshot["layerScores"];

/** A rule may multiply or factorise the large layers, so they get only enough steps to show which way it goes. */
const STEPS = { layers: 12, "large-layers": 2 } as const;
/** The score of a layer that is no longer finite, or on which the code throws. */
const DIVERGED = 10;
/** A regression makes at least this share less progress. Nothing is random here, so no more margin is needed. */
const LEAST_LOSS = 0.02;
/** A score nearer to 0 than this is a layer that has moved by no more than float32's rounding. */
const STILL = 1e-6;

/** Scores a quadratic that is a sum over the layers, with curvatures from 0.1 to 1. */
function scoresOn(subject: ResolvedSubject, shapes: number[][], steps: number): [string, number][] {
  const random = createRandom(0);
  const [x0, minimizer] = [0, 1].map(() => normalVector(random, lengthOf(shapes)));
  const curvatures = x0.map(() => 10 ** -random.uniform());
  const gapIn = (x: Point, [from, to]: [number, number]): number =>
    curvatures.subarray(from, to).reduce((sum, a, i) => sum + (a * (x[from + i] - minimizer[from + i]) ** 2) / 2, 0);
  const batch: Oracle = {
    value: (x) => gapIn(x, [0, x0.length]),
    gradient: (x) => curvatures.map((a, i) => a * (x[i] - minimizer[i])),
    random: random.uniform,
  };
  const onLayers = <T>(start?: (hyper: never, sizes: number[], shapes: number[][]) => T) =>
    start && ((hyper: unknown) => start.call(subject, hyper as never, sizesOf(shapes), structuredClone(shapes)));
  const shaped = { ...subject, create: onLayers(subject.create), transform: onLayers(subject.transform) };
  const { run } = benchmarkProblem(subject, { index: 0, steps, class: "smooth-strongly-convex" });
  const oracle = { ...batch, sample: () => batch };
  const end = tryRunning(() => execute(asOptimizer(shaped as ResolvedSubject), { ...run, x0, oracle }).rows.at(-1));
  return spansOf(shapes).map((span, k) => {
    const score = end ? Math.log10(gapIn(end, span) / gapIn(x0, span)) : DIVERGED;
    return [describeShape(shapes[k]), score < DIVERGED ? Number(Math.max(-DIVERGED, score).toPrecision(4)) : DIVERGED];
  });
}

/** A layer's score is log₁₀ of the share of its gap that is left. Only code that is handed tensors has these scores. */
export function layerScoresOf(subject: ResolvedSubject): LayerScores {
  if (!subject.transform && (!subject.create || isDriven(subject))) return undefined;
  const lists = ["layers", "large-layers"] as const;
  return Object.fromEntries(lists.flatMap((list) => scoresOn(subject, shapesFor(subject, list), STEPS[list])));
}

/**
 * A layer on which it now goes uphill is always a loss. A few steps say little of anything that changes the long runs
 * on vectors too, so slower progress counts only if the change `isAlone` in the layers.
 */
export function lossOnLayers(
  before: LayerScores = {},
  after: LayerScores = {},
  isAlone: boolean,
): { sentence: string; was: number[]; is: number[] } | undefined {
  const shapes = Object.keys(after).filter((shape) => before[shape] < -STILL);
  const kept = (shape: string): number => after[shape] / before[shape];
  const [worst] = shapes.toSorted((a, b) => kept(a) - kept(b));
  if (worst === undefined) return undefined;
  const mean = shapes.reduce((sum, shape) => sum + kept(shape), 0) / shapes.length;
  const isSlower = isAlone && kept(worst) < 1 - LEAST_LOSS && (mean < 1 || after[worst] > -STILL);
  if (!(after[worst] > STILL || isSlower)) return undefined;
  const [was, is] = [before, after].map((scores) => shapes.map((shape) => 10 ** scores[shape]));
  const [old, now] = [before, after].map((scores) => formatNumber(10 ** scores[worst], 5));
  return {
    sentence: `On a tensor of shape ${worst} it leaves ${now} of the first gap, where it left ${old}.`,
    was,
    is,
  };
}
