import { type Expression, OBJECTIVE } from "../../math/program.js";
import { type BandedProgram, Constraint, packedIndex, packedLength } from "../banded/program.js";
import type { Link } from "./links.js";

/** A link in floating point: each expression as the cells of a constraint. */
export interface RoundedLink {
  order: number;
  valueCount: number;
  before: number[][];
  after: number[][];
  inequalities: number[][];
  limits: number[];
  pools: number[];
}

export function rounded({ program, before, after, pools }: Link): RoundedLink {
  const order = program.dimension;
  const length = packedLength(order) + program.valueCount - 1;
  const vectors = program.vectors.map((form) => {
    const vector = new Array<number>(order).fill(0);
    for (const { weight, row, offset } of form)
      for (let k = 0; k < row.length; k++) vector[offset + k] += weight * row[k];
    return vector;
  });
  const cellsOf = ({ products, values }: Expression): number[] => {
    const cells = new Array<number>(length).fill(0);
    for (const [weight, a, b, c, d] of products) {
      for (let p = 0; p < order; p++) {
        const left = weight * (vectors[a][p] - vectors[b][p]);
        if (left !== 0)
          for (let q = 0; q < order; q++) cells[packedIndex(p, q)] += left * (vectors[c][q] - vectors[d][q]);
      }
    }
    for (const [weight, index] of values) cells[packedLength(order) + index - OBJECTIVE - 1] += weight;
    return cells;
  };
  return {
    order,
    valueCount: program.valueCount - 1,
    before: before.map(cellsOf),
    after: after.map(cellsOf),
    inequalities: program.inequalities.map(cellsOf),
    limits: program.inequalities.map(({ limit }) => limit[0] ?? 0),
    pools,
  };
}

/** The sizes that the solver starts from, beside a size of 1 for every other vector. */
export interface Sizes {
  /** The size of the squared distance from the minimiser. */
  position: number;
  value: number;
  pool: number;
}

/** A link as a constraint, with a new variable for each multiplier. The caller adds the terms of `before` and `after`. */
export function constrain(
  banded: BandedProgram,
  link: RoundedLink,
  { position, value, pool }: Sizes,
): { constraint: Constraint; multipliers: number[] } {
  const { order, valueCount, inequalities, pools } = link;
  const sizes = new Array<number>(order + valueCount).fill(1).fill(value, order);
  sizes[0] = position;
  for (const index of pools) sizes[order + index - 1] = pool;
  const constraint = new Constraint(order, sizes);
  const multipliers = inequalities.map((cells) => {
    const multiplier = banded.newVariable();
    constraint.addAll(multiplier, cells, 1);
    constraint.add(multiplier, constraint.newCell(value), 1);
    return multiplier;
  });
  return { constraint, multipliers };
}

export function addTerms(
  constraint: Constraint,
  terms: number[][],
  variables: readonly number[],
  factor: number,
): void {
  for (const [k, cells] of terms.entries()) constraint.addAll(variables[k], cells, factor);
}

export const UNIT_SIZES: Sizes = { position: 1, value: 1, pool: 1 };
