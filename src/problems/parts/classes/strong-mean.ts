import { type Expression, formOf, type Program, scaled, sumOf, ZERO } from "../../../math/program.js";
import { mixRows } from "../../../math/rows.js";
import type { PartClass, Sample } from "../part-class.js";

/**
 * A term of a finite sum of which only the mean is strongly convex. Its own inequalities are those without μ. Its members
 * here are each strongly convex, which is enough for the mean to be.
 */
export function termOfStrongMean(strong: PartClass): PartClass {
  return {
    ...strong,
    inexact: true,
    shift: () => 0,
    conditions: (program, samples, k, tilt) => strong.conditions(program, samples, { ...k, mu: 0 }, tilt),
  };
}

/** One point at which every term was seen: each term's sample there, and its value. */
export type SharedPoint = readonly (readonly [Sample, Expression])[];

/** f_i ≥ f_j + ⟨g_j, x_i − x_j⟩ + μ‖x_i − x_j‖²/2 for all pairs, where f and g are the means over the terms. */
export function requireStrongMean(program: Program, shared: readonly SharedPoint[], mu: number): void {
  const points = shared.map((terms, i) => ({
    name: `${i}`,
    x: program.vector(formOf(terms[0][0].x)),
    g: program.vector(formOf(terms.reduce<number[]>((sum, [{ g }]) => mixRows(1, sum, 1 / terms.length, g), []))),
    f: scaled(1 / terms.length, sumOf(terms.map(([, value]) => value))),
  }));
  const solution = { name: "*", x: ZERO, g: ZERO, f: sumOf([]) };
  program.requireOfPairs("mean", [solution, ...points], (p, q) =>
    sumOf([
      q.f,
      scaled(-1, p.f),
      {
        products: [
          [1, q.g, ZERO, p.x, q.x],
          [mu / 2, p.x, q.x, p.x, q.x],
        ],
        values: [],
      },
    ]),
  );
}
