import { grantedConstants, type Known, splitClass } from "../contract/classes.js";
import { createRandom, type Random, unitVector } from "../math/random.js";
import { addScaled, difference, dot, norm, scale, squaredDistance, subtract, type Vector } from "../math/vector.js";
import { describeGenerated } from "./describe.js";
import { absolute, euclideanNorm, maxAffine } from "./families/lipschitz.js";
import { cosine, huber, logistic, logSumExp, piecewiseQuadratic, well } from "./families/smooth.js";
import type { Term, TermInput } from "./families/term.js";
import type { Problem } from "./problem.js";
import { ballProjection, REGULARIZER_BUILDERS, type Regularizer } from "./regularizers.js";
import { RotatedSum } from "./rotated-sum.js";
import { Rotation } from "./rotation.js";
import type { GeneratedSpec, ProblemSpec, TermFamily } from "./spec.js";

const BUILDERS: Record<Exclude<TermFamily, "quadratic">, (input: TermInput) => Term> = {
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

/** The terms share equally what μ leaves of L or G. The quadratic ones and μ add up to one diagonal. */
function buildTerms(spec: GeneratedSpec, share: number, mu: number, random: Random): [Vector, Term[]] {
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
  return [diagonal, terms];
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
  const { base } = splitClass(spec.class);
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
  const [diagonal, terms] = buildTerms(spec, smooth ? available : available - pressure, mu, random);
  const kind = regularizerKind(spec);

  const sum = new RotatedSum(minimizer, diagonal, terms, rotation);
  const problem: Problem = {
    class: spec.class,
    describe: () => describeGenerated(spec, problem),
    x0: addScaled(start.slice(), 1, minimizer),
    minimizer,
    constants,
    valueSize: Math.abs(minimum),
    gap: (x) => sum.value(x),
    value: (x) => minimum + sum.value(x),
    gradient: (x, out) => sum.gradient(x, out),
    ...(smooth && { hessian: (x) => sum.hessian(x) }),
  };

  if (kind) return regularize(problem, REGULARIZER_BUILDERS[kind](start, pressure, random), pressure);
  if (base === "lipschitz-strongly-convex") problem.project = ballProjection(problem.x0, DOMAIN_RADIUS * radius);
  return problem;
}

/** Adds a constraint or a penalty, and the linear term that keeps the minimiser where it is. */
function regularize(problem: Problem, { normal, prox, value: penalty }: Regularizer, pressure: number): Problem {
  const { value, gradient, gap, minimizer, x0 } = problem;
  const slack = FEASIBILITY_TOLERANCE * (norm(minimizer) + Math.sqrt(squaredDistance(x0, minimizer)));
  const w = minimizer.slice();
  const step = (x: Vector, size: number): Vector => {
    const moved = difference(x, minimizer);
    prox(moved, size);
    return addScaled(moved, 1, minimizer);
  };
  return Object.assign(problem, {
    ...(splitClass(problem.class).setting === "composite" ? { prox: step } : { project: (x) => step(x, 0) }),
    slope: 2 * pressure,
    value: (x) => value(x) - dot(normal, subtract(x, minimizer, w)),
    gradient(x, out) {
      gradient(x, out);
      addScaled(out, -1, normal);
    },
    gap(x) {
      const point = penalty ? x : step(x, 0);
      if (squaredDistance(point, x) > slack * slack) return Number.POSITIVE_INFINITY;
      subtract(point, minimizer, w);
      return gap(point) + Math.max(0, (penalty?.(w) ?? 0) - dot(normal, w));
    },
  } satisfies Partial<Problem>);
}
