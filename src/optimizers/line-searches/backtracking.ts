import type { Hyper } from "../../contract/hyper.js";
import { between, MAX_TRIALS, type Search, startOf } from "./conditions.js";

/** The first of a = 1, ρ, ρ², … with φ(a) ≤ φ(0) + c₁·a·φ′(0), where ρ is `factor`. */
export function backtracking(hyper: Partial<Hyper>): Search {
  const c1 = between(hyper, "c1", 1e-4, 0, 1);
  const factor = between(hyper, "factor", 0.5, 0, 1);
  return (phi) => {
    const { value, slope } = startOf(phi);
    for (let a = 1; slope < 0 && a > 2 ** -MAX_TRIALS; a *= factor) {
      if (phi.value(a) - value <= c1 * a * slope) return a;
    }
    return 0;
  };
}
