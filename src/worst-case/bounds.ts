import { better } from "../math/evolution.js";
import type { Formulation } from "./formulate.js";
import { prove } from "./proof.js";
import type { Question } from "./question.js";
import type { Code } from "./run.js";
import { type Attained, attempt } from "./search.js";
import type { Solution } from "./solver/solve.js";

/** The solver stops at this relative gap, which leaves the proof and the witness room inside `CLOSED`. */
export const SOLVER_TOLERANCE = 1e-8;
/** Bounds that agree to this, relatively, are the exact worst case. A claim this near a bound is certified. */
export const CLOSED = 1e-6;

export interface Proved {
  bound: number;
  multipliers: Record<string, number>;
}

/** How many of the solver's last points are tried. Each is further inside the cone, and so more robust to rounding. */
export const FALLBACKS = 12;

/** The lowest of the solver's bounds that survives exact verification. */
export function provedBound({ program }: Formulation, { duals }: Solution): Proved | undefined {
  for (const dual of duals.slice(0, FALLBACKS)) {
    const multipliers = dual.multipliers();
    const proof = prove(program, multipliers);
    if ("bound" in proof) return { bound: proof.bound, multipliers };
  }
  return undefined;
}

/** Runs the real code on the solver's functions, until one comes close enough to `upper`. Ties go to `simple`. */
export function attainedBound(
  code: Code,
  question: Question,
  { witness }: Formulation,
  { primals }: Solution,
  simple: Attained,
  upper: number,
): Attained {
  let best = simple;
  for (const solved of primals.slice(0, FALLBACKS)) {
    if (best.value >= upper * (1 - 5 * SOLVER_TOLERANCE)) break;
    best = better(best, attempt(code, question, witness(solved())));
  }
  return best;
}
