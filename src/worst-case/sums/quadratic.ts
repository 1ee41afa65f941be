import type { Row } from "../../math/rows.js";

/** A sum of inner products, of terms' values at their samples, and of a number. It is infinite outside a set. */
export interface Quadratic {
  products: (readonly [weight: number, u: Row, v: Row])[];
  values: (readonly [weight: number, term: number, sample: number])[];
  constant: number;
}

export function square(weight: number, row: Row): Quadratic["products"][number] {
  return [weight, row, row];
}

/** a·s + b·r. */
export function mixQuadratics(a: number, s: Quadratic, b: number, r: Quadratic): Quadratic {
  const parts = [[a, s] as const, [b, r] as const].filter(([factor]) => factor !== 0);
  return {
    products: parts.flatMap(([factor, { products }]) => products.map(([w, u, v]) => [factor * w, u, v] as const)),
    values: parts.flatMap(([factor, { values }]) => values.map(([w, term, i]) => [factor * w, term, i] as const)),
    constant: parts.reduce((sum, [factor, { constant }]) => sum + factor * constant, 0),
  };
}
