import { type Inequality, OBJECTIVE, type Program, type Solved } from "../../math/program.js";
import { largestEntry } from "../../math/rows.js";
import { addScaled, dot, scale } from "../../math/vector.js";
import { cholesky, congruent, factorOf, invertFactored, type Matrix, multiplyTransposed } from "./dense.js";
import { complementarity, InteriorPoint, moved, type Pair } from "./interior-point.js";
import { Relaxation } from "./relaxation.js";
import { OmittedSlacks, sizeOf } from "./slacks.js";
import type { VectorTable } from "./vector-table.js";

/** A step costs the cube of the number of inequalities. Past this many none is added, and the bounds may stay apart. */
const MAX_INEQUALITIES = 2400;
/** One step adds at most this many inequalities for each dimension. */
const CUTS_PER_DIMENSION = 2;
/** A new multiplier starts at this fraction of its central value, which disturbs the dual side less. */
const NEW_MULTIPLIER = 0.3;
/** A point counts as early while its relative gap is above this. */
const EARLY_GAP = 10;
/**
 * An inequality that an early point breaks, or nearly breaks, starts with this fraction of its size as slack. Later
 * steps remove the part of that slack which it does not really have.
 */
const LEAST_ROOM = 0.4;
/** At this gap the witness is good enough. No more inequalities are added, so that the multipliers can settle. */
const LAST_GUARDED_GAP = 1e-7;
/**
 * Below this gap a lenient path may break an omitted inequality by as much as, at the largest multiplier, is worth the
 * gap. Where the worst function is nearly linear, almost every inequality is nearly tight, and all would be added.
 */
const LENIENT_GAP = 1e-2;
/** The basis is changed when the terms of ⟨X, Z⟩ are this many times their sum. */
const MAX_CANCELLATION = 1e5;

export interface Dual {
  bound: number;
  multipliers(): Record<string, number>;
}

/** Follows the central path of a relaxation from a cold start. A guarded path adds the inequalities that it meets. */
export class Path {
  active: readonly Inequality[];
  /** The fraction of the starting point's infeasibility that is left. */
  infeasibility = 1;
  lastStep = 0;
  private pair: Pair;
  private relaxation: Relaxation;
  private table: VectorTable;
  private readonly method: InteriorPoint;
  private readonly underX: Matrix;
  private readonly program: Program;
  private omitted?: OmittedSlacks;
  private isLenient = false;
  /**
   * The last point that was far from optimal. From there, inequalities can still be added without stalling the path.
   */
  private early: { pair: Pair; table: VectorTable };

  /** `size` is a guess, best too high, at the largest squared length or value in the solution. */
  constructor(program: Program, table: VectorTable, active: readonly Inequality[], size: number) {
    const n = table.dimension;
    this.active = active;
    this.program = program;
    this.table = table;
    this.method = new InteriorPoint(table);
    this.relaxation = new Relaxation(table, active, program.valueCount);
    // X = R·Rᵀ: the first vector has squared length `size`, and the others share as much between them.
    const R = new Float64Array(n * n);
    const rowOf = (i: number): Float64Array => R.subarray(i * n, (i + 1) * n);
    for (let i = 0; i < n; i++) {
      R[i * n + i] = Math.sqrt(i === 0 ? size : size / n);
      for (const [k, weight] of (program.near.get(i) ?? []).entries()) addScaled(rowOf(i), weight, rowOf(k));
    }
    const matrix = multiplyTransposed(R, R, n, new Float64Array(n * n));
    const values = new Float64Array(program.valueCount).fill(size / n);
    this.underX = table.innerProducts(matrix, new Float64Array(table.count ** 2));
    const rows = Float64Array.from(active, (inequality) => sizeOf(inequality, this.underX, table.count, values));
    const product = size * size;
    this.pair = {
      primal: { matrix, values, rows },
      dual: {
        matrix: scale(invertFactored(R, n, new Float64Array(n * n)), product),
        values: values.map((value) => product / value),
        rows: rows.map((slack) => product / slack),
      },
    };
    this.early = { pair: this.pair, table };
  }

  get isGuarded(): boolean {
    return this.omitted !== undefined;
  }

  /** Goes back to an early point, and from there on adds the inequalities that it meets. */
  guard(isLenient: boolean): void {
    this.isLenient = isLenient;
    const { program, active, underX } = this;
    const { pair, table } = this.early;
    const room = pair === this.pair ? 1 : LEAST_ROOM;
    this.moveTo(pair, table);
    this.omitted = new OmittedSlacks(program, active, table, underX, pair.primal.values, room);
  }

  private moveTo(pair: Pair, table: VectorTable, active = this.active): void {
    if (table !== this.table || active !== this.active)
      this.relaxation = new Relaxation(table, active, this.program.valueCount);
    [this.pair, this.table, this.active] = [pair, table, active];
    table.innerProducts(pair.primal.matrix, this.underX);
  }

  /**
   * Near an optimum of low rank, ⟨X, Z⟩ is a small difference of large terms, and so is all that a step computes. In
   * the basis in which X is the identity, nothing cancels.
   */
  private rebaseIfSkewed(): void {
    const { primal, dual } = this.pair;
    const n = this.table.dimension;
    let terms = 0;
    for (let k = 0; k < n * n; k += n + 1) terms += primal.matrix[k] * dual.matrix[k];
    if (!(terms > MAX_CANCELLATION * dot(primal.matrix, dual.matrix))) return;
    const R = factorOf(primal.matrix, n);
    const identity = R.map((_, k) => Number(k % (n + 1) === 0));
    this.moveTo(
      { primal: { ...primal, matrix: identity }, dual: { ...dual, matrix: congruent(dual.matrix, R, n) } },
      this.table.inBasis(R),
    );
  }

  get value(): number {
    return this.pair.primal.values[OBJECTIVE];
  }

  get complementarity(): number {
    return complementarity(this.pair);
  }

  /** Takes one step, unless rounding has ended progress. */
  advance(floor: number): boolean {
    this.rebaseIfSkewed();
    const { table, pair, active } = this;
    const step = this.method.step(this.relaxation, pair, this.underX, floor);
    if (!step) return false;
    const room = Math.min(CUTS_PER_DIMENSION * table.dimension, MAX_INEQUALITIES - active.length);
    const gap = this.complementarity / this.value;
    if (gap > EARLY_GAP) this.early = { pair, table };
    const allowance = this.isLenient && gap < LENIENT_GAP ? this.complementarity / largestEntry(pair.dual.rows) : 0;
    const safe =
      room > 0 && gap > LAST_GUARDED_GAP
        ? this.omitted?.advance(table, step.primal, step.primalStep, room, allowance)
        : undefined;
    const cuts = safe?.cuts ?? [];
    this.lastStep = safe?.step ?? step.primalStep;
    this.infeasibility *= 1 - this.lastStep;
    const primal = moved(pair.primal, this.lastStep, step.primal);
    const dual = moved(pair.dual, step.dualStep * (cuts.length > 0 ? this.lastStep / step.primalStep : 1), step.dual);
    this.moveTo(
      { primal, dual },
      table,
      cuts.length > 0 ? [...active, ...cuts.map(({ inequality }) => inequality)] : active,
    );
    if (cuts.length === 0) return true;
    const product = (NEW_MULTIPLIER * this.complementarity) / (table.dimension + primal.values.length + active.length);
    primal.rows = Float64Array.from([...primal.rows, ...cuts.map(({ slack }) => slack)]);
    dual.rows = Float64Array.from([...dual.rows, ...cuts.map(({ slack }) => product / slack)]);
    return true;
  }

  /** The present multipliers, if in floating point they prove a bound. */
  dual(): Dual | undefined {
    const { active, relaxation } = this;
    const { matrix, values, rows } = this.pair.dual;
    const [Z, z] = [new Float64Array(matrix.length), new Float64Array(values.length)];
    relaxation.adjoint(rows, Z, z);
    if (!(z.every((entry) => entry > 0) && cholesky(Z, this.table.dimension))) return undefined;
    return {
      bound: dot(relaxation.limits, rows) / z[OBJECTIVE],
      multipliers: () => Object.fromEntries(active.map(({ name }, i) => [name, rows[i]])),
    };
  }

  /** The present point, to be factored into vectors if it is wanted. */
  primal(): () => Solved {
    const { table } = this;
    const { matrix, values } = this.pair.primal;
    const n = table.dimension;
    return () => {
      const factor = factorOf(matrix, n);
      return {
        value: (index) => values[index],
        vector(index) {
          const vector = new Float64Array(n);
          table.transform(factor, index, vector, 0);
          return vector;
        },
      };
    };
  }
}
