import { trimmed } from "../../math/rows.js";
import type { Model } from "../model.js";
import { type Question, scoredPoints } from "../question.js";
import type { System } from "../system/system.js";
import { Unprovable } from "../unprovable.js";
import { bitsFor, combination, gradientAt, type Polynomial, roundedPolynomial, unitPolynomial } from "./chebyshev.js";
import { type Maximum, maximumOf } from "./maximum.js";

/** The cost grows as the square of the steps, in integers whose length grows with them too. */
export const MAX_POLYNOMIAL_STEPS = 1024;

function sizeOf(row: readonly number[]): number {
  return row.reduce((sum, weight) => sum + Math.abs(weight), 0);
}

/** Whether the question is about one point on a quadratic, so that its worst case is a polynomial's maximum. */
export function isPolynomial({ class: name, iterate }: Pick<Question, "class" | "iterate">): boolean {
  return name === "quadratic" && iterate !== "best" && iterate !== "average-value";
}

/** The exact worst case of a model, to this relative accuracy. */
export function maximumOfModel(question: Question, { calls, iterates }: Model, accuracy: number): Maximum {
  const rows = [...calls.map(({ at }) => at), trimmed(scoredPoints(question, iterates)[0])];
  const logGrowth = rows.reduce((sum, row) => sum + Math.log2(2 + 2 * sizeOf(row)), 0);
  const bits = bitsFor(question.mu, calls.length, logGrowth);
  if (!bits) return { logBound: Number.POSITIVE_INFINITY, curvature: 1 };
  const answers = [unitPolynomial(bits)];
  for (const { at } of calls) answers.push(gradientAt(combination(at, answers), question.mu, true));
  return maximumOf(roundedPolynomial(combination(rows[calls.length], answers), bits), question, accuracy);
}

/** A claim's ratios are found to this, which is a tenth of what a certificate allows. */
const RATIO_ACCURACY = 1e-4;

/** The base-2 logarithm of the last iterate's worst case at each step from 0, or infinity where it is not `wanted`. */
export function maximaOfSystem(question: Question, system: System, wanted: (t: number) => boolean): number[] {
  const degree = system.reduce((sum, { calls }) => sum + calls.length, 0);
  const logGrowth = system.reduce(
    (sum, { calls, move, state }) => {
      const through = calls.reduce((size, { at }) => size * (1 + 2 * question.mu) * (1 + sizeOf(at)), 1);
      return sum + Math.log2(through * Math.max(1 + sizeOf(move), ...state.map(sizeOf)));
    },
    Math.log2(degree + 1),
  );
  const bits = bitsFor(question.mu, degree, logGrowth);
  if (!bits) throw new Unprovable("its polynomials are too large to work out");
  let x = unitPolynomial(bits);
  let terms: Polynomial[] = [];
  const maxima = system.map(({ calls, move, state }, t) => {
    for (const { at } of calls) terms.push(gradientAt(combination([1, ...at], [x, ...terms]), question.mu));
    x = combination([1, ...move], [x, ...terms]);
    const used = terms;
    terms = state.map((row) => combination(row, used));
    return wanted(t + 1)
      ? maximumOf(roundedPolynomial(x, bits), question, RATIO_ACCURACY).logBound
      : Number.POSITIVE_INFINITY;
  });
  return [Number.POSITIVE_INFINITY, ...maxima];
}
