import * as z from "zod";
import { describeMeasure, type Measure, windowOf } from "../contract/claim.js";
import { measureShape } from "../contract/claim-schema.js";
import { type ClassName, grantedConstants, isStronglyConvex, type Known, splitClass } from "../contract/classes.js";
import { formatNumber } from "../math/format.js";
import { addScaled, type Vector } from "../math/vector.js";
import { DOMAIN_RADIUS } from "../problems/generated.js";

export const WORST_CASE_CLASSES = [
  "smooth-convex",
  "smooth-strongly-convex",
  "quadratic",
  "lipschitz-convex",
  "lipschitz-strongly-convex",
  "smooth",
  "constrained-smooth-convex",
  "constrained-smooth-strongly-convex",
  "composite-smooth-convex",
  "composite-smooth-strongly-convex",
] as const satisfies readonly ClassName[];
export type WorstCaseClass = (typeof WORST_CASE_CLASSES)[number];

export function isWorstCaseClass(name: string): name is WorstCaseClass {
  return (WORST_CASE_CLASSES as readonly string[]).includes(name);
}

/** Time grows as the cube of the horizon at best, and memory as its square. */
export const MAX_STEPS = 250;

/** The start obeys distance·‖x₀ − x*‖² + gap·(f(x₀) − f*) ≤ 1. */
export interface Start {
  distance: number;
  gap: number;
}

/** How large can this measure be after so many steps, on this class, with L = 1 (or G = 1)? */
export interface Question extends Measure {
  class: WorstCaseClass;
  steps: number;
  /** μ/L, and 0 where the class is not strongly convex. */
  mu: number;
  start: Start;
}

/** Below this, products with μ could underflow, and the class is convex for every purpose. */
const LEAST_MU = 1e-12;

/** The set of the class `lipschitz-strongly-convex` reaches this many times R from the minimiser. */
export const DOMAIN_REACH = DOMAIN_RADIUS + 1;

/** μ at L = G = R = 1. The condition number is L/μ or, without smoothness, G over the largest that μ‖x − x*‖ can be. */
export function muAt(name: ClassName, kappa: number): number {
  return 1 / (isLipschitz({ class: name }) ? DOMAIN_REACH * kappa : kappa);
}

/** What makes a question meaningless, if anything. */
export function faultOf(question: Question): string | undefined {
  const { mu, start } = question;
  if (!isStronglyConvex(question.class)) {
    if (mu !== 0) return `${question.class} has no mu`;
  } else if (!(mu >= LEAST_MU && mu < 1)) return `${question.class} needs mu, from ${LEAST_MU} to below L = 1`;
  if (isLipschitz(question) && mu > muAt(question.class, 1)) {
    return `${question.class} needs mu of at most 1/${DOMAIN_REACH}, so that G = 1 can hold on its whole set`;
  }
  if (isLipschitz(question) && mu > 0 && start.distance < 1)
    return `the set of ${question.class} needs a start within R`;
  if (start.distance + start.gap === 0) return "nothing bounds the start";
  if (question.metric === "gradient-squared" && (isLipschitz(question) || isSplit(question))) {
    return `on ${question.class} the gradient need not be small near a minimiser, so it is no measure of progress`;
  }
  return undefined;
}

export function questionSchemaUpTo(mostSteps: number): z.ZodType<Question> {
  return z
    .object({
      class: z.enum(WORST_CASE_CLASSES),
      steps: z.int().min(1).max(mostSteps),
      mu: z.number(),
      start: z.object({ distance: z.number().min(0), gap: z.number().min(0) }),
      ...measureShape,
    })
    .refine((question) => !faultOf(question), { error: ({ input }) => faultOf(input as Question) });
}

export function isLipschitz(question: { class: ClassName }): boolean {
  return question.class.startsWith("lipschitz");
}

/** No function is both Lipschitz and strongly convex everywhere, so that class has a set to project on to as well. */
export function hasProjection(question: Pick<Question, "class">): boolean {
  return /^constrained-|^lipschitz-strongly/.test(question.class);
}

/** Whether one potential can prove a linear rate on the class. */
export function hasStationaryProofs(name: ClassName): boolean {
  return name.endsWith("smooth-strongly-convex");
}

/** Whether the two ask the same of a run, whatever its length. Their starts may differ by the rounding of a formula. */
export function sameQuestion(a: Question, b: Question): boolean {
  return (
    (["class", "mu", "metric", "iterate", "window", "count"] as const).every((key) => a[key] === b[key]) &&
    (["distance", "gap"] as const).every((key) => Math.abs(a.start[key] - b.start[key]) <= 1e-9 * b.start[key])
  );
}

/** Whether there is a constraint or a non-smooth term. */
export function isSplit(question: Pick<Question, "class">): boolean {
  return splitClass(question.class).setting !== undefined;
}

/** The sizes of a problem. With `length` R and `curvature` L, gradients have size LR, which is G. */
export interface Units {
  length: number;
  curvature: number;
}

export const UNIT: Units = { length: 1, curvature: 1 };

/** What a method is told about the question's problems, in the given units. */
export function knownIn(question: Pick<Question, "class" | "mu" | "steps">, units: Units): Partial<Known> {
  const { length, curvature } = units;
  const all: Partial<Known> = {
    L: curvature,
    mu: question.mu * curvature,
    lipschitz: curvature * length,
    radius: length,
    horizon: question.steps,
  };
  return Object.fromEntries(grantedConstants(question.class).map((key) => [key, all[key]]));
}

/** The points at which the metric is taken, given x_0 … x_N as coordinates or as coefficients. */
export function scoredPoints(measure: Measure, iterates: readonly ArrayLike<number>[]): ArrayLike<number>[] {
  const { iterate = "last" } = measure;
  if (iterate === "last") return iterates.slice(-1);
  const window = windowOf(measure);
  const points = iterates.slice(window === "after" ? 1 : 0, window === "before" ? -1 : undefined);
  if (iterate === "best" || iterate === "average-value") return points;
  const { length } = points;
  const mean: Vector = new Float64Array(points.reduce((most, x) => Math.max(most, x.length), 0));
  points.forEach((x, k) => {
    const weight = iterate === "average" ? 1 / length : (2 * (k + 1)) / (length * (length + 1));
    addScaled(mean.subarray(0, x.length), weight, x);
  });
  return [mean];
}

function describeStart({ distance, gap }: Start): string {
  const term = (weight: number, text: string): string[] =>
    weight === 0 ? [] : [weight === 1 ? text : `${formatNumber(weight)}·(${text})`];
  return `${[...term(distance, "‖x₀ − x*‖²"), ...term(gap, "f(x₀) − f*")].join(" + ")} ≤ 1`;
}

/**
 * Words a question, as in "f(x_10) − f* ≤ 0.1 on smooth-convex with L = 1 and ‖x₀ − x*‖² ≤ 1", where "≤ 0.1" is the
 * `relation`.
 */
export function describeQuestion(question: Question, relation?: string, step = String(question.steps)): string {
  const constants = `${isLipschitz(question) ? "G" : "L"} = 1${question.mu ? `, μ = ${formatNumber(question.mu)}` : ""}`;
  const counting = question.count === "iterations" ? ", counting iterations" : "";
  const measure = `${describeMeasure(question, step)}${relation ? ` ${relation}` : ""}`;
  return `${measure} on ${question.class} with ${constants} and ${describeStart(question.start)}${counting}`;
}
