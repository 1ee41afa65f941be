import { record, type Setup } from "../../../compare/history.js";
import type { Field, Plot, Series } from "../../../contract/plot.js";
import { formatNumber } from "../../../math/format.js";
import { InputError } from "../../../math/input-error.js";
import type { Vector } from "../../../math/vector.js";
import { identity } from "../../../optimizers/solvers/bfgs.js";
import type { Objective } from "../../../problems/problem.js";
import { type Ridges, ridges } from "../../../problems/test-functions/ridges.js";
import type { ResolvedSubject } from "../../../subjects/resolved.js";
import { isBuiltIn } from "../../../subjects/settings.js";

/** A figure that was measured, and the range in which theory puts it. */
export interface Fact {
  what: string;
  measured: number;
  range: [number, number];
}

/** A fixed problem with known figures. */
export interface WorkedExample {
  id: string;
  statement: string;
  applies(subject: ResolvedSubject): boolean;
  /** No facts, if the subject turns out not to owe any. */
  run(subject: ResolvedSubject): { facts: Fact[]; plots?: Plot[] };
}

export const near = (what: string, measured: number, expected: number, tolerance: number): Fact => ({
  what,
  measured,
  range: [expected - tolerance, expected + tolerance],
});
export const atMost = (what: string, measured: number, high: number): Fact => ({
  what,
  measured,
  range: [-Infinity, high],
});
export const atLeast = (what: string, measured: number, low: number): Fact => ({
  what,
  measured,
  range: [low, Infinity],
});

export const isMet = ({ measured, range: [low, high] }: Fact): boolean => low <= measured && measured <= high;

export function describeFact(fact: Fact): string {
  const isRough = fact.range[1] - fact.range[0] > 1e-5 * Math.abs(fact.measured);
  const [measured, low, high, middle] = [fact.measured, ...fact.range, (fact.range[0] + fact.range[1]) / 2].map((v) =>
    formatNumber(v, isMet(fact) && isRough && !Number.isInteger(v) ? 4 : 7),
  );
  const wanted = low === "-Infinity" ? `${high} or less` : high === "Infinity" ? `${low} or more` : middle;
  return `${fact.what}: ${measured}${isMet(fact) ? "" : `, where it should be ${wanted}`}.`;
}

export const isBuiltInNamed =
  (...names: string[]) =>
  (subject: ResolvedSubject): boolean =>
    isBuiltIn(subject) && names.includes(subject.name);

/** x₀ and the iterates after it, for a subject that shows them. */
export function pathOf(
  subject: ResolvedSubject,
  setup: Setup,
  steps: number,
  until?: (x: Vector) => boolean,
): Vector[] {
  const { visits, error } = record(subject, setup, { calls: 1000 * steps, steps, until });
  if (error !== undefined) throw new InputError(`${subject.name} threw: ${error}`);
  return [Float64Array.from(setup.x0), ...visits.filter(({ kind }) => kind === "yield").map(({ x }) => x)];
}

/** Σ curvature_i·profile(x_i). */
export function diagonal(curvatures: number[], profile: Ridges["profile"] = "quadratic"): Objective {
  const axes = identity(curvatures.length).map((row) => [...row]);
  return ridges({ profile, axes, curvatures, minimizer: curvatures.map(() => 0), width: 1 });
}

/** Enough for a picture, and keeps a results file small. */
const rounded = (value: number): number => Number(value.toPrecision(4));
const GRID = 49;

export function seriesOf(label: string, role: Series["role"], points: readonly ArrayLike<number>[]): Series {
  return { label, role, x: points.map((p) => rounded(p[0])), y: points.map((p) => rounded(p[1])) };
}

/** Series over the contours of a function of two variables. */
export function contourPlot(
  title: string,
  value: (x: Vector) => number,
  box: Omit<Field, "values">,
  series: Series[],
): Plot {
  const ticks = ([low, high]: number[]): number[] =>
    Array.from({ length: GRID }, (_, i) => low + ((high - low) * i) / (GRID - 1));
  const values = ticks(box.y).map((v) => ticks(box.x).map((u) => rounded(value(Float64Array.of(u, v)))));
  return {
    title,
    x: { label: "u", scale: "linear" },
    y: { label: "v", scale: "linear" },
    series,
    field: { ...box, values },
  };
}
