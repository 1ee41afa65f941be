import type { Row } from "../../math/rows.js";
import type { System } from "./system.js";

interface Drift {
  /** How far the point lies from the minimiser. */
  offset: number;
  /** The sum of the sizes of the terms of `offset`. */
  size: number;
}

/**
 * Follows a method that sits on a constrained minimiser, where the gradient is 1 and each prox returns the minimiser.
 * `visit` sees each iterate and the point of each call.
 */
function followTilt(system: System, visit: (drift: Drift, call?: System[number]["calls"][number]) => void): void {
  let terms: number[] = [];
  const driftOf = (row: Row): Drift => ({
    offset: row.reduce((sum, weight, i) => sum + weight * terms[i], 0),
    size: row.reduce((sum, weight, i) => sum + Math.abs(weight * terms[i]), 0),
  });
  for (const { calls, move, state } of system) {
    for (const call of calls) {
      visit(driftOf(call.at), call);
      terms.push(Number(call.step === undefined));
    }
    visit(driftOf(move));
    terms = state.map((row) => driftOf(row).offset);
  }
}

/** Gives each prox, in place, the only step that leaves a minimiser where it is: the weight of the gradients in its point. */
export function withProxSteps(system: System): System {
  followTilt(system, ({ offset }, call) => {
    if (call?.step !== undefined) call.step = Math.max(0, -offset);
  });
  return system;
}

/** The rounding of weights that were fitted in float64, with room for it to add up over a long run. */
const DRIFT_TOLERANCE = 1e-11;

/** A proof sets ∇f(x*) to zero, which is sound only for a method that stands still at a minimiser where it is not. */
export function restsUnderTilt(system: System): boolean {
  let rests = true;
  followTilt(system, ({ offset, size }, call) => {
    rests &&= Math.abs(offset + (call?.step ?? 0)) <= DRIFT_TOLERANCE * size;
  });
  return rests;
}
