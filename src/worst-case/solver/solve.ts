import type { Inequality, Program, Solved } from "../../math/program.js";
import { type Dual, Path } from "./path.js";
import { VectorTable } from "./vector-table.js";

export interface Goal {
  /** The relative gap at which to stop. */
  tolerance: number;
  /** A value that is known to be attained. While the first relaxation agrees with it, no other is needed. */
  attained: number;
  /**
   * The code's answers change little when the problem does, as a subgradient need not. Then a witness that breaks some
   * inequalities very slightly is nearly as bad as one that meets them.
   */
  isContinuous: boolean;
}

export interface Solution {
  /** The dual points, from the lowest bound up. None has been verified. */
  duals: Dual[];
  /** Nearly optimal points, from the last to the first. Earlier ones lie deeper inside the class. */
  primals: (() => Solved)[];
}

const MAX_ITERATIONS = 250;
const MAX_PATHS = 6;
const MAX_STALLS = 3;
/** A path that ends within this many tolerances of its goal is as good as rounding allows. */
const NEAR_ENOUGH = 30;
/** The objective has outgrown the starting point when it is this many times its size, and nothing bounds it yet. */
const OUTGROWN = 10;

type Ending = "solved" | "stalled" | "outgrown" | "too-loose";

function follow(path: Path, { tolerance, attained }: Goal, size: number, solution: Solution): Ending {
  let bound = Number.POSITIVE_INFINITY;
  let [record, sinceRecord] = [path.complementarity, 0];
  const isWithin = (gap: number): boolean =>
    bound <= attained * (1 + gap) || (bound <= path.value * (1 + gap) && path.complementarity <= gap * path.value);
  for (let iteration = 0; iteration < MAX_ITERATIONS && path.advance(0.3 * tolerance * path.value); iteration++) {
    const { value, complementarity, infeasibility } = path;
    const gap = complementarity / value;
    if (bound === Number.POSITIVE_INFINITY && value > size * (path.lastStep < 0.1 ? 1 : OUTGROWN)) return "outgrown";
    if (
      !path.isGuarded &&
      gap < 10 &&
      infeasibility * size < 1e-3 * value &&
      value > attained * (1 + NEAR_ENOUGH * tolerance)
    ) {
      return "too-loose";
    }
    const dual = gap < 10 ? path.dual() : undefined;
    if (dual) solution.duals.push(dual);
    bound = Math.min(bound, dual?.bound ?? bound);
    if (gap < 1e-2) solution.primals.unshift(path.primal());
    if (isWithin(tolerance)) return "solved";
    [record, sinceRecord] = complementarity < 0.8 * record ? [complementarity, 0] : [record, sinceRecord + 1];
    if (sinceRecord > (gap < NEAR_ENOUGH * tolerance ? 3 : 12)) break;
  }
  if (bound === Number.POSITIVE_INFINITY && path.value > size) return "outgrown";
  return isWithin(NEAR_ENOUGH * tolerance) ? "solved" : "stalled";
}

/**
 * Solves the program. Of its N² inequalities, most worst cases need a few times N. The first path takes only the core
 * ones, which is enough if its value has already been attained. If not, the path goes back and stays inside all of
 * them.
 */
export function solve(program: Program, goal: Goal): Solution {
  const table = new VectorTable(program);
  const solution: Solution = { duals: [], primals: [] };
  let active: readonly Inequality[] = program.inequalities.filter(({ core }) => core);
  let { attained } = goal;
  let size = Math.max(1, attained);
  for (let paths = 0, stalls = 0, guarded = false; paths < MAX_PATHS && stalls < MAX_STALLS; paths++) {
    const path = new Path(program, table, active, size);
    // A path that follows a stall keeps to every inequality, in case leniency was the cause.
    const isLenient = goal.isContinuous && stalls === 0;
    if (guarded) path.guard(isLenient);
    // Once a guarded path has given a good witness, the points of an unguarded one must not displace it.
    const found = guarded || stalls === 0 ? solution : { ...solution, primals: [] };
    let ending = follow(path, { ...goal, attained }, size, found);
    if (ending === "too-loose") {
      path.guard(isLenient);
      ending = follow(path, { ...goal, attained }, size, solution);
    }
    if (ending === "solved") break;
    // Where the worst cases form an unbounded set, the multipliers have almost no room, and only a wide start finds it.
    if (ending === "outgrown" || solution.duals.length === 0) size = Math.max(1e3 * size, size * size);
    guarded = true;
    if (ending === "stalled" && path.isGuarded) {
      // Inequalities that were added late can stall a path, so the next path has them from the start. If the path
      // stalled at the very end, only the multipliers are still wanted, and they need no guard.
      active = path.active;
      guarded = path.complementarity > NEAR_ENOUGH * goal.tolerance * path.value;
      if (!guarded) attained = Math.max(attained, path.value);
      stalls++;
    }
  }
  solution.duals.sort((a, b) => a.bound - b.bound);
  return solution;
}
