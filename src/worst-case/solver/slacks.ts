import type { Inequality, Program } from "../../math/program.js";
import type { Vector } from "../../math/vector.js";
import type { Matrix } from "./dense.js";
import type { Side } from "./interior-point.js";
import { limitOf } from "./relaxation.js";
import type { VectorTable } from "./vector-table.js";

/** An inequality joins the relaxation when a step would use up its slack. The step then uses only this much of it. */
const APPROACH = 0.8;

function inner(under: Matrix, count: number, a: number, b: number, c: number, d: number): number {
  return under[a * count + c] - under[a * count + d] - under[b * count + c] + under[b * count + d];
}

function leftSide({ products, values }: Inequality, under: Matrix, count: number, v: Vector): number {
  let sum = 0;
  for (let k = 0; k < products.length; k++) {
    const p = products[k];
    sum += p[0] * inner(under, count, p[1], p[2], p[3], p[4]);
  }
  for (let k = 0; k < values.length; k++) sum += values[k][0] * v[values[k][1]];
  return sum;
}

/** How large the terms of an inequality are at a point, which makes a well-scaled first slack. */
export function sizeOf(inequality: Inequality, under: Matrix, count: number, v: Vector): number {
  let size = Math.abs(limitOf(inequality));
  for (const [weight, a, b, c, d] of inequality.products) {
    size += Math.abs(weight) * Math.sqrt(Math.abs(inner(under, count, a, b, a, b) * inner(under, count, c, d, c, d)));
  }
  for (const [weight, index] of inequality.values) size += Math.abs(weight) * v[index];
  return size;
}

/**
 * The slacks of the inequalities that the relaxation leaves out. Keeping them positive means that each one joins
 * while the point is still well inside it, so that the path goes on without a restart.
 */
export class OmittedSlacks {
  private omitted: { inequality: Inequality; slack: number; shortfall: number; rate: number }[];
  private readonly under: Matrix;

  constructor(
    program: Program,
    kept: readonly Inequality[],
    table: VectorTable,
    underX: Matrix,
    values: Vector,
    room: number,
  ) {
    const isKept = new Set(kept);
    this.under = new Float64Array(underX.length);
    this.omitted = program.inequalities.flatMap((inequality) => {
      if (isKept.has(inequality)) return [];
      const actual = limitOf(inequality) - leftSide(inequality, underX, table.count, values);
      const slack = Math.max(actual, room * sizeOf(inequality, underX, table.count, values));
      return [{ inequality, slack, shortfall: slack - actual, rate: 0 }];
    });
  }

  /**
   * Moves as far along `direction` as is safe, up to `step`, and gives up at most `room` of the blocking inequalities.
   * An inequality blocks a full step only if that would break it by more than `allowance`.
   */
  advance(
    table: VectorTable,
    direction: Side,
    step: number,
    room: number,
    allowance: number,
  ): { step: number; cuts: { inequality: Inequality; slack: number }[] } {
    const { under } = this;
    table.innerProducts(direction.matrix, under);
    for (const row of this.omitted) {
      const gift = Math.max(0, allowance - row.shortfall);
      row.slack += gift;
      row.shortfall += gift;
      const change = leftSide(row.inequality, under, table.count, direction.values);
      row.rate = (change + row.shortfall - allowance) / row.slack;
    }
    const cuts = this.omitted
      .filter(({ rate }) => rate * step >= 1)
      .sort((a, b) => b.rate - a.rate)
      .slice(0, room);
    const taken = cuts.length > 0 ? APPROACH / cuts[0].rate : step;
    for (const row of this.omitted) {
      row.slack *= 1 - taken * row.rate;
      row.shortfall -= taken * (row.shortfall - allowance);
    }
    const isCut = new Set(cuts);
    if (cuts.length > 0) this.omitted = this.omitted.filter((row) => !isCut.has(row));
    return { step: taken, cuts };
  }
}
