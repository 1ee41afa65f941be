import { splitClass } from "../contract/classes.js";
import { UNIT_ROUNDOFF } from "../contract/subject.js";
import { formatNumber, formatVector } from "../math/format.js";
import { logUniform, type Random, unitVector } from "../math/random.js";
import { addScaled, allFinite, dot, norm, squaredDistance, type Vector } from "../math/vector.js";
import { describeConstants } from "./describe.js";
import type { Problem } from "./problem.js";

/**
 * This tolerance is far above the rounding of a well-written function, and far below a constant that is wrong enough to
 * matter.
 */
const RELATIVE_TOLERANCE = 1e-9;
/** One evaluation may commit this relative error on its largest intermediate value. */
const ROUNDINGS = 64 * UNIT_ROUNDOFF.float64;

/**
 * Tests the inequalities that define the problem's class at two points, with d = y − x, e = ∇f(y) − ∇f(x) and
 * B = f(y) − f(x) − ⟨∇f(x), d⟩. Returns a sentence on the first that fails.
 */
export function classViolation(problem: Problem, x: Vector, y: Vector): string | undefined {
  const { L, mu = 0, lipschitz } = problem.constants;
  const { base } = splitClass(problem.class);
  const [fx, fy] = [problem.value(x), problem.value(y)];
  const [gx, gy] = [x.slice(), y.slice()];
  problem.gradient(x, gx);
  problem.gradient(y, gy);
  const where = `between ${formatVector(x)} and ${formatVector(y)}`;
  if (!allFinite([fx, fy]) || !allFinite(gx) || !allFinite(gy)) return `it is not finite ${where}`;

  const d = addScaled(y.slice(), -1, x);
  const e = addScaled(gy.slice(), -1, gx);
  const [length, change] = [norm(d), norm(e)];
  const bregman = fy - fx - dot(gx, d);
  const [size, steepness] = [Math.max(norm(x), norm(y)), Math.max(norm(gx), norm(gy))];
  const gradientNoise = ROUNDINGS * (steepness + (L ?? mu) * size);
  const noise =
    ROUNDINGS * (Math.abs(fx) + Math.abs(fy) + (problem.valueSize ?? 0) + steepness * size) + gradientNoise * length;
  const exceeds = (a: number, b: number, slack: number): boolean => a > b + RELATIVE_TOLERANCE * Math.abs(b) + slack;
  const bowl = (length * length) / 2;

  if (lipschitz !== undefined && exceeds(steepness, lipschitz, gradientNoise)) {
    return `lipschitz = ${formatNumber(lipschitz)} is too small: a gradient ${where} has length ${formatNumber(steepness)}`;
  }
  if (L !== undefined && exceeds(change, L * length, gradientNoise)) {
    return `L = ${formatNumber(L)} is too small: the gradient changes at rate ${formatNumber(change / length)} ${where}`;
  }
  if (base !== "smooth" && exceeds(0, dot(e, d), gradientNoise * length)) return `it is not convex ${where}`;
  if (mu > 0 && exceeds(2 * mu * bowl, dot(e, d), gradientNoise * length)) {
    return `mu = ${formatNumber(mu)} is too large: the curvature is ${formatNumber(dot(e, d) / (2 * bowl))} ${where}`;
  }
  // A smooth convex function also has B ≥ ‖e − μd‖²/(2(L − μ)) + μ‖d‖²/2.
  const excess = L !== undefined && L > mu ? Math.max(0, norm(addScaled(e.slice(), -mu, d)) - gradientNoise) : 0;
  const least =
    base === "smooth" ? -(L as number) * bowl : mu * bowl + (excess && excess ** 2 / (2 * ((L as number) - mu)));
  const most = L === undefined ? dot(e, d) : L * bowl;
  if (exceeds(least, bregman, noise) || exceeds(bregman, most, noise)) {
    return `its values and gradients fit no ${base} function with ${describeConstants({ constants: { L, mu: mu || undefined, lipschitz } })}, ${where}`;
  }
  if (base === "quadratic" && exceeds(Math.abs(bregman - dot(e, d) / 2), 0, noise + RELATIVE_TOLERANCE * most)) {
    return `it is not quadratic ${where}`;
  }
  if (exceeds(0, problem.gap(x), noise)) return `the minimizer is wrong: f is lower at ${formatVector(x)}`;
  return undefined;
}

/** Tries pairs of points at many distances from the minimiser and from each other. */
export function findClassViolation(problem: Problem, random: Random, pairs: number): string | undefined {
  const { x0, minimizer } = problem;
  const radius = Math.sqrt(squaredDistance(x0, minimizer));
  const near = (centre: Vector, distance: number): Vector => {
    const point = addScaled(centre.slice(), distance, unitVector(random, centre.length));
    return problem.project?.(point) ?? point;
  };
  for (let pair = 0; pair < pairs; pair++) {
    const x =
      pair === 0 ? x0 : near(minimizer, radius * (pair % 2 ? logUniform(random, 1e-6, 3) : 2 * random.uniform()));
    let y = near(x, radius * logUniform(random, 1e-4, 2));
    // Stepping along the change in the gradient is a power iteration, which finds the steepest curvature.
    for (let turn = 0; turn < 4; turn++) {
      const violation = classViolation(problem, x, y);
      if (violation) return violation;
      const [gx, gy] = [x.slice(), y.slice()];
      problem.gradient(x, gx);
      problem.gradient(y, gy);
      const change = norm(addScaled(gy, -1, gx));
      if (change === 0) break;
      y = addScaled(x.slice(), Math.sqrt(squaredDistance(x, y)) / change, gy);
      y = problem.project?.(y) ?? y;
    }
  }
  return undefined;
}
