import { formatVector } from "../../math/format.js";
import { createRandom, type Random } from "../../math/random.js";
import { addScaled, dot, norm, scale, type Vector } from "../../math/vector.js";
import { describeConstants } from "../describe.js";
import { buildGenerated, DOMAIN_RADIUS } from "../generated.js";
import type { Objective } from "../problem.js";
import type { GeneratedSpec } from "../spec.js";
import { finiteSumOracle, type RandomProblem } from "./oracles.js";
import type { LossName, SamplingSpec } from "./spec.js";

/** A convex loss ℓ of one example's margin, which is m at the minimiser and m + u elsewhere. */
interface Loss {
  name: string;
  /** The largest ℓ″, or the largest |ℓ′| where it is not smooth. */
  steepness: number;
  drawMargin(noise: number, random: Random, index: number): number;
  value(margin: number): number;
  slope(margin: number): number;
  /** ℓ(m + u) − ℓ(m) − ℓ′(m)u, without cancellation. */
  excess(m: number, u: number): number;
}

const sigmoid = (v: number): number => 1 / (1 + Math.exp(-v));
const softplus = (v: number): number => Math.max(v, 0) + Math.log1p(Math.exp(-Math.abs(v)));
const hinge = (margin: number): number => Math.max(0, 1 - margin);
/** Below this the logistic excess is its series to third order, which is then good to 1e-9. */
const SERIES_LIMIT = 1e-4;
/** At the kink, this gives the subgradient that is halfway between the two slopes. */
const hingeSlope = (margin: number): number => (Math.sign(margin - 1) - 1) / 2;

const LOSSES: Record<LossName, Loss> = {
  "least-squares": {
    name: "least squares",
    steepness: 1,
    drawMargin: (noise, random) => noise * random.normal(),
    value: (residual) => (residual * residual) / 2,
    slope: (residual) => residual,
    excess: (_, u) => (u * u) / 2,
  },
  logistic: {
    name: "logistic regression",
    steepness: 1 / 4,
    drawMargin: (_, random) => 1 + 1.5 * random.normal(),
    value: (margin) => softplus(-margin),
    slope: (margin) => -sigmoid(-margin),
    excess(m, u) {
      const p = sigmoid(-m);
      if (Math.abs(u) < SERIES_LIMIT) return p * (1 - p) * u * u * (1 / 2 - (u * (1 - 2 * p)) / 6);
      return (u < -1 ? softplus(-m - u) - softplus(-m) : Math.log1p(p * Math.expm1(-u))) + p * u;
    },
  },
  svm: {
    name: "support vector machine",
    steepness: 1,
    // Half of the examples are support vectors, exactly on the margin.
    drawMargin: (_, random, index) => (index % 4 < 2 ? 1 : 1 + random.normal()),
    value: hinge,
    slope: hingeSlope,
    excess: (m, u) => (m === 1 ? Math.abs(u) / 2 : Math.max(0, m < 1 ? m + u - 1 : 1 - m - u)),
  },
};

/** Rows a_i, the longest of length 1, with Σ slope_i·a_i = 0: that makes the gradient vanish at the minimiser. */
function drawFeatures(slopes: number[], dimension: number, spread: number, random: Random): Vector[] {
  const sizes = Float64Array.from({ length: dimension }, (_, j) => spread ** (-j / (2 * dimension - 2 || 1)));
  const rows = slopes.map(() => sizes.map((size) => size * random.normal()));
  const pull = rows.reduce<Vector>((sum, row, i) => addScaled(sum, slopes[i], row), new Float64Array(dimension));
  const squares = dot(slopes, slopes) || 1;
  for (const [i, row] of rows.entries()) addScaled(row, -slopes[i] / squares, pull);
  const longest = rows.reduce((most, row) => Math.max(most, norm(row)), 0);
  return rows.map((row) => scale(row, 1 / longest));
}

/**
 * The mean of f_i(x) = w·ℓ(m_i + ⟨a_i, x − x*⟩/δ) + μ‖x − x*‖²/2, with each label folded into its row a_i. The weight
 * w gives the steepest term exactly the class's L or G.
 */
export function buildLinearModel(spec: GeneratedSpec, name: LossName, sampling: SamplingSpec): RandomProblem {
  const { x0, minimizer, project, constants: sizes } = buildGenerated(spec);
  const { L, mu = 0 } = sizes;
  const { terms, noise } = sampling;
  const loss = LOSSES[name];
  const random = createRandom(spec.seed + 1);
  const margins = Array.from({ length: terms }, (_, i) => loss.drawMargin(noise, random, i));
  const slopes = margins.map(loss.slope);
  const rows = drawFeatures(slopes, spec.dimension, spec.terms[0].spread, random);
  const delta = spec.radius * (name === "least-squares" ? 1 : Math.max(spec.terms[0].width, 0.01));
  const room = L === undefined ? spec.scale - mu * (DOMAIN_RADIUS + 1) * spec.radius : (L - mu) * delta;
  const weight = (Math.max(0, room) * delta) / loss.steepness;

  const z = x0.slice();
  const centre = (x: Vector): void => {
    for (let j = 0; j < z.length; j++) z[j] = x[j] - minimizer[j];
  };
  const total = (indices: readonly number[], x: Vector, of: (m: number, u: number) => number): number => {
    centre(x);
    let sum = 0;
    for (const i of indices) sum += of(margins[i], dot(rows[i], z) / delta);
    return (weight * sum) / indices.length + (mu * dot(z, z)) / 2;
  };
  const batch = (indices: readonly number[]): Objective => ({
    value: (x) => total(indices, x, (m, u) => loss.value(m + u)),
    gradient(x, out) {
      centre(x);
      for (let j = 0; j < z.length; j++) out[j] = mu * z[j];
      const share = weight / (delta * indices.length);
      for (const i of indices) addScaled(out, share * loss.slope(margins[i] + dot(rows[i], z) / delta), rows[i]);
    },
  });

  const all = rows.map((_, i) => i);
  const whole = batch(all);
  const variance = rows.reduce((sum, row, i) => sum + slopes[i] ** 2 * dot(row, row), 0) / terms;
  const constants = { ...sizes, noise: (weight / delta) * Math.sqrt(variance), terms };
  const problem: RandomProblem = {
    ...whole,
    ...(project && { project }),
    class: spec.class,
    describe: () =>
      `${spec.dimension}-dimensional ${loss.name}, ${describeConstants(problem)}, x₀ = ${formatVector(x0)}` +
      (spec.shift > 0 ? `, x* = ${formatVector(minimizer)}` : ""),
    x0,
    minimizer,
    constants,
    valueSize: whole.value(minimizer),
    gap: (x) => total(all, x, loss.excess),
    oracle: (stream, reshuffle) => finiteSumOracle(problem, batch, stream, reshuffle),
  };
  return problem;
}
