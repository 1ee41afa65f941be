import { grantedConstants, type Known, splitClass } from "../contract/classes.js";
import { createRandom, type Random, unitVector } from "../math/random.js";
import { addScaled, dot, freshVector, norm, scale, squaredDistance, type Vector } from "../math/vector.js";
import { describeGenerated } from "./describe.js";
import { absolute, euclideanNorm, maxAffine } from "./families/lipschitz.js";
import { cosine, huber, logistic, logSumExp, piecewiseQuadratic, quadratic, well } from "./families/smooth.js";
import type { Term, TermInput } from "./families/term.js";
import type { Problem } from "./problem.js";
import { projectOnBall, REGULARIZER_BUILDERS, type Regularizer } from "./regularizers.js";
import { Rotation } from "./rotation.js";
import type { Family, GeneratedSpec, ProblemSpec } from "./spec.js";

const BUILDERS: Record<Family, (input: TermInput) => Term> = {
  quadratic,
  huber,
  "piecewise-quadratic": piecewiseQuadratic,
  logistic,
  "log-sum-exp": logSumExp,
  norm: euclideanNorm,
  absolute,
  "max-affine": maxAffine,
  cosine,
  well,
};

/**
 * No function is both Lipschitz and strongly convex everywhere. That class lives on the ball of radius 2R about x₀,
 * all of which is within 3R of the minimiser.
 */
export const DOMAIN_RADIUS = 2;

/** How far outside its set a point may lie, as a share of ‖x*‖ + R, before it is infeasible: 16 float32 roundings. */
const FEASIBILITY_TOLERANCE = 1e-6;

export function constantsOf(spec: ProblemSpec): Partial<Known> {
  const { scale, radius, kappa } = spec;
  const granted = grantedConstants(spec.class);
  const mu = granted.includes("L") ? scale / kappa : scale / (kappa * (DOMAIN_RADIUS + 1) * radius);
  const all: Partial<Known> = { L: scale, mu, lipschitz: scale, radius };
  return Object.fromEntries(granted.filter((key) => key in all).map((key) => [key, all[key]]));
}

/** f(x) = f* + μ‖z‖²/2 + Σ term(z) with z = Q(x − x*), where the terms share what is left of L or G equally. */
function buildTerms(spec: GeneratedSpec, share: number, mu: number, random: Random): Term[] {
  const last = spec.dimension - 1;
  const diagonal = new Float64Array(spec.dimension).fill(mu);
  const terms: Term[] = [];
  for (const { family, strength, spread, width, levels } of spec.terms) {
    const top = (share * strength) / spec.terms.length;
    // A strongly convex problem has one coordinate with curvature μ alone, so that its κ is exact.
    const weights = diagonal.map((_, i) => (i === 0 ? top : mu > 0 && i === last ? 0 : top / spread ** (i / last)));
    if (family === "quadratic") addScaled(diagonal, 1, weights);
    else if (top > 0) terms.push(BUILDERS[family]({ weights, width: width * spec.radius, levels, random }));
  }
  return diagonal[0] > 0 ? [quadratic({ weights: diagonal }), ...terms] : terms;
}

function drawStart(spec: GeneratedSpec, random: Random, rotation?: Rotation): Vector {
  const last = Math.max(1, spec.dimension - 1);
  const start = new Float64Array(spec.dimension).map(
    (_, i) => (i < 2 ? 1 : random.normal()) * 1e6 ** ((spec.tilt * i) / last),
  );
  rotation?.undo(start);
  if (regularizerKind(spec) === "simplex") {
    start[0] += norm(start);
    const mean = start.reduce((sum, w) => sum + w, 0) / start.length;
    for (let i = 0; i < start.length; i++) start[i] -= mean;
  }
  return scale(start, spec.radius / norm(start));
}

/** A one-dimensional simplex is a point, so a box stands in for it. */
function regularizerKind({ regularizer, dimension }: GeneratedSpec): keyof typeof REGULARIZER_BUILDERS | undefined {
  return regularizer?.kind === "simplex" && dimension === 1 ? "box" : regularizer?.kind;
}

export function buildGenerated(spec: GeneratedSpec): Problem {
  const { dimension, radius } = spec;
  const { base, setting } = splitClass(spec.class);
  const constants = constantsOf(spec);
  const smooth = constants.L !== undefined;
  const mu = constants.mu ?? 0;
  const random = createRandom(spec.seed);
  const rotation = spec.rotated ? new Rotation(dimension, random) : undefined;
  const start = drawStart(spec, random, rotation);
  const minimizer = spec.shift ? scale(unitVector(random, dimension), spec.shift * radius) : start.map(() => 0);
  const minimum = spec.offset * spec.scale * radius * (smooth ? radius : 1);

  const available = spec.scale - mu * (smooth ? 1 : (DOMAIN_RADIUS + 1) * radius);
  const pressure = (spec.regularizer?.pressure ?? 0) * (smooth ? spec.scale * radius : available);
  const terms = buildTerms(spec, smooth ? available : available - pressure, mu, random);
  const kind = regularizerKind(spec);
  let regularizer: Regularizer | undefined = kind && REGULARIZER_BUILDERS[kind](start, pressure, random);

  const z = new Float64Array(dimension);
  const centred = (x: Vector, out: Vector): Vector => {
    for (let i = 0; i < dimension; i++) out[i] = x[i] - minimizer[i];
    return out;
  };
  const toZ = (x: Vector): Vector => (rotation ? rotation.apply(centred(x, z)) : centred(x, z));
  const height = (x: Vector): number => {
    toZ(x);
    let sum = 0;
    for (let k = 0; k < terms.length; k++) sum += terms[k].value(z);
    return sum;
  };
  const problem: Problem = {
    class: spec.class,
    describe: () => describeGenerated(spec, problem),
    x0: addScaled(start.slice(), 1, minimizer),
    minimizer,
    constants,
    valueSize: Math.abs(minimum),
    gap: height,
    value: (x) => minimum + height(x),
    gradient(x, out) {
      toZ(x);
      for (let i = 0; i < dimension; i++) out[i] = 0;
      for (let k = 0; k < terms.length; k++) terms[k].addGradient(z, out);
      rotation?.undo(out);
    },
  };
  if (smooth) {
    problem.hessian = (x) => {
      const rows = Array.from(toZ(x), () => new Float64Array(dimension));
      for (const term of terms) term.addHessian?.(z, rows);
      if (!rotation) return rows;
      for (const row of rows) rotation.undo(row);
      return rows.map((_, j) => rotation.undo(Float64Array.from(rows, (row) => row[j])));
    };
  }

  if (base === "lipschitz-strongly-convex" && !regularizer) {
    regularizer = { normal: start.map(() => 0), prox: (w) => projectOnBall(w, start, DOMAIN_RADIUS * radius) };
  }
  if (!regularizer) return problem;
  const { normal, prox, value: penalty } = regularizer;
  const step = (x: Vector, size: number): Vector => {
    const w = centred(x, freshVector(dimension));
    prox(w, size);
    return addScaled(w, 1, minimizer);
  };
  if (setting === "composite") problem.prox = step;
  else problem.project = (x) => step(x, 0);
  if (!kind) return problem;

  const { value, gradient } = problem;
  const slack = FEASIBILITY_TOLERANCE * (norm(minimizer) + radius);
  return Object.assign(problem, {
    slope: 2 * pressure,
    value: (x) => value(x) - dot(normal, centred(x, z)),
    gradient(x, out) {
      gradient(x, out);
      addScaled(out, -1, normal);
    },
    gap(x) {
      const point = penalty ? x : step(x, 0);
      if (squaredDistance(point, x) > slack * slack) return Number.POSITIVE_INFINITY;
      return height(point) + Math.max(0, (penalty?.(centred(point, z)) ?? 0) - dot(normal, centred(point, z)));
    },
  } satisfies Partial<Problem>);
}
