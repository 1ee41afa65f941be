import { parseFormula } from "../math/formula.js";
import { CLASS_NAMES, type ClassName } from "./classes.js";
import type { HyperSpec } from "./hyper.js";

export const METRICS = ["gap", "distance-squared", "gradient-squared"] as const;
export const ITERATES = ["last", "best", "average", "weighted-average", "average-value"] as const;
export const WINDOWS = ["before", "after", "all"] as const;
export const COUNTS = ["gradients", "iterations"] as const;
export const HARD_INSTANCES = ["nemirovski", "chain", "strong-chain"] as const;

export type Metric = (typeof METRICS)[number];
export type Iterate = (typeof ITERATES)[number];
export type Window = (typeof WINDOWS)[number];

/** What is measured after t steps. */
export interface Measure {
  /** f(x) − f* (the default), ‖x − x*‖² or ‖∇f(x)‖². */
  metric?: Metric;
  /**
   * Where the metric is taken: at x_t (the default), at the best iterate, at the mean of the iterates, at their mean
   * with weights 1, 2, 3, …, or averaged over the iterates.
   */
  iterate?: Iterate;
  /**
   * Which iterates are pooled: x_0…x_{t−1} (the default for averages), x_1…x_t, or x_0…x_t (the default for "best").
   */
  window?: Window;
  /** What t counts. The default is gradient calls. */
  count?: (typeof COUNTS)[number];
}

/** A guarantee: on every problem of the class, with these hyperparameters, the measure obeys this. */
export interface Claim extends Measure {
  id?: string;
  class: ClassName;
  hyper?: HyperSpec;
  /**
   * A formula in the class's constants, the hyperparameters, `t`, `gap0` and `previous` (the metric one iterate
   * earlier). One that uses `T` and not `t` speaks of step T alone; any other is asserted at every step.
   */
  bound?: string;
  /** A floor under the measure on one hard instance, for methods that move only where a gradient has pointed. */
  lowerBound?: { instance: (typeof HARD_INSTANCES)[number]; bound: string };
  /** The first step of which the bound speaks. The default is 1. */
  from?: number;
  /** The guaranteed exponent of t, or the guaranteed kind of convergence. */
  rate?: number | "linear" | "superlinear" | "quadratic";
  /** For a linear rate: a formula for the factor by which the measure falls at each step. */
  factor?: string;
  /** For a linear rate: the steps needed grow as κ to this power. */
  kappaExponent?: number;
  /** The rate cannot be improved, so that faster convergence refutes it too. */
  tight?: boolean;
  source?: string;
}

/** A sequence whose `next` formula gives its value at t + 1 from the values of all sequences at t. */
export interface Sequence {
  first: number | string;
  next: string;
}

/** What a claim or a worst case can say in formulas about the points that the code yields. */
export interface Formulas {
  /** What is at most R² at the start: "distance" (squared), "gap", or a formula. */
  start?: string;
  /** What is measured, in place of `metric`. */
  measure?: string;
  sequences?: Readonly<Record<string, Sequence>>;
  /** With "optimum", the code is told the least value, as `known.optimum`. */
  grants?: readonly "optimum"[];
}

/** A claim as a user writes it. Its class may be a sum of parts, such as "f: smooth-convex + h: convex". */
export interface StatedClaim extends Omit<Claim, "class">, Formulas {
  class: ClassName | (string & {});
  /** The only steps of which the bound speaks: a list, or a formula in k = 0, 1, 2, … such as "2^k - 1". */
  at?: string | readonly number[];
}

/**
 * Whether a claim is about one of the named classes, and needs no formula but its bound. Any other claim is about a sum
 * of parts.
 */
export function isPlain<Stated extends Pick<StatedClaim, "class" | "at" | keyof Formulas>>(
  stated: Stated,
): stated is Stated & { class: ClassName } {
  const { start, measure, sequences, grants, at } = stated;
  return (CLASS_NAMES as readonly string[]).includes(stated.class) && !(start ?? measure ?? sequences ?? grants ?? at);
}

/** Whether the measure is taken at x_t alone, and pools no earlier iterates. */
export function isAtLastIterate({ iterate = "last" }: Measure): boolean {
  return iterate === "last";
}

export function windowOf({ iterate, window }: Measure): Window {
  return window ?? (iterate === "best" ? "all" : "before");
}

export function speaksOfHorizonOnly(bound: string): boolean {
  const { symbols } = parseFormula(bound);
  return symbols.has("T") && !symbols.has("t") && !symbols.has("previous");
}

/** The left side of a claim's inequality, such as "f(x_t) − f*". */
export function describeMeasure(measure: Measure, step = "t"): string {
  const { metric = "gap", iterate = "last" } = measure;
  const at = (x: string): string =>
    ({ gap: `f(${x}) − f*`, "distance-squared": `‖${x} − x*‖²`, "gradient-squared": `‖∇f(${x})‖²` })[metric];
  const range = { before: `k<${step}`, after: `1≤k≤${step}`, all: `k≤${step}` }[windowOf(measure)];
  return {
    last: at(`x_${step}`),
    best: `min[${range}] ${at("x_k")}`,
    average: at(`mean[${range}] x_k`),
    "weighted-average": at(`weighted mean[${range}] x_k`),
    "average-value": `mean[${range}] ${at("x_k")}`,
  }[iterate];
}

export function describeBound(claim: Claim & { bound: string }): string {
  return `${describeMeasure(claim, speaksOfHorizonOnly(claim.bound) ? "T" : "t")} ≤ ${claim.bound} on ${claim.class}`;
}

/** All that a claim asserts, in one line. */
export function describeClaim(claim: Claim): string {
  const { bound, lowerBound, rate } = claim;
  const speed = typeof rate === "number" ? `O(t^${rate})` : rate;
  if (bound !== undefined) return `${describeBound({ ...claim, bound })}${speed ? `; ${speed}` : ""}`;
  if (lowerBound) return `${describeMeasure(claim)} ≥ ${lowerBound.bound} on the ${lowerBound.instance} instance`;
  return `${describeMeasure(claim)} is ${speed} on ${claim.class}`;
}
