import { EigenvalueDecomposition } from "ml-matrix";
import { record } from "../../../compare/solvers/history.js";
import { searches } from "../../../compare/solvers/traits.js";
import type { Hyper } from "../../../contract/hyper.js";
import type { Plot, Series } from "../../../contract/plot.js";
import { execute } from "../../../execute/execute.js";
import { createRandom } from "../../../math/random.js";
import type { Vector } from "../../../math/vector.js";
import { oracleOf } from "../../../problems/problem.js";
import { ROSENBROCK_START, rosenbrock } from "../../../problems/test-functions/rosenbrock.js";
import { drawTowardsEnds } from "../../../scenarios/settings.js";
import { gradientOf, settingsOf } from "../../../scenarios/solver.js";
import type { ResolvedSubject } from "../../../subjects/resolved.js";
import { isKnownSolver, supports } from "../../../subjects/scope.js";
import { isBuiltIn } from "../../../subjects/settings.js";
import { atMost, type Fact, near } from "../../facts.js";
import { contourPlot, seriesOf } from "../../figures.js";
import type { WorkedExample } from "./example.js";

const SOLVED = 1e-8;
const x0 = Float64Array.from(ROSENBROCK_START);

/** The first t with f < 1e-8, at η = 0.001 and β = 0.9. */
const FIXED_STEP: Record<string, number> = { gd: 20_829, momentum: 1940, "nesterov-momentum": 1982 };
/** Methods with a line search have no exact count, so these are ceilings: about twice what a sound one needs. */
const CEILINGS: Record<string, number> = { newton: 50, bfgs: 80, lbfgs: 80, cg: 80, "nelder-mead": 250 };

/** The iterates up to the first with f < 1e-8. */
function descent(subject: ResolvedSubject, hyper: Partial<Hyper>, steps: number): Vector[] {
  const run = { x0, oracle: oracleOf(rosenbrock, 0), known: {}, hyper: hyper as Hyper, steps };
  return [x0, ...execute(subject, { ...run, count: "iterations", until: (x) => rosenbrock.value(x) < SOLVED }).rows];
}

/** Keeps the first 100 points, and ever fewer of the rest. */
function thinned(path: Vector[]): Vector[] {
  const kept: Vector[] = [];
  for (let t = 0; t < path.length - 1; t = t < 100 ? t + 1 : Math.ceil(1.06 * t)) kept.push(path[t]);
  return [...kept, path[path.length - 1]];
}

function plotOf(name: string, series: Series[]): Plot {
  const [u, v] = [series.flatMap(({ x }) => x), series.flatMap(({ y }) => y)];
  const range = (values: number[], low: number, high: number): [number, number] => [
    Math.min(low, Math.min(...values) - 0.2),
    Math.max(high, Math.max(...values) + 0.2),
  ];
  const box = { x: range(u, -1.6, 1.6), y: range(v, -0.6, 1.8), levels: [1, 4, 15, 50, 150, 400, 1000] };
  const minimum = seriesOf("minimum", "points", [[1, 1]]);
  return contourPlot(`${name} on Rosenbrock's function`, rosenbrock.value, box, [...series, minimum]);
}

function pureNewton(subject: ResolvedSubject): { facts: Fact[]; series: Series } {
  const path = descent(subject, { lineSearch: "none" }, 20);
  const g = gradientOf(rosenbrock, x0);
  const [least, most] = new EigenvalueDecomposition(rosenbrock.hessian(Float64Array.of(1, 1))).realEigenvalues;
  const facts = [
    near("With unit steps, the first t with f < 1e-8", path.length - 1, 5, 0),
    near("The highest f on the way", Math.max(...path.map(rosenbrock.value)), 1411.8, 0.05),
    near("f at the start", rosenbrock.value(x0), 24.2, 1e-12),
    near("∂f/∂u there", g[0], -215.6, 1e-12),
    near("∂f/∂v there", g[1], -88, 1e-12),
    near("The Hessian's least eigenvalue at the minimum", least, 0.39936, 5e-6),
    near("Its greatest", most, 1001.6, 0.05),
  ];
  return { facts, series: seriesOf("unit steps", "path", path) };
}

/** A user's solver may give up in the valley, but owes a finite point, no worse than the start, and an honest report. */
function usersSolver(subject: ResolvedSubject): Fact[] {
  const known = { L: 2000, mu: 0.1, radius: 2.2, horizon: 300 };
  const hyper = drawTowardsEnds(settingsOf(subject), known, createRandom(0));
  const mayMeetSaddle = subject.algorithm === "newton" && !supports(subject, "indefiniteHessian");
  if (mayMeetSaddle || (subject.algorithm !== "nelder-mead" && !searches(subject, hyper))) return [];
  const until = (x: Vector): boolean => !(rosenbrock.value(x) >= SOLVED);
  const { end, converged } = record(
    subject,
    { objective: rosenbrock, x0, hyper, known },
    { calls: 2000, steps: 300, until },
  );
  if (!end) return [];
  const what = converged ? "f where it reports convergence" : "f where it ends";
  return [atMost(what, rosenbrock.value(end), converged ? 0.05 : rosenbrock.value(x0))];
}

export const rosenbrockExample: WorkedExample = {
  id: "rosenbrock",
  statement: "it follows Rosenbrock's valley from (−1.2, 1)",
  applies: (subject) =>
    (isBuiltIn(subject) && Object.hasOwn(FIXED_STEP, subject.name)) ||
    (isKnownSolver(subject) && Object.hasOwn(CEILINGS, subject.algorithm ?? "")),
  run(subject) {
    if (!isBuiltIn(subject)) return { facts: usersSolver(subject) };
    const { name } = subject;
    const count = FIXED_STEP[name];
    const hyper = count ? { learningRate: 0.001, momentum: 0.9, lookAhead: name === "nesterov-momentum" } : {};
    const path = descent(subject, hyper, 2 * (count ?? CEILINGS[name]));
    const facts = [
      count
        ? near("With η = 0.001 and β = 0.9, the first t with f < 1e-8", path.length - 1, count, 0.01 * count)
        : atMost("The first t with f < 1e-8", path.length - 1, CEILINGS[name]),
    ];
    const series = [seriesOf(name, "path", thinned(path))];
    const pure = name === "newton" ? pureNewton(subject) : undefined;
    return {
      facts: [...facts, ...(pure?.facts ?? [])],
      plots: [plotOf(name, pure ? [...series, pure.series] : series)],
    };
  },
};
