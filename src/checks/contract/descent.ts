import * as z from "zod";
import type { Hyper } from "../../contract/hyper.js";
import type { Oracle, Point } from "../../contract/subject.js";
import { tryRunning } from "../../execute/blame.js";
import { execute } from "../../execute/execute.js";
import { lengthOf, spansOf } from "../../execute/shapes.js";
import { formatCount, formatNumber } from "../../math/format.js";
import { createRandom } from "../../math/random.js";
import { squaredDistance, type Vector } from "../../math/vector.js";
import { ALL_RANKS } from "../../scenarios/tensors.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { type Judgement, type Property, skipped } from "../property.js";
import { shapesOf } from "./runs.js";
import { isPlainRule, KNOWN, usualValues, type Values } from "./settings.js";

/**
 * A rule is tried at these rates besides its own. One that scales its step by a trust ratio or a learned distance wants
 * rates of 1 and more.
 */
export const RATES = [0.03, 1, 1e-3, 30];
/** The longer run is for a rule that warms up, and is tried only if the shorter shows no descent. */
export const HORIZONS = [25, 400];
/** A fall that noise around the start does not give, since the start is far from the minimiser. */
export const DESCENT = 0.9;

const schema = z.object({
  seed: z.int(),
  shapes: z
    .array(z.array(z.int().min(1).max(100)).max(8))
    .min(1)
    .max(10),
});
export type Bowl = z.infer<typeof schema>;

/**
 * ½‖x − x*‖², where x* lies outwards from the start in every coordinate but a few. So weight decay alone raises it,
 * while a rule that keeps each tensor's norm can still lower it by turning.
 */
function quadratic({ seed, shapes }: Bowl): { x0: Vector; minimizer: Vector; oracle: Oracle } {
  const { uniform } = createRandom(seed);
  const x0 = new Float64Array(lengthOf(shapes)).map(() => Math.fround(uniform() - 0.5));
  const minimizer = x0.map((start) => start + Math.sign(start) * (uniform() < 0.3 ? -1 : 1) * (0.5 + uniform()));
  const gradient = (x: Point): Vector => minimizer.map((best, i) => x[i] - best);
  const value = (x: Point): number => gradient(x).reduce((sum, error) => sum + (error * error) / 2, 0);
  return { x0, minimizer, oracle: { value, gradient, random: uniform } };
}

/** The iterates on the quadratic, or nothing if the code throws. */
export function pathIn(subject: ResolvedSubject, bowl: Bowl, hyper: Values, steps: number): Vector[] | undefined {
  const { x0, oracle } = quadratic(bowl);
  const run = { x0, oracle, shapes: bowl.shapes, steps, known: KNOWN, hyper: hyper as Hyper };
  return tryRunning(() => execute(subject, { ...run, count: "iterations" }))?.rows;
}

function judge(subject: ResolvedSubject, bowl: Bowl): Judgement<Bowl> {
  const { x0, minimizer } = quadratic(bowl);
  const { shapes } = bowl;
  const usual = usualValues(subject);
  if (usual.maximize) return skipped("It is set to maximise.");
  const spans = spansOf(shapes);
  const left = (x: Vector, k: number): number => {
    const [part, start, best] = [x, x0, minimizer].map((vector) => vector.subarray(...spans[k]));
    return squaredDistance(part, best) / squaredDistance(start, best);
  };
  // The least share of each tensor's loss that is left at the end of a run. NaN is never less.
  const least = shapes.map(() => Number.POSITIVE_INFINITY);
  // Centring or projecting a gradient leaves nothing of a scalar's, so a scalar need only not rise.
  const isSettled = (share: number, k: number): boolean => share < (shapes[k].length > 0 ? DESCENT : 1 + 1e-6);
  let [tried, hasThrown] = [0, false];
  for (const steps of HORIZONS) {
    for (const learningRate of new Set([usual.learningRate, ...RATES])) {
      const end = pathIn(subject, bowl, { ...usual, learningRate }, steps)?.at(-1);
      hasThrown ||= !end;
      if (!end) continue;
      tried++;
      for (const k of shapes.keys()) if (left(end, k) < least[k]) least[k] = left(end, k);
      if (least.every(isSettled))
        return { report: { details: [`It descends on ${formatCount(shapes.length, "shape")}.`] } };
    }
  }
  const failing = [...shapes.keys()].filter(
    (index) => !isSettled(least[index], index) && Number.isFinite(least[index]),
  );
  const k = failing.find((index) => shapes[index].length > 0) ?? failing[0];
  if (k === undefined) return skipped("It throws or is not finite at every rate.");
  if (least[k] < 1 && hasThrown) return skipped("It descends a little, and throws at other rates.");
  const tensor = shapes[k].length > 0 ? `a tensor of shape ${shapes[k].join("×")}` : "a scalar";
  const what = least[k] === 1 ? "does not move" : least[k] > 1 ? "goes uphill" : "hardly descends";
  return {
    fault: [
      `On ${tensor} it ${what}: at best, ½‖x − x*‖² ends at ${formatNumber(least[k])} times its first value.`,
      `That is over ${formatCount(tried, "run")} of up to ${HORIZONS.at(-1)} steps, at its own rate and at ${RATES.join(", ")}.`,
    ],
  };
}

export const descends: Property<Bowl> = {
  id: "descends",
  statement: "descends on a quadratic at some rate, on each shape",
  applies: isPlainRule,
  referenceFree: true,
  schema,
  inputs: (subject, { seed }) => [{ seed, shapes: shapesOf(subject, ALL_RANKS) }],
  judge,
};
