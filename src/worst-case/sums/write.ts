import { type Expression, formOf, type Product, type Program, ZERO } from "../../math/program.js";
import { largestEntry, mixRows, type Row } from "../../math/rows.js";
import type { Quadratic } from "./quadratic.js";
import type { Samples } from "./samples.js";

/**
 * A key that rows share if they differ only by rounding, except for the rare pair on either side of a ninth decimal.
 */
function roundedKey(row: Row): string {
  return row.flatMap((entry, k) => (Math.abs(entry) < 5e-10 ? [] : `${k}:${entry.toFixed(9)}`)).join();
}

/** A term's value is its class's own plus ⟨tilt, x⟩. This adds those products, but the tilts of all parts at one point cancel. */
export function withTilts(quadratic: Quadratic, samples: Samples): Quadratic {
  const points = new Map<string, { x: Row; tilt: Row; size: number }>();
  for (const [weight, term, i] of quadratic.values) {
    const { x } = samples.ofTerms[term][i];
    const key = roundedKey(x);
    const { tilt = [], size = 0 } = points.get(key) ?? {};
    points.set(key, { x, tilt: mixRows(1, tilt, weight, samples.tilts[term]), size: size + Math.abs(weight) });
  }
  const left = [...points.values()].filter(({ tilt, size }) => largestEntry(tilt) > 1e-14 * size);
  return { ...quadratic, products: [...quadratic.products, ...left.map(({ tilt, x }) => [1, tilt, x] as const)] };
}

/**
 * Writes quadratics in a program's vectors and values, given each term's value at each sample. Like terms are gathered,
 * since the solver pays for each pair of them.
 */
export function writer(program: Program, values: readonly Expression[][]): (quadratic: Quadratic) => Expression {
  const indices = new Map<string, number>();
  const vector = (row: Row): number => {
    const key = String(row);
    if (!indices.has(key)) indices.set(key, program.vector(formOf(row)));
    return indices.get(key) as number;
  };
  return (quadratic) => {
    const products = new Map<string, Product>();
    const add = ([weight, ...corners]: Product): void => {
      products.set(String(corners), [weight + (products.get(String(corners))?.[0] ?? 0), ...corners]);
    };
    for (const [weight, u, v] of quadratic.products) add([weight, vector(u), ZERO, vector(v), ZERO]);
    const weights = new Map<number, number>();
    for (const [weight, term, i] of quadratic.values) {
      for (const [w, ...corners] of values[term][i].products) add([weight * w, ...corners]);
      for (const [w, index] of values[term][i].values) weights.set(index, weight * w + (weights.get(index) ?? 0));
    }
    return {
      products: [...products.values()].filter(([weight]) => weight !== 0),
      values: [...weights].map(([index, weight]) => [weight, index]),
    };
  };
}
