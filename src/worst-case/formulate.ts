import {
  type Expression,
  type Form,
  formOf,
  OBJECTIVE,
  Program,
  type Solved,
  scaled,
  squared,
  sumOf,
  times,
} from "../math/program.js";
import { isSameRow, type Row, trimmed } from "../math/rows.js";
import type { Interpolation, Sample } from "./classes/interpolation.js";
import { lipschitzConvex } from "./classes/lipschitz-convex.js";
import { isInDomain, nonSmoothTerm } from "./classes/non-smooth-term.js";
import { smooth } from "./classes/smooth.js";
import { smoothConvex } from "./classes/smooth-convex.js";
import type { Model } from "./model.js";
import { hasProjection, isLipschitz, isSplit, type Question, scoredPoints } from "./question.js";
import type { Witness } from "./witness.js";

export interface Formulation {
  program: Program;
  witness(solved: Solved): Witness;
}

/** The weights of an average are rounded, so their sum may pass 1 by this much. It is taken off them again. */
const AVERAGING_ERROR = 2 ** -44;

function isAverage(point: Row): boolean {
  return point.filter((weight) => weight !== 0).length > 1;
}

function shrunk(point: Row, by: number): Row {
  return point.map((weight) => weight * (1 - by));
}

/** Whether subgradients are bounded only on a set, which holds x₀, the minimiser and every projection. */
export function hasSet(question: Pick<Question, "class">): boolean {
  return isLipschitz(question) && hasProjection(question);
}

function isOnSet({ calls }: Model, point: Row): boolean {
  const isAllowed = (weight: number, k: number): boolean =>
    weight === 0 || (weight > 0 && (k === 0 || calls[k - 1].step !== undefined));
  const total = point.reduce((sum, weight) => sum + weight, 0);
  return point.every(isAllowed) && total <= 1 - (isAverage(point) ? AVERAGING_ERROR : 0);
}

/** The points at which the metric is taken, or none if it may be infinite there. */
export function measuredPoints(question: Question, model: Model, tolerance = 0): Row[] {
  const points = scoredPoints(question, model.iterates).map(trimmed);
  if (hasSet(question)) return points.map((point) => (isAverage(point) ? shrunk(point, 2 * AVERAGING_ERROR) : point));
  if (!isSplit(question) || (question.metric ?? "gap") !== "gap") return points;
  const inside = points.flatMap((point) => {
    if (question.start.gap > 0 && isSameRow(point, [1])) return [point];
    const shrink = (by: number): Row => (isAverage(point) ? shrunk(point, by) : point);
    // The second half of the margin covers the rounding of the sum inside the test.
    return isInDomain(model, shrink(AVERAGING_ERROR), tolerance) ? [shrink(2 * AVERAGING_ERROR)] : [];
  });
  return question.iterate === "best" || inside.length === points.length ? inside : [];
}

/** Whether anything ties the run to the place of the minimiser. If not, x₀ serves as the origin. */
export function isAnchored(question: Omit<Question, "steps">): boolean {
  return question.start.distance > 0 || question.mu > 0 || isSplit(question) || question.metric === "distance-squared";
}

export function interpolate(question: Omit<Question, "steps">, program: Program, samples: Sample[]): Interpolation {
  const anchored = isAnchored(question);
  if (isLipschitz(question)) return lipschitzConvex(program, samples, question.mu, anchored);
  if (question.class === "smooth") return smooth(program, samples, anchored);
  return smoothConvex(program, samples, question.mu, anchored);
}

/** The program whose maximum is the worst case of a model (Drori and Teboulle 2014). */
export function formulate(question: Question, model: Model): Formulation {
  const { mu, start, metric = "gap" } = question;
  const skipped = isAnchored(question) ? 0 : 1;
  const program = new Program(model.calls.length + 1 - skipped);
  const position = (point: Row): Form => formOf(point.slice(skipped));
  const measured = measuredPoints(question, model);

  const seen = model.calls.flatMap(({ at, step }, k) =>
    step === undefined ? [{ at, name: `${k}`, x: position(at), u: formOf([1], k + 1 - skipped) }] : [],
  );
  const see = (at: Row, name: string): void => {
    if (seen.some((sample) => isSameRow(sample.at, at))) return;
    seen.push({ at, name, x: position(at), u: program.newBasisVector() });
  };
  if (start.gap > 0) see([1], "x0");
  if (metric !== "distance-squared") for (const [k, point] of measured.entries()) see(point, `m${k}`);
  seen.sort((a, b) => a.at.length - b.at.length);
  const sampleAt = (point: Row): number => seen.findIndex(({ at }) => isSameRow(at, point));

  const f = interpolate(
    question,
    program,
    seen.map((sample) => ({ ...sample, isOutside: hasSet(question) && !isOnSet(model, sample.at) })),
  );
  const h = isSplit(question) ? nonSmoothTerm(program, model, start.gap > 0) : undefined;
  if (hasSet(question)) nonSmoothTerm(program, model, true, false);

  // A product of two weights would be rounded, so the expression gets a value of its own. That value is at most the
  // expression if `sign` is 1, and at least the expression if it is −1.
  const named = (name: string, sign: 1 | -1, expression: Expression, isShrunk: boolean): number => {
    const value = program.newValue();
    const excess = sumOf([
      {
        products: [],
        values: isShrunk
          ? [
              [1, value],
              [-mu, value],
            ]
          : [[1, value]],
      },
      scaled(-1, expression),
    ]);
    program.require(name, sign === 1 ? excess : scaled(-1, excess));
    return value;
  };
  const gap = (name: string, sign: 1 | -1, point: Row): Expression => {
    const smoothPart = f.gap(sampleAt(point));
    const values = h?.valueAt(point) ?? [];
    if (mu === 0 && sign === 1) return sumOf([smoothPart, { products: [], values }]);
    return { products: [], values: [[1, named(name, sign, smoothPart, mu > 0 && !isLipschitz(question))], ...values] };
  };
  const metricAt = (point: Row, k: number): Expression => {
    if (metric === "gap") return gap(`gap ${k}`, 1, point);
    const x = position(point);
    const vector = metric === "distance-squared" ? [x] : [seen[sampleAt(point)].u, times(mu, x)];
    return { products: [squared(1, program.vector(...vector))], values: [] };
  };

  const x0 = program.vector(position([1]));
  const startGap = start.gap > 0 ? gap("gap x0", -1, [1]).values : [];
  program.require(
    "start",
    {
      products: start.distance > 0 ? [squared(start.distance, x0)] : [],
      values: startGap.map(([, index]) => [start.gap, index]),
    },
    [1],
  );
  const metrics = measured.map(metricAt);
  for (const [k, group] of (question.iterate === "best" ? metrics.map((one) => [one]) : [metrics]).entries()) {
    program.require(
      `measure ${k}`,
      sumOf([{ products: [], values: [[group.length, OBJECTIVE]] }, scaled(-1, sumOf(group))]),
    );
  }
  return {
    program,
    witness: (solved) => ({ ...f.witness(solved, solved.vector(x0)), ...(h && { pieces: h.witness(solved) }) }),
  };
}
