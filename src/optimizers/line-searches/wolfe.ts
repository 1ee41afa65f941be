import type { Hyper } from "../../contract/hyper.js";
import { between, MAX_TRIALS, type Search, startOf, unboundedLine } from "./conditions.js";

interface Trial {
  a: number;
  value: number;
  slope: number;
}

/** An interpolated trial keeps this share of the bracket away from each end, so that the bracket shrinks. */
const MARGIN = 0.1;

/**
 * A step with φ(a) ≤ φ(0) + c₁·a·φ′(0) and |φ′(a)| ≤ c₂·|φ′(0)|: the strong Wolfe conditions. It doubles a from 1
 * until such steps are bracketed, then narrows the bracket by cubic interpolation.
 */
export function wolfe(hyper: Partial<Hyper>): Search {
  const c1 = between(hyper, "c1", 1e-4, 0, 1);
  const c2 = between(hyper, "c2", 0.9, c1, 1);
  return (phi) => {
    const start = startOf(phi);
    if (start.slope === 0) return 0;
    // `low` is the best step with sufficient decrease so far, and φ falls from it towards `high`.
    let low: Trial = { a: 0, ...start };
    let high: Trial | undefined;
    for (let count = 0; count < MAX_TRIALS; count++) {
      const a = high ? interpolate(low, high) : Math.max(1, 2 * low.a);
      if (a === low.a || a === high?.a) break;
      const trial = { a, value: phi.value(a), slope: phi.slope(a) };
      if (!(trial.value - start.value <= c1 * a * start.slope && trial.value <= low.value)) high = trial;
      else if (Math.abs(trial.slope) <= -c2 * start.slope) return a;
      else {
        if (trial.slope * (a - low.a) > 0) high = low;
        low = trial;
      }
    }
    if (!high) throw unboundedLine(low.a);
    return 0;
  };
}

/** The minimiser of the cubic with these values and slopes, or the midpoint where the cubic has none. */
function interpolate(p: Trial, q: Trial): number {
  const width = q.a - p.a;
  const d1 = p.slope + q.slope - (3 * (q.value - p.value)) / width;
  const d2 = Math.sign(width) * Math.sqrt(d1 * d1 - p.slope * q.slope);
  const share = (d1 + d2 - p.slope) / (q.slope - p.slope + 2 * d2);
  return p.a + width * (Number.isFinite(share) ? Math.min(Math.max(share, MARGIN), 1 - MARGIN) : 0.5);
}
