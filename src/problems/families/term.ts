import type { Random } from "../../math/random.js";
import type { Vector } from "../../math/vector.js";

/** A summand, as a function of z = Q(x − x*). Its minimum is 0, at z = 0. */
export interface Term {
  value(z: Vector): number;
  addGradient(z: Vector, gradient: Vector): void;
  addHessian?(z: Vector, rows: Vector[]): void;
}

export interface TermInput {
  /** Each coordinate's largest curvature or slope. The first is the largest. */
  weights: Vector;
  width: number;
  levels?: readonly number[];
  random: Random;
}

/** A function of one variable with a minimum of 0 at 0, and a second derivative between −1 and 1. */
export interface Kernel {
  value(u: number): number;
  slope(u: number): number;
  curvature(u: number): number;
}

/** Σ λ_i δ² k(z_i/δ). */
export function separable({ weights, width }: TermInput, kernel: Kernel): Term {
  const inverse = 1 / width;
  return {
    value(z) {
      let sum = 0;
      for (let i = 0; i < z.length; i++) sum += weights[i] * kernel.value(z[i] * inverse);
      return sum * width * width;
    },
    addGradient(z, gradient) {
      for (let i = 0; i < z.length; i++) gradient[i] += weights[i] * width * kernel.slope(z[i] * inverse);
    },
    addHessian(z, rows) {
      for (let i = 0; i < z.length; i++) rows[i][i] += weights[i] * kernel.curvature(z[i] * inverse);
    },
  };
}

/** rows ← rows + a·vvᵀ. */
export function addOuterProduct(rows: Vector[], a: number, v: Vector): void {
  for (let i = 0; i < v.length; i++) for (let j = 0; j < v.length; j++) rows[i][j] += a * v[i] * v[j];
}

/** Σ λ_i z_i². */
export function weightedSquares(weights: Vector, z: Vector): number {
  let sum = 0;
  for (let i = 0; i < z.length; i++) sum += weights[i] * z[i] * z[i];
  return sum;
}

/** gradient_i ← gradient_i + a·λ_i z_i. */
export function addWeighted(gradient: Vector, a: number, weights: Vector, z: Vector): void {
  for (let i = 0; i < z.length; i++) gradient[i] += a * weights[i] * z[i];
}
