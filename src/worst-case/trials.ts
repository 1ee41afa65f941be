import type { Units } from "./question.js";

/** A fresh run, on which the code must do what its coefficients predict. */
export interface Trial {
  dimension: number;
  /** The size of the start and of the gradients. */
  size: number;
  /**
   * `random`: unrelated gradients. `wild`: of sizes that differ by up to 1e16, or zero. `steady`: all the same.
   * `quadratic`: those of a real quadratic, which shrink as the run converges. `lopsided`: random, but zero along the
   * first coordinate, which is far larger than the others. `faint`: just large enough to move the point.
   */
  gradients: "random" | "wild" | "steady" | "quadratic" | "lopsided" | "faint";
  /** For `lopsided` and `faint`: what the gradients are small beside. */
  beside?: "start" | "first gradient";
  /** The oracle has no Hessian, as on some problems of every class. */
  bare?: true;
  /** The minimiser is away from the origin. */
  shifted?: true;
  /** ∇f(x*) is not zero. */
  tilted?: true;
  /** What the code is told of L, G and R. */
  units?: Units;
}

export const SMALLEST_SIZE = 1e-15;
export const LARGEST_SIZE = 1e12;

export const LINEARITY_TRIALS: readonly Trial[] = [
  { dimension: 3, size: 1, gradients: "random" },
  { dimension: 1, size: SMALLEST_SIZE, gradients: "random" },
  { dimension: 2, size: LARGEST_SIZE, gradients: "random" },
  { dimension: 2, size: 1e3, gradients: "wild" },
  { dimension: 1, size: 1, gradients: "steady" },
  { dimension: 2, size: 1e-3, gradients: "quadratic" },
  { dimension: 1, size: 1, gradients: "quadratic", bare: true },
];
/**
 * A relative stopping test skips only moves that are small beside the point, which an allowance for rounding would
 * hide. In a lopsided run a test on norms also stops the small coordinate, which is judged on its own scale. In a faint
 * run a test on single coordinates leaves the point exactly where it was.
 */
export const STOPPING_TRIALS: readonly Trial[] = (["start", "first gradient"] as const).flatMap((beside): Trial[] => [
  { dimension: 2, size: 1 / LARGEST_SIZE, gradients: "lopsided", beside },
  { dimension: 1, size: 1, gradients: "faint", beside },
]);
export const WIDE_TRIAL: Trial = { dimension: 130, size: 0.1, gradients: "random" };
export const SHIFT_TRIAL: Trial = { dimension: 2, size: 1, gradients: "random", shifted: true };
export const TILT_TRIAL: Trial = { dimension: 2, size: 1, gradients: "random", tilted: true };
export const UNIT_TRIALS: readonly Trial[] = [
  { length: 0.37, curvature: 2.9 },
  { length: 3e6, curvature: 7e-9 },
  { length: 7e-7, curvature: 3e8 },
  { length: 1.3e5, curvature: 1.1e6 },
  { length: 1.7e-5, curvature: 1.9e-6 },
].map((units) => ({ dimension: 2, size: units.length, gradients: "random", units }));
