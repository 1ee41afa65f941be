import * as z from "zod";
import { describeMeasure, ITERATES, METRICS, type Measure, WINDOWS, windowOf } from "../contract/claim.js";
import { type ClassName, grantedConstants, type Known, splitClass } from "../contract/classes.js";
import { formatNumber } from "../math/format.js";
import { addScaled, type Vector } from "../math/vector.js";

export const WORST_CASE_CLASSES = [
  "smooth-convex",
  "smooth-strongly-convex",
  "lipschitz-convex",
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

/** What makes a question meaningless, if anything. */
export function faultOf(question: Question): string | undefined {
  const { mu, start } = question;
  if (!question.class.includes("strongly")) {
    if (mu !== 0) return `${question.class} has no mu`;
  } else if (!(mu >= LEAST_MU && mu < 1)) return `${question.class} needs mu, from ${LEAST_MU} to below L = 1`;
  if (start.distance + start.gap === 0) return "nothing bounds the start";
  if (question.metric === "gradient-squared" && (isLipschitz(question) || isSplit(question))) {
    return `on ${question.class} the gradient need not be small near a minimiser, so it is no measure of progress`;
  }
  return undefined;
}

export const questionSchema: z.ZodType<Question> = z
  .object({
    class: z.enum(WORST_CASE_CLASSES),
    steps: z.int().min(1).max(MAX_STEPS),
    mu: z.number(),
    start: z.object({ distance: z.number().min(0), gap: z.number().min(0) }),
    metric: z.enum(METRICS).optional(),
    iterate: z.enum(ITERATES).optional(),
    window: z.enum(WINDOWS).optional(),
    count: z.enum(["gradients", "iterations"]).optional(),
  })
  .refine((question) => !faultOf(question), { error: ({ input }) => faultOf(input as Question) });

export function isLipschitz(question: Pick<Question, "class">): boolean {
  return question.class.startsWith("lipschitz");
}

/** No function is both Lipschitz and strongly convex everywhere, so that class has a set to project on to as well. */
export function hasProjection(question: Pick<Question, "class">): boolean {
  return /^constrained-|^lipschitz-strongly/.test(question.class);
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
  const mean: Vector = new Float64Array(Math.max(...points.map((x) => x.length)));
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

/** Such as "f(x_10) − f* ≤ 0.1 on smooth-convex with L = 1 and ‖x₀ − x*‖² ≤ 1", where "≤ 0.1" is the `relation`. */
export function describeQuestion(question: Question, relation?: string, step = String(question.steps)): string {
  const constants = isLipschitz(question) ? "G = 1" : `L = 1${question.mu ? `, μ = ${formatNumber(question.mu)}` : ""}`;
  const counting = question.count === "iterations" ? ", counting iterations" : "";
  const measure = `${describeMeasure(question, step)}${relation ? ` ${relation}` : ""}`;
  return `${measure} on ${question.class} with ${constants} and ${describeStart(question.start)}${counting}`;
}
