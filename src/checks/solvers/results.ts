import { Matrix, solve } from "ml-matrix";
import { type History, record, setupOf } from "../../compare/solvers/history.js";
import { diameterOf, firstSimplex } from "../../compare/solvers/simplex.js";
import { judgeThrow, searches } from "../../compare/solvers/traits.js";
import { formatNumber, formatVector } from "../../math/format.js";
import { logUniform, type Random } from "../../math/random.js";
import { allFinite, combine, dot, squaredDistance, type Vector } from "../../math/vector.js";
import type { Objective } from "../../problems/problem.js";
import { drawScenario, gradientOf, objectiveOf, type Scenario, type Shape } from "../../scenarios/solver.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { isKnownSolver } from "../../subjects/scope.js";
import type { Judgement } from "../property.js";
import type { Sampled } from "./sampled.js";
import { suits } from "./steps.js";

/** A problem counts as solved at this share of its first gap. Tolerances as loose as 1e-2 stop well inside it. */
const SOLVED = 1e-2;
/** Linear CG ends within d steps; this leaves room for a residual tolerance of 1e-3. */
const SOLVED_EXACTLY = 1e-5;
/** A start at the minimiser may be left by this much: a first simplex has to shrink back to its tolerance. */
const NEAR = 0.05;
/** A curvature at which even c₁ = 1e-4 matters. */
const STIFF = 1e4;
const LIMITS = { calls: 3000, steps: 400 };
/** Backtracking can settle on a step that barely lowers f. A run with this many gradients is slow, and not stuck. */
const SLOW_RUN = 20;

function easy(subject: ResolvedSubject, random: Random, shape: Partial<Shape>): Scenario {
  const curvature = shape.profile === "hyperbolic" ? logUniform(random, 5, 50) : logUniform(random, 1, 20);
  return drawScenario(subject, random, { profile: "quadratic", dimension: 2, kappa: 4, curvature, ...shape });
}

function describeEnd(history: History, x: Vector, gap: number, gap0: number): string {
  const verb = history.converged
    ? "reports convergence"
    : history.visits.at(-1)?.kind === "return"
      ? "stops"
      : "is still";
  return `It ${verb} at ${formatVector(x)}, where f − f* is ${formatNumber(gap)}; it began at ${formatNumber(gap0)}.`;
}

/** Whether the run ends at x with a search that was backtracking downhill, and had yet to find a lower value. */
export function ranOutOfTrials(asked: Vector[], x: Vector, objective: Objective): boolean {
  const arrival = asked.findIndex((each) => squaredDistance(each, x) === 0);
  const trials = asked.slice(arrival).filter((each) => squaredDistance(each, x) > 0);
  const g = gradientOf(objective, x);
  const isTooLong = (each: Vector): boolean =>
    objective.value(each) > objective.value(x) && dot(g, combine(1, each, -1, x)) < 0;
  const isShrinking =
    trials.length > 1 && squaredDistance(trials[trials.length - 1], x) < squaredDistance(trials[0], x) / 100;
  return isShrinking && trials.every(isTooLong);
}

function judgeResult(subject: ResolvedSubject, scenario: Scenario): Judgement {
  const setup = setupOf(scenario);
  const { value } = setup.objective;
  const gap0 = value(Float64Array.from(scenario.x0));
  // A few steps past the answer show a division of zero by zero.
  let stepsLeft = 4;
  const until = (x: Vector): boolean => !allFinite(x) || (value(x) <= 1e-8 * gap0 && --stepsLeft === 0);
  const history = record(subject, setup, { ...LIMITS, until });
  const refuted = (...fault: string[]): Judgement => ({ evidence: 1, fault });
  const asked = history.visits.map(({ x }) => x).filter(allFinite);
  const x = history.end ?? asked.reduce((a, b) => (value(b) < value(a) ? b : a), Float64Array.from(scenario.x0));
  const gap = value(x);
  const lowest = Math.min(...asked.map(value));
  // A search is free to run out of trials before its step is short enough, if it does not call that convergence.
  const neverFell = scenario.curvatures[0] >= STIFF && !(lowest < gap0);
  if (!history.converged && (neverFell || (gap > SOLVED * gap0 && ranOutOfTrials(asked, x, setup.objective))))
    return { evidence: 0 };
  if (!allFinite(x)) {
    const cause = gap0 === 0 ? ", from a start where the gradient is 0" : "";
    return refuted(`It ${subject.solve ? "returns" : "yields"} ${formatVector(x)}${cause}.`);
  }
  const isLinear = subject.algorithm?.endsWith("cg") && !searches(subject, scenario.hyper);
  const isSolved =
    gap0 === 0
      ? squaredDistance(x, scenario.minimizer) <= NEAR ** 2
      : gap <= (isLinear ? SOLVED_EXACTLY : SOLVED) * gap0;
  // A search may give up with an error once rounding hides all progress; a `solve` must still return its answer.
  if (history.error !== undefined && (subject.solve || !isSolved)) {
    return judgeThrow(subject, scenario.hyper, history.error);
  }
  const gradients = history.visits.filter(({ kind }) => kind === "gradient").length;
  const mayBeSlow = !isLinear && (subject.algorithm === "steepest-descent" || subject.algorithm === "cg");
  const isSlow = mayBeSlow && !history.converged && gradients >= SLOW_RUN && gap < (1 - 1e-4) * gap0;
  if (isSolved || isSlow) return { evidence: 1 };
  const isFlat = subject.algorithm === "nelder-mead" && gap0 < 1e-9 && gap0 > 0;
  const advice = isFlat ? ["Values that agree are not convergence: the simplex must be small too."] : [];
  if (!isFlat && lowest < gap / 2)
    advice.push(`It tried a point where f − f* is ${formatNumber(lowest)}, and let it go.`);
  return refuted(describeEnd(history, x, gap, gap0), ...advice);
}

const RESULT = { applies: isKnownSolver, unit: "run", unseen: "No problem suits it.", judge: judgeResult };

export const solves: Sampled<Scenario> = {
  ...RESULT,
  id: "solves",
  statement: "it reaches the minimum of easy problems",
  runs: 12,
  draw(subject, random, index) {
    const profile = (["quadratic", "skewed", "hyperbolic", "logarithmic"] as const)[index % 4];
    const curvature = profile === "logarithmic" ? { curvature: logUniform(random, 0.5, 1), kappa: 2 } : {};
    const scenario = easy(subject, random, { profile, dimension: 1 + Math.floor((index % 12) / 4), ...curvature });
    return suits(subject, scenario) ? scenario : { ...scenario, profile: "quadratic" };
  },
};

type Edge = (base: Scenario, subject: ResolvedSubject) => Scenario | undefined;

const scaled = (base: Scenario, largest: number): Scenario => ({
  ...base,
  curvatures: base.curvatures.map((each) => (each * largest) / base.curvatures[0]),
});
const moved = (base: Scenario, by: readonly number[]): Scenario => ({
  ...base,
  x0: base.x0.map((v, i) => v + by[i]),
  minimizer: base.minimizer.map((v, i) => v + by[i]),
});
const UNIT = {
  axes: [
    [1, 0],
    [0, 1],
  ],
  curvatures: [1, 1],
};

const EDGES: Edge[] = [
  // The start is the answer, at the origin and away from it.
  (base) => ({ ...base, ...UNIT, x0: [0, 0], minimizer: [0, 0] }),
  (base) => ({ ...base, minimizer: base.x0 }),
  // One step lands on the answer, with no rounding.
  (base) => ({ ...base, ...UNIT, x0: [5, -6], minimizer: [2, -2] }),
  // The start is the origin, or is far from it.
  (base) =>
    moved(
      base,
      base.x0.map((v) => -v),
    ),
  (base) => moved(base, [300, -200]),
  // A unit step is tens of thousands of times too long.
  (base, subject) => (suits(subject, { ...base, profile: "hyperbolic" }) ? scaled(base, 4 * STIFF) : undefined),
  // A simplex method compares values, so their scale is nothing to it.
  (base, subject) => (subject.algorithm === "nelder-mead" ? scaled(base, 1e-14) : undefined),
];

export const edges: Sampled<Scenario> = {
  ...RESULT,
  id: "edges",
  statement: "it copes with a start at the minimum, an exact landing, a shifted origin and extreme scales",
  runs: EDGES.length,
  draw: (subject, random, index) => EDGES[index % EDGES.length](easy(subject, random, {}), subject),
};

/** Moves the minimiser so that f is the same at each vertex of the subject's first simplex, if it has one. */
function levelOnSimplex(subject: ResolvedSubject, base: Scenario): Scenario | undefined {
  const history = record(subject, setupOf(base), { calls: 12 });
  const simplex = firstSimplex(history);
  if (history.visits.some(({ kind }) => kind === "gradient") || !simplex || diameterOf(simplex) < NEAR)
    return undefined;
  const [first, ...others] = simplex;
  const A = objectiveOf(base).hessian?.(first) as Vector[];
  // f(v) = f(first) where (v − first)ᵀA(x* − (v + first)/2) = 0.
  const rows = others.map((v) => A.map((row) => dot(row, combine(1, v, -1, first))));
  const sides = others.map((v, i) => dot(rows[i], combine(0.5, v, 0.5, first)));
  const minimizer = solve(new Matrix(rows), Matrix.columnVector(sides), true).to1DArray();
  // Three points of a line search are a sliver, and no simplex.
  if (!(Math.sqrt(squaredDistance(minimizer, first)) < 10 * diameterOf(simplex))) return undefined;
  return scaled({ ...base, minimizer }, 100 / diameterOf(simplex) ** 2);
}

/** At 1e30 a step of length 1 changes nothing, so a solver that takes no movement for convergence is found out. */
const BROKEN = [
  { value: Infinity, gradient: 1, start: 0 },
  { value: Infinity, gradient: Number.NaN, start: 0 },
  { value: Number.NaN, gradient: 1, start: 0 },
  { value: Infinity, gradient: 1, start: 1e30 },
];

export const honesty: Sampled<Scenario> = {
  id: "converged",
  applies: (subject) => subject.solve !== undefined,
  statement: "it reports convergence only near a minimum, where f and its gradient are finite",
  runs: 10,
  unit: "report",
  unseen: "It does not say whether it converged. Return { x, converged } to have that checked.",
  referenceFree: true,
  draw(subject, random, index) {
    const base = easy(subject, random, { profile: index % 2 ? "quadratic" : "skewed" });
    if (index < BROKEN.length) {
      const { start, ...broken } = BROKEN[index];
      return { ...base, x0: [start, start], broken };
    }
    const quadratic: Scenario = { ...base, profile: "quadratic" };
    if (index % 3 === 1) return levelOnSimplex(subject, quadratic);
    return isKnownSolver(subject) && !suits(subject, base) ? quadratic : base;
  },
  judge(subject, scenario) {
    const setup = setupOf(scenario);
    const history = record(subject, setup, { calls: scenario.broken ? LIMITS.calls / 2 : LIMITS.calls });
    const { end, converged, visits } = history;
    if (!end || !converged) return { evidence: Number(converged === false) };
    if (scenario.broken) {
      const { value, gradient } = scenario.broken;
      const sawValue = visits.some(({ kind }) => kind === "value");
      if (!sawValue && Number.isFinite(gradient)) return { evidence: 0 };
      const seen = sawValue ? `f is ${value}` : "the gradient is NaN";
      return { evidence: 1, fault: [`It reports convergence at ${formatVector(end)}, where ${seen}.`] };
    }
    const [gap, gap0] = [end, Float64Array.from(scenario.x0)].map(setup.objective.value);
    return { evidence: 1, fault: gap <= SOLVED * gap0 ? undefined : [describeEnd(history, end, gap, gap0)] };
  },
};
