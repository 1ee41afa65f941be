import { MAX_TRIALS, type Search, startOf, unboundedLine } from "./conditions.js";

/** A slope this small beside φ′(0) is zero, to within the rounding of a dot product. */
const FLAT = 1e-13;
/** Values carry more rounding than slopes near a minimum, so only a rise above this share of |φ(0)| counts as one. */
const VALUE_ROUNDING = 1e-12;

/**
 * A minimiser of φ, found as a root of φ′: it doubles a from 1 until φ rises, then takes secant steps, and bisects
 * whenever two of those fail to halve the bracket. On a parabola the first secant step is exact.
 */
export function exact(): Search {
  return (phi) => {
    const start = startOf(phi);
    if (start.slope === 0) return 0;
    let [low, high] = [0, Infinity];
    let [last, lastSlope] = [0, start.slope];
    let [a, width] = [1, Infinity];
    for (let count = 1; count < 3 * MAX_TRIALS && low < a && a < high; count++) {
      const slope = phi.slope(a);
      const isLower = phi.value(a) - start.value <= VALUE_ROUNDING * Math.abs(start.value);
      if (isLower && Math.abs(slope) <= -FLAT * start.slope) return a;
      if (isLower && slope < 0) low = a;
      else high = a;
      if (high === Infinity && count === MAX_TRIALS) throw unboundedLine(a);
      const secant = (last * slope - a * lastSlope) / (slope - lastSlope);
      const isSlow = count % 3 === 0 && high - low > width / 2;
      if (count % 3 === 0) width = high - low;
      if (isLower && Math.abs(secant - a) <= FLAT * a) return a;
      [last, lastSlope] = [a, slope];
      if (high === Infinity) a *= 2;
      else a = !isSlow && low < secant && secant < high ? secant : (low + high) / 2;
    }
    return low > 0 && phi.value(low) < start.value ? low : 0;
  };
}
