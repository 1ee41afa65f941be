import type { Coefficients } from "./model.js";

/**
 * A vector, as a weighted sum of rows of coefficients that start at a given coordinate. It is left unevaluated so
 * that the solver can round it and the verifier need not.
 */
export type Form = readonly { weight: number; row: Coefficients; offset: number }[];

/** weight·⟨a − b, c − d⟩, for four of the program's vectors. */
export type Product = readonly [weight: number, a: number, b: number, c: number, d: number];

/** A sum of inner products and of multiples of the unknown values. */
export interface Expression {
  products: readonly Product[];
  values: readonly (readonly [weight: number, index: number])[];
}

/** expression ≤ Σ limit. */
export interface Inequality extends Expression {
  /** Certificates store multipliers under these names, so they never change. */
  name: string;
  limit: readonly number[];
  /** Part of the first relaxation that the solver tries. */
  core: boolean;
}

/** The index of the zero vector. */
export const ZERO = 0;
/** The index of the value that is maximised. */
export const OBJECTIVE = 0;

export function formOf(row: Coefficients, offset = 0): Form {
  return [{ weight: 1, row, offset }];
}

/** Exact when one of each pair of weights is a power of two, as it is wherever this is used. */
export function times(factor: number, form: Form): Form {
  return factor === 0 ? [] : form.map((term) => ({ ...term, weight: factor * term.weight }));
}

export function squared(weight: number, vector: number): Product {
  return [weight, vector, ZERO, vector, ZERO];
}

/**
 * Maximise value 0 over non-negative values and vectors of any dimension, subject to the inequalities. In the Gram
 * matrix of the basis vectors this is a semidefinite program.
 */
export class Program {
  readonly vectors: Form[] = [[]];
  readonly inequalities: Inequality[] = [];
  /** For a basis vector that is known to lie near a combination of earlier ones, that combination. */
  readonly near = new Map<number, Coefficients>();
  valueCount = 1;
  dimension: number;

  constructor(dimension: number) {
    this.dimension = dimension;
  }

  vector(...forms: Form[]): number {
    return this.vectors.push(forms.flat()) - 1;
  }

  newBasisVector(): Form {
    return formOf([1], this.dimension++);
  }

  newValue(): number {
    return this.valueCount++;
  }

  require(name: string, { products, values }: Expression, limit: readonly number[] = [], core = true): void {
    this.inequalities.push({ name, products, values, limit, core });
  }

  /** States `condition(p, q)` for each ordered pair of the points, which come in the order of time. */
  requireOfPairs<P extends { name: string }>(
    label: string,
    points: readonly P[],
    condition: (p: P, q: P) => Expression | undefined,
  ): void {
    const last = points.length - 1;
    points.forEach((p, i) => {
      points.forEach((q, j) => {
        const expression = i === j ? undefined : condition(p, q);
        const core = Math.abs(i - j) === 1 || i === last || p.name === "*";
        if (expression) this.require(`${label} ${p.name} ${q.name}`, expression, [], core);
      });
    });
  }
}
