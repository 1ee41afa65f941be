import { UNIT_ROUNDOFF } from "../../contract/subject.js";
import type { Question } from "../question.js";
import type { RoundedPolynomial } from "./chebyshev.js";

export interface Maximum {
  /** The base-2 logarithm of an upper bound on the worst case. */
  logBound: number;
  /** A curvature at which the measure comes within the accuracy of it. */
  curvature: number;
}

/** Σ c_k·T_k(z), by Clenshaw's recurrence. */
function evaluate(coefficients: Float64Array, z: number): number {
  let next = 0;
  let after = 0;
  for (let k = coefficients.length - 1; k > 0; k--) {
    const value = coefficients[k] + 2 * z * next - after;
    after = next;
    next = value;
  }
  return coefficients[0] + z * next - after;
}

interface Point {
  angle: number;
  curvature: number;
  size: number;
  weight: number;
}

/** Halving stops here, and the bound is then looser than was asked. */
const MOST_INTERVALS = 100_000;
const MOST_HALVINGS = 45;
/** The curvature at an angle is rounded, which moves its weight by this share at most where μ ≥ 1e-12. */
const WEIGHT_ERROR = 1e-12;

/**
 * The worst case on quadratics of the point p(λ)·x₀, which is the maximum over λ of a monotone weight times p². With
 * z = cos θ, p is a trigonometric polynomial whose second derivative is at most Σ k²|c_k|. That bounds it between two
 * angles, and the intervals that may still hold the maximum are halved. Every rounding is allowed for.
 */
export function maximumOf(
  { coefficients, exponent, error }: RoundedPolynomial,
  { mu, metric = "gap", start }: Pick<Question, "mu" | "metric" | "start">,
  accuracy: number,
): Maximum {
  const total = coefficients.reduce((sum, c) => sum + Math.abs(c), 0);
  const bending = coefficients.reduce((sum, c, k) => sum + k * k * Math.abs(c), 0);
  const slack = error + 8 * (coefficients.length + 1) ** 2 * UNIT_ROUNDOFF.float64 * total;
  let best: Point | undefined;
  const valueAt = ({ size, weight }: Point): number => weight * size ** 2;
  const at = (angle: number): Point => {
    const curvature = mu + (1 - mu) * Math.sin(angle / 2) ** 2;
    const measured = metric === "gap" ? curvature / 2 : metric === "gradient-squared" ? curvature ** 2 : 1;
    const weight = measured / (start.distance + (start.gap * curvature) / 2);
    const point = { angle, curvature, weight, size: Math.abs(evaluate(coefficients, -Math.cos(angle))) };
    if (!best || valueAt(point) > valueAt(best)) best = point;
    return point;
  };
  const boundOn = ([a, b]: Point[]): number => {
    const size = Math.min(total, Math.max(a.size, b.size) + (bending * (b.angle - a.angle) ** 2) / 8);
    return Math.max(a.weight, b.weight) * (size + slack) ** 2;
  };
  let intervals = [[at(0), at(Math.PI)]];
  let bound = 0;
  for (let halvings = 0; intervals.length > 0; halvings++) {
    const { weight, size } = best as Point;
    const enough = weight * (size + 2 * slack) ** 2 * (1 + accuracy);
    const isLast = halvings === MOST_HALVINGS || intervals.length > MOST_INTERVALS;
    const open: Point[][] = [];
    for (const interval of intervals) {
      const most = boundOn(interval);
      if (most <= enough || isLast) bound = Math.max(bound, most);
      else {
        const middle = at((interval[0].angle + interval[1].angle) / 2);
        open.push([interval[0], middle], [middle, interval[1]]);
      }
    }
    intervals = open;
  }
  return { logBound: Math.log2(bound * (1 + WEIGHT_ERROR)) + 2 * exponent, curvature: (best as Point).curvature };
}
