import type { Vector } from "../../math/vector.js";
import type { BandedProgram } from "./program.js";
import { BandedSolver } from "./solver.js";

/** The solver needs about 50 iterations for a chain of 10,000 steps. */
const MAX_ITERATIONS = 150;
/** With this little of its first infeasibility left, the multiplier's value is a bound on the maximum. */
const NEGLIGIBLE_RESIDUAL = 1e-12;

/** The solver's points that are strictly feasible, until it stalls or has shown that the maximum is below `floor`. */
function* feasiblePoints(program: BandedProgram, floor: number): Generator<BandedSolver> {
  const solver = new BandedSolver(program);
  for (let iteration = 0; iteration < MAX_ITERATIONS && solver.advance(); iteration++) {
    if (solver.isFeasible) yield solver;
    if (solver.residual < NEGLIGIBLE_RESIDUAL && solver.bound < floor) return;
  }
}

interface Goal {
  /** The gap at which to stop, as a share of the maximum, or of `leastSize` if that is larger. */
  accuracy: number;
  leastSize?: number;
  /** A maximum below this is of no use. */
  floor?: number;
  /** A gap that is small enough at this point, whatever the accuracy. */
  sufficientGap?(y: Vector): number;
}

/** A strictly feasible point whose value is near the maximum, or failing that the last that was reached. */
export function maximize(
  program: BandedProgram,
  { accuracy, leastSize = 0, floor = Number.NEGATIVE_INFINITY, sufficientGap }: Goal,
): Vector | undefined {
  let found: Vector | undefined;
  for (const { y, gap, value } of feasiblePoints(program, floor)) {
    found = y.slice();
    if (gap < Math.max(accuracy * Math.max(leastSize, Math.abs(value)), sufficientGap?.(y) ?? 0)) break;
  }
  return found;
}

/** A margin that the solver cannot tell from zero, beside weights of about 1. */
const NO_MARGIN = 1e-13;

/** A strictly feasible point whose value is positive, if the solver can find one. */
export function findPositive(program: BandedProgram): Vector | undefined {
  for (const { y, gap, value } of feasiblePoints(program, 0)) {
    if (value > 0) return y;
    if (gap < NO_MARGIN) break;
  }
  return undefined;
}
