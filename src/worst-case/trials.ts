import { formatNumber } from "../math/format.js";
import { createRandom, deriveSeed, type Random } from "../math/random.js";
import { addScaled, difference, freshVector, scale, type Vector } from "../math/vector.js";
import { isSplit, type Question, UNIT, type Units } from "./question.js";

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

/** The start and the answers of one trial. The caller draws the gradients of a faint trial itself. */
export class TrialInputs {
  readonly minimizer: Vector;
  /** ∇f(x*). */
  readonly tilt: Vector;
  /** x₀ − x*. */
  readonly start: Vector;
  /** A shift or a tilt is rounded with every point, however small that point is. */
  readonly leastMagnitude: number;
  private readonly trial: Trial;
  private readonly mu: number;
  private readonly curvature: number;
  private readonly random: Random;
  private readonly steady: Vector;
  private readonly eigenvalues: Vector;

  constructor(trial: Trial, question: Question, seed: number) {
    const { dimension, size, gradients, units = UNIT } = trial;
    this.trial = trial;
    this.mu = question.mu;
    this.curvature = units.curvature;
    this.random = createRandom(deriveSeed(seed, question.steps, dimension, size, gradients));
    this.minimizer = this.noise(trial.shifted ? 3 * size : 0);
    this.tilt = this.noise(trial.tilted && isSplit(question) ? size : 0);
    this.start = this.noise(size);
    if (gradients === "lopsided" && trial.beside === "start") this.start[0] = LARGEST_SIZE;
    this.leastMagnitude = trial.shifted || trial.tilted ? 6 * size : 0;
    this.steady = this.noise(size);
    this.eigenvalues = this.noise(1).map((e) => ((1 - question.mu) * Math.abs(e)) / 2);
  }

  private noise(size: number): Vector {
    const x = freshVector(this.trial.dimension);
    for (let i = 0; i < x.length; i++) x[i] = size * (4 * this.random.uniform() - 2);
    return x;
  }

  centred(x: Vector): Vector {
    return difference(x, this.minimizer);
  }

  /** The gradient at x less μ(x − x*), or the result of a prox less x*. */
  draw(x: Vector, isProx: boolean, isFirst: boolean): Vector {
    const { gradients, size, beside } = this.trial;
    if (gradients === "lopsided") {
      const vector = this.noise(size);
      vector[0] = isProx ? x[0] : (isFirst && beside === "first gradient" ? LARGEST_SIZE : 0) - this.mu * x[0];
      return vector;
    }
    if (gradients === "steady") return this.steady;
    if (gradients === "quadratic") {
      const vector = this.centred(x);
      for (let i = 0; i < x.length && !isProx; i++) vector[i] *= this.eigenvalues[i];
      return vector;
    }
    const level = gradients === "wild" ? this.random.integer(-13, 4) : 0;
    return this.noise(level === -13 ? 0 : size * 10 ** level);
  }

  /** The gradient that the code is handed for a drawn answer. */
  gradientOf(x: Vector, drawn: Vector): Vector {
    return scale(addScaled(addScaled(scale(this.centred(x), this.mu), 1, drawn), 1, this.tilt), this.curvature);
  }

  /** Says where the code left its coefficients, in words that complete the sentence "The code …". */
  describeDeparture(calls: number): string {
    const { dimension, size, beside } = this.trial;
    const where = `in dimension ${dimension}, with gradients of size ${formatNumber(size * this.curvature, 1)}`;
    const when = beside ? `once they are small beside its ${beside}` : where;
    return `is not linear in its gradients (by oracle call ${calls}, ${when})`;
  }
}
