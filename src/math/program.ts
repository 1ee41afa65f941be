import type { Row } from "./rows.js";
import type { Vector } from "./vector.js";

/**
 * A vector, as a weighted sum of rows of coefficients that start at a given coordinate. It is left unevaluated so
 * that the solver can round it and the verifier need not.
 */
export type Form = readonly { weight: number; row: Row; offset: number }[];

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
  /** Whether the inequality is part of the first relaxation that the solver tries. */
  core: boolean;
}

/** The vectors and values of a solved program. */
export interface Solved {
  vector(index: number): Vector;
  value(index: number): number;
}

/** The index of the zero vector. */
export const ZERO = 0;
/** The index of the value that is maximised. */
export const OBJECTIVE = 0;

export function formOf(row: Row, offset = 0): Form {
  return [{ weight: 1, row, offset }];
}

/** Splits a double into two halves whose products are exact (Veltkamp). */
const SPLITTER = 2 ** 27 + 1;

/** What rounding takes from a·b, which is itself a double (Dekker 1971). */
function productError(a: number, b: number): number {
  const aHigh = SPLITTER * a - (SPLITTER * a - a);
  const bHigh = SPLITTER * b - (SPLITTER * b - b);
  const [aLow, bLow] = [a - aHigh, b - bHigh];
  return aLow * bLow - (a * b - aHigh * bHigh - aLow * bHigh - aHigh * bLow);
}

/** Doubles that add up to exactly a·b. */
function exactProduct(a: number, b: number): number[] {
  const error = productError(a, b);
  return error === 0 ? [a * b] : [a * b, error];
}

/** Multiplies a form exactly: a weight that would be rounded becomes two terms. */
export function times(factor: number, form: Form): Form {
  if (factor === 0) return [];
  const terms: Form[number][] = [];
  for (const { weight, row, offset } of form) {
    for (const part of exactProduct(factor, weight)) terms.push({ weight: part, row, offset });
  }
  return terms;
}

/** Multiplies an expression exactly, as `times` does a form. */
export function scaled(factor: number, { products, values }: Expression): Expression {
  return {
    products: products.flatMap(([weight, a, b, c, d]) =>
      exactProduct(factor, weight).map((part): Product => [part, a, b, c, d]),
    ),
    values: values.flatMap(([weight, index]) => exactProduct(factor, weight).map((part) => [part, index] as const)),
  };
}

export function sumOf(expressions: readonly Expression[]): Expression {
  return { products: expressions.flatMap((e) => e.products), values: expressions.flatMap((e) => e.values) };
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
  readonly near = new Map<number, Row>();
  valueCount = 1;
  dimension: number;

  constructor(dimension: number) {
    this.dimension = dimension;
  }

  vector(...forms: Form[]): number {
    return this.vectors.push(forms.length === 1 ? forms[0] : ([] as Form).concat(...forms)) - 1;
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
    condition: (p: P, q: P) => (Expression & { limit?: readonly number[] }) | undefined,
  ): void {
    const last = points.length - 1;
    points.forEach((p, i) => {
      points.forEach((q, j) => {
        const expression = i === j ? undefined : condition(p, q);
        const core = Math.abs(i - j) === 1 || i === last || p.name === "*";
        if (expression) this.require(`${label} ${p.name} ${q.name}`, expression, expression.limit, core);
      });
    });
  }
}

/** Two of a program's vectors and one of its values, by index. */
interface Point {
  name: string;
  x: number;
  g: number;
  f: number;
}

/** f_i ≥ f_j + ⟨g_j, x_i − x_j⟩ for all pairs. If `anchored`, a minimiser where all three are zero is among them. */
export function requireConvex(program: Program, points: Point[], anchored: boolean): void {
  const minimizer = { name: "*", x: ZERO, g: ZERO, f: -1 };
  program.requireOfPairs("f", anchored ? [minimizer, ...points] : points, (p, q) => {
    if (q === minimizer) return undefined; // f ≥ 0, as every value is.
    const values: [number, number][] = [[1, q.f]];
    if (p !== minimizer) values.push([-1, p.f]);
    return { products: [[1, q.g, ZERO, p.x, q.x]], values };
  });
}
