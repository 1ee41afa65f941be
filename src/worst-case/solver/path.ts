import { type Inequality, OBJECTIVE, type Program, type Solved } from "../../math/program.js";
import { addScaled, dot, scale } from "../../math/vector.js";
import { cholesky, invertFactored, type Matrix, multiplyTransposed } from "./dense.js";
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
  private readonly table: VectorTable;
  private readonly method: InteriorPoint;
  private readonly underX: Matrix;
  private readonly program: Program;
  private omitted?: OmittedSlacks;
  /**
   * The last point that was far from optimal. From there, inequalities can still be added without stalling the path.
   */
  private early: Pair;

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
    this.early = this.pair;
  }

  get isGuarded(): boolean {
    return this.omitted !== undefined;
  }

  /** Goes back to an early point, and from there on adds the inequalities that it meets. */
  guard(): void {
    const { program, active, table, underX, early } = this;
    const room = early === this.pair ? 1 : LEAST_ROOM;
    this.pair = early;
    table.innerProducts(early.primal.matrix, underX);
    this.omitted = new OmittedSlacks(program, active, table, underX, early.primal.values, room);
  }

  get value(): number {
    return this.pair.primal.values[OBJECTIVE];
  }

  get complementarity(): number {
    return complementarity(this.pair);
  }

  /** Takes one step, unless rounding has ended progress. */
  advance(floor: number): boolean {
    const { table, pair, active } = this;
    const step = this.method.step(this.relaxation, pair, this.underX, floor);
    if (!step) return false;
    const room = Math.min(CUTS_PER_DIMENSION * table.dimension, MAX_INEQUALITIES - active.length);
    const gap = this.complementarity / this.value;
    if (gap > EARLY_GAP) this.early = pair;
    const safe =
      room > 0 && gap > LAST_GUARDED_GAP ? this.omitted?.advance(step.primal, step.primalStep, room) : undefined;
    const cuts = safe?.cuts ?? [];
    this.lastStep = safe?.step ?? step.primalStep;
    this.infeasibility *= 1 - this.lastStep;
    const primal = moved(pair.primal, this.lastStep, step.primal);
    const dual = moved(pair.dual, step.dualStep * (cuts.length > 0 ? this.lastStep / step.primalStep : 1), step.dual);
    this.pair = { primal, dual };
    table.innerProducts(primal.matrix, this.underX);
    if (cuts.length === 0) return true;
    const product = (NEW_MULTIPLIER * this.complementarity) / (table.dimension + primal.values.length + active.length);
    primal.rows = Float64Array.from([...primal.rows, ...cuts.map(({ slack }) => slack)]);
    dual.rows = Float64Array.from([...dual.rows, ...cuts.map(({ slack }) => product / slack)]);
    this.active = [...active, ...cuts.map(({ inequality }) => inequality)];
    this.relaxation = new Relaxation(table, this.active, primal.values.length);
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
      const factor = matrix.slice();
      cholesky(factor, n);
      for (let i = 0; i < n; i++) factor.fill(0, i * n + i + 1, (i + 1) * n);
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
