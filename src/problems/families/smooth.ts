import type { Vector } from "../../math/vector.js";
import { addOuterProduct, addWeighted, separable, type Term, type TermInput, weightedSquares } from "./term.js";

/** With r² = Σ λ_i z_i² and k = δ√λ_0: r²/2 up to r = k, then kr − k²/2. */
export function huber({ weights, width }: TermInput): Term {
  const knee = width * Math.sqrt(weights[0]);
  const radius = (z: Vector): number => Math.sqrt(weightedSquares(weights, z));
  return {
    value(z) {
      const r = radius(z);
      return r <= knee ? (r * r) / 2 : knee * (r - knee / 2);
    },
    addGradient(z, gradient) {
      const r = radius(z);
      addWeighted(gradient, r <= knee ? 1 : knee / r, weights, z);
    },
    addHessian(z, rows) {
      const r = radius(z);
      for (let i = 0; i < z.length; i++) rows[i][i] += weights[i] * (r <= knee ? 1 : knee / r);
      const pull = z.map((zi, i) => weights[i] * zi);
      if (r > knee) addOuterProduct(rows, -knee / r ** 3, pull);
    },
  };
}

/** The curvatures on which Polyak's heavy ball cycles: steep, flat and steep to the right, and steep to the left. */
export const DEFAULT_LEVELS = [1, 0, 1, 1, 1, 1];

/** On each side of 0 the curvature changes at δ and at 2δ. */
export function piecewiseQuadratic(input: TermInput): Term {
  const levels = input.levels ?? DEFAULT_LEVELS;
  return separable(input, {
    value(u) {
      const [side, a] = u < 0 ? [3, -u] : [0, u];
      const first = Math.min(a, 1);
      const second = Math.min(a - first, 1);
      const third = a - first - second;
      return (
        levels[side] * first * (a - first / 2) +
        levels[side + 1] * second * (third + second / 2) +
        (levels[side + 2] * third * third) / 2
      );
    },
    slope(u) {
      const [side, a] = u < 0 ? [3, -u] : [0, u];
      const first = Math.min(a, 1);
      const second = Math.min(a - first, 1);
      const slope = levels[side] * first + levels[side + 1] * second + levels[side + 2] * (a - first - second);
      return u < 0 ? -slope : slope;
    },
    curvature: (u) => levels[(u < 0 ? 3 : 0) + Math.min(2, Math.floor(Math.abs(u)))],
  });
}

/** Below this, the logistic loss loses more to cancellation than its series does to truncation (both 1e-12). */
const SERIES_LIMIT = 1e-3;
/** Past this, e^−u is lost against 1. */
const SATURATION = 40;

/** The cross-entropy of a logit against a soft label p, less its minimum: 4(log(1 − p + p·e^u) − pu). */
export function logistic(input: TermInput): Term {
  const p = 0.2 + 0.6 * input.random.uniform();
  const variance = p * (1 - p);
  const slope = (u: number): number => {
    const growth = Math.expm1(Math.max(-SATURATION, Math.min(u, SATURATION)));
    return (4 * variance * growth) / (1 + p * growth);
  };
  return separable(input, {
    value(u) {
      if (Math.abs(u) < SERIES_LIMIT) {
        return 4 * variance * u * u * (1 / 2 + (u * (1 - 2 * p)) / 6 + (u * u * (1 - 6 * variance)) / 24);
      }
      if (u < -SATURATION) return 4 * (Math.log(1 - p) - p * u);
      return 4 * (u > SATURATION ? Math.log(p) + (1 - p) * u : Math.log1p(p * Math.expm1(u)) - p * u);
    },
    slope,
    curvature(u) {
      const probability = p + slope(u) / 4;
      return 4 * probability * (1 - probability);
    },
  });
}

/** k² log mean_i cosh(u_i), with u_i = z_i√λ_i/k and k = δ√λ_0: a log-sum-exp of 2d affine functions. */
export function logSumExp({ weights, width }: TermInput): Term {
  const knee = width * Math.sqrt(weights[0]);
  const gains = weights.map((weight) => Math.sqrt(weight) / knee);
  const sinh = new Float64Array(weights.length);
  const excess = new Float64Array(weights.length);
  let lift = 0;
  /** Fills in sinh u_i and cosh u_i − 1, both divided by e^lift against overflow, and returns the latter's mean. */
  const expand = (z: Vector): number => {
    let largest = 0;
    for (let i = 0; i < z.length; i++) largest = Math.max(largest, Math.abs(gains[i] * z[i]));
    lift = largest > SATURATION ? largest : 0;
    let sum = 0;
    for (let i = 0; i < z.length; i++) {
      const u = Math.abs(gains[i] * z[i]);
      const growth = lift > 0 ? Math.exp(u - lift) : Math.expm1(u);
      excess[i] = lift > 0 ? growth / 2 : (growth * growth) / (2 * (growth + 1));
      const size = lift > 0 ? growth / 2 : growth - excess[i];
      sinh[i] = z[i] < 0 ? -size : size;
      sum += excess[i];
    }
    return sum / z.length;
  };
  const total = (z: Vector): number => z.length * (expand(z) + Number(lift === 0));
  return {
    value(z) {
      const mean = expand(z);
      return knee * knee * (lift > 0 ? lift + Math.log(mean) : Math.log1p(mean));
    },
    addGradient: (z, gradient) => addWeighted(gradient, (knee * knee) / total(z), gains, sinh),
    addHessian(z, rows) {
      const sum = total(z);
      for (let i = 0; i < z.length; i++) rows[i][i] += (weights[i] * (excess[i] + Number(lift === 0))) / sum;
      const pull = sinh.map((s, i) => (Math.sqrt(weights[i]) * s) / sum);
      addOuterProduct(rows, -1, pull);
    },
  };
}

/** 1 − cos u, which has a maximum between every two minima. */
export function cosine(input: TermInput): Term {
  return separable(input, { value: (u) => 2 * Math.sin(u / 2) ** 2, slope: Math.sin, curvature: Math.cos });
}

/** log(1 + u²)/2, which is concave outside |u| = 1. */
export function well(input: TermInput): Term {
  return separable(input, {
    value: (u) => Math.log1p(u * u) / 2,
    slope: (u) => u / (1 + u * u),
    curvature: (u) => (1 - u * u) / (1 + u * u) ** 2,
  });
}
