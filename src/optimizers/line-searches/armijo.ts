import type { Hyper } from "../../contract/hyper.js";
import { between, MAX_TRIALS, type Search, startOf } from "./conditions.js";

/** Each trial is kept within these shares of the last, so that the search neither collapses nor stalls. */
const [LEAST_SHARE, MOST_SHARE] = [0.1, 0.5];

/**
 * Backtracks from a = 1 until φ(a) ≤ φ(0) + c₁·a·φ′(0). The next trial minimises the parabola through φ(0), φ′(0)
 * and φ(a): with K = φ(a) − φ(0) − a·φ′(0), it is −φ′(0)·a²/(2K).
 */
export function armijo(hyper: Partial<Hyper>): Search {
  const c1 = between(hyper, "c1", 1e-4, 0, 1);
  return (phi) => {
    const { value, slope } = startOf(phi);
    for (let trial = 0, a = 1; slope < 0 && trial < MAX_TRIALS; trial++) {
      const change = phi.value(a) - value;
      if (change <= c1 * a * slope) return a;
      const share = (-slope * a) / (2 * (change - a * slope));
      a *= share > LEAST_SHARE ? Math.min(share, MOST_SHARE) : LEAST_SHARE;
    }
    return 0;
  };
}
