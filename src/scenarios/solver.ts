import * as z from "zod";
import type { Known } from "../contract/classes.js";
import type { Hyper, HyperSpec } from "../contract/hyper.js";
import { choice } from "../contract/input.js";
import { anyNumber } from "../contract/results.js";
import { formatNumber, formatVector } from "../math/format.js";
import { createRandom, logUniform, normalVector, type Random, uniformIn } from "../math/random.js";
import { addScaled, dot, norm, scale, squaredDistance, type Vector } from "../math/vector.js";
import { SEARCHES } from "../optimizers/line-searches/index.js";
import type { Objective } from "../problems/problem.js";
import { Rotation } from "../problems/rotation.js";
import { PROFILES, type Ridges, ridges } from "../problems/test-functions/ridges.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { ownReference, supports } from "../subjects/scope.js";
import { isBuiltIn, mergeSettings, settingsFor } from "../subjects/settings.js";
import { drawTowardsEnds, hyperClause, hyperSchema } from "./settings.js";

/** One run of a solver, as plain data. The least value of f is 0. */
export interface Scenario extends Ridges {
  x0: number[];
  hyper: Hyper;
  /** A broken problem has this value everywhere, and this number in each coordinate of its gradient. */
  broken?: { value: number; gradient: number };
}

/** This dimension is above that of any scenario drawn, and small enough that a damaged file cannot stall a replay. */
const MAX_DIMENSION = 4096;
/** In more dimensions than this, a scenario holds the seed of a rotation in place of its axes. */
const MOST_AXES = 16;
const coordinates = z.array(z.number()).min(1).max(MAX_DIMENSION);

export const scenarioSchema: z.ZodType<Scenario> = z
  .object({
    profile: choice(Object.keys(PROFILES) as Ridges["profile"][]),
    axes: z.array(coordinates),
    rotation: z.int().optional(),
    curvatures: coordinates,
    minimizer: coordinates,
    width: z.number().positive(),
    x0: coordinates,
    hyper: hyperSchema,
    broken: z.object({ value: anyNumber, gradient: anyNumber }).optional(),
  })
  .refine(
    ({ axes, rotation, curvatures, minimizer, x0 }) =>
      [...(rotation === undefined ? [axes] : []), ...axes, curvatures, minimizer].every((v) => v.length === x0.length),
    "its vectors differ in length",
  );

export interface Shape {
  profile: Ridges["profile"];
  dimension: number;
  /** The largest curvature, and its ratio to the least. */
  curvature: number;
  kappa: number;
}

function randomAxes(random: Random, dimension: number): number[][] {
  const axes: number[][] = [];
  while (axes.length < dimension) {
    const axis = normalVector(random, dimension);
    // Gram–Schmidt, twice over, is orthogonal to rounding.
    for (const other of [...axes, ...axes]) addScaled(axis, -dot(axis, other), other);
    axes.push([...scale(axis, 1 / norm(axis))]);
  }
  return axes;
}

/**
 * A rotated and shifted problem. The start is 2 to 3 widths from the minimiser along each axis, where `logarithmic` is
 * concave, and has no small coordinate, since a first simplex is often a share of each.
 */
export function drawScenario(subject: ResolvedSubject, random: Random, shape: Shape, spec?: HyperSpec): Scenario {
  const { profile, dimension, curvature, kappa } = shape;
  const signed = (min: number, max: number): number => uniformIn(random, min, max) * (random.integer(0, 1) ? 1 : -1);
  const axes = dimension > MOST_AXES ? [] : randomAxes(random, dimension);
  const curvatures = Array.from(
    { length: dimension },
    (_, j) => curvature / (j === 0 ? 1 : j === 1 ? kappa : logUniform(random, 1, kappa)),
  );
  const x0 = curvatures.map(() => signed(4, 10));
  const width = 2;
  const offsets = Float64Array.from(x0, () => width * signed(2, 3));
  const rotation = dimension > MOST_AXES ? random.integer(0, 2 ** 30) : undefined;
  const minimizer =
    rotation === undefined
      ? axes.reduce<Vector>((x, axis, j) => addScaled(x, offsets[j], axis), Float64Array.from(x0))
      : addScaled(new Rotation(dimension, createRandom(rotation)).undo(offsets), 1, x0);
  const turned = rotation === undefined ? { axes } : { axes, rotation };
  const problem = { profile, ...turned, curvatures, minimizer: [...minimizer], width, x0 };
  return { ...problem, hyper: drawTowardsEnds(spec ?? settingsOf(subject), knownOf(problem), random) };
}

/** The settings to draw from. A user's code is offered only the searches that it supports, and keeps its own β. */
export function settingsOf(subject: ResolvedSubject): HyperSpec {
  // A subject that is like no other may keep its settings in its claims.
  if (!subject.algorithm && subject.claims.length > 0) return subject.claims[0].hyper;
  const all = settingsFor(subject, "smooth-strongly-convex");
  if (isBuiltIn(subject)) return all;
  const { lineSearch: _search, formula: _formula, ...numeric } = all;
  const oneOf = Object.keys(SEARCHES).filter((kind) => supports(subject, `${kind}LineSearch`));
  const own = { ...ownReference(subject)?.hyper, ...subject.hyper };
  return mergeSettings({ algorithm: numeric, tuning: oneOf.length > 0 ? { lineSearch: { oneOf } } : {}, own });
}

/** This many steps are enough for gradient descent to solve any scenario that must be solved. */
const HORIZON = 300;

export function knownOf({ profile, curvatures, minimizer, x0 }: Omit<Scenario, "hyper">): Known {
  const [least, most] = profile === "quadratic" ? [1, 1] : [profile === "skewed" ? 0.7 : 0.05, 1.3];
  const L = most * Math.max(...curvatures);
  const radius = Math.sqrt(squaredDistance(x0, minimizer)) || 1;
  const mu = least * Math.min(...curvatures);
  return { L, mu, radius, lipschitz: L * radius, noise: 0, terms: 1, horizon: HORIZON };
}

export function objectiveOf(scenario: Scenario): Objective {
  const { broken } = scenario;
  if (!broken) return ridges(scenario);
  return { ...ridges(scenario), value: () => broken.value, gradient: (_, out) => void out.fill(broken.gradient) };
}

export function gradientOf(objective: Objective, x: Vector): Vector {
  const g = x.slice();
  objective.gradient(x, g);
  return g;
}

const NAMES: Record<Ridges["profile"], string> = {
  quadratic: "quadratic",
  skewed: "strongly convex function",
  hyperbolic: "strongly convex function that flattens away from its minimum",
  quartic: "convex function with no curvature at its minimum",
  logarithmic: "function with one minimum that is concave at the start",
  rippled: "rippled bowl",
};

export function describeScenario({ profile, curvatures, minimizer, x0, hyper, broken }: Scenario): string {
  const what = broken
    ? `f = ${broken.value} everywhere, each partial derivative ${broken.gradient}`
    : `${x0.length}-dimensional ${NAMES[profile]}, curvature up to ${formatNumber(Math.max(...curvatures))}, ` +
      `x* = ${formatVector(minimizer)}`;
  return `Problem: ${what}, x₀ = ${formatVector(x0)}${hyperClause(hyper)}.`;
}
