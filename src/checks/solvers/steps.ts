import { DIRECTION_RULES, misfit, RESTART } from "../../compare/solvers/directions.js";
import {
  follow,
  type Move,
  type Reading,
  recordSteps,
  SLOW_KAPPA,
  showsDirections,
} from "../../compare/solvers/follow.js";
import { type History, setupOf } from "../../compare/solvers/history.js";
import { asksForHessian, judgeThrow, searches } from "../../compare/solvers/traits.js";
import { formatCount, formatNumber, formatVector } from "../../math/format.js";
import { logUniform, type Random } from "../../math/random.js";
import { combine, dot, norm, type Vector } from "../../math/vector.js";
import type { Objective } from "../../problems/problem.js";
import { drawScenario, type Scenario } from "../../scenarios/solver.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { isKnownSolver, supports } from "../../subjects/scope.js";
import type { Judgement } from "../property.js";
import type { Sampled } from "./sampled.js";

/** A search is exact if it leaves this share of the slope, or less. */
const EXACT = 1e-3;
/** Hager and Zhang's approximate Wolfe conditions let f rise by this share of itself. */
const ALLOWED_RISE = 1e-6;
/** Powell restarts when |g·g_prev| ≥ 0.2‖g‖², and some at 0.1. Below this, nobody has cause to. */
const ORTHOGONAL = 0.05;

/** Whether the subject is owed this problem: the textbook method, with the subject's kind of step, solves it. */
export function suits(subject: ResolvedSubject, { profile, hyper }: Scenario): boolean {
  const { algorithm } = subject;
  if (profile === "quadratic" || algorithm === "nelder-mead") return true;
  if (algorithm === "linear-cg") return false;
  if (algorithm === "newton" && profile === "skewed") return true;
  if (algorithm === "newton" && profile === "logarithmic" && !supports(subject, "indefiniteHessian")) return false;
  return searches(subject, hyper);
}

const SMALL_RUNS = 24;
/** Sizes that are a multiple of no block. Code that holds a matrix may take d³ operations a step. */
const DIMENSIONS = { matrix: 67, long: 223, large: 2053 };
/** A throw after this many steps may be a limit on iterations. */
const FEWEST_ITERATIONS = 49;

/** A run in many dimensions, and then a long one. */
function drawLarge(subject: ResolvedSubject, random: Random, isLong: boolean): Scenario | undefined {
  const { algorithm } = subject;
  const draw = (dimension: number): Scenario => {
    const size = isLong ? { curvature: 100, kappa: 2 * SLOW_KAPPA } : { curvature: 5, kappa: 20 };
    return drawScenario(subject, random, { profile: "skewed", dimension, ...size });
  };
  // Only these two carry anything for more than a step.
  if (isLong && !algorithm?.endsWith("bfgs")) return undefined;
  const small = draw(DIMENSIONS.matrix);
  if (algorithm === "bfgs" || asksForHessian(subject, small.hyper)) return small;
  return { ...draw(isLong ? DIMENSIONS.long : DIMENSIONS.large), hyper: small.hyper };
}

function drawSmall(subject: ResolvedSubject, random: Random, index: number): Scenario {
  const profile = (["quadratic", "skewed", "hyperbolic", "logarithmic"] as const)[index % 4];
  const curvature = profile === "logarithmic" ? logUniform(random, 0.2, 1) : logUniform(random, 0.5, 50);
  return drawScenario(subject, random, { profile, curvature, dimension: index < 4 ? 3 : 7, kappa: 20 });
}

/** A crash before the run has settled. Whether it finishes after that is for `solves` to say. */
function crashOf(
  subject: ResolvedSubject,
  scenario: Scenario,
  { error, visits }: History,
  reading: Reading,
): Judgement {
  const steps = reading.moves.length;
  // Where f is not convex, a search may fail and say so.
  const isEarly = reading.breaksOff && scenario.profile !== "logarithmic";
  if (error !== undefined && (steps === 0 || (isEarly && steps < FEWEST_ITERATIONS))) {
    return judgeThrow(subject, scenario.hyper, error);
  }
  const last = visits.at(-1)?.x;
  if (!isEarly || !last || Number.isFinite(norm(last))) return {};
  return { fault: [`After ${formatCount(steps, "sound step")} it goes to ${formatVector(last)}.`] };
}

export const directions: Sampled<Scenario> = {
  id: "steps",
  applies: (subject) => isKnownSolver(subject) && subject.algorithm !== "nelder-mead",
  statement: ({ algorithm = "" }) => `each step is along ${DIRECTION_RULES[algorithm].formula}`,
  runs: SMALL_RUNS + 2,
  unit: "step",
  unseen: "Its directions cannot be seen: it shows no iterates, or does not ask for the derivatives that they need.",
  draw(subject, random, index) {
    const place = index % (SMALL_RUNS + 2);
    const scenario =
      place < SMALL_RUNS ? drawSmall(subject, random, index) : drawLarge(subject, random, place > SMALL_RUNS);
    return !scenario || suits(subject, scenario) ? scenario : { ...scenario, profile: "quadratic" };
  },
  judge(subject, scenario): Judgement {
    const algorithm = subject.algorithm as string;
    const history = recordSteps(subject, scenario);
    const hasSearch = searches(subject, scenario.hyper);
    const { objective } = setupOf(scenario);
    const read = (name: string): Reading => follow(DIRECTION_RULES[name], history, scenario);
    const own: Reading = showsDirections(subject, algorithm, history, hasSearch) ? read(algorithm) : { moves: [] };
    const { moves, mismatch } = own;
    const evidence = moves.length;
    const fault = mismatch
      ? describeMismatch(evidence + 1, mismatch, algorithm)
      : (climbing(moves, algorithm) ??
        neverConjugate(moves, algorithm) ??
        badLength(subject, scenario, moves, objective, hasSearch, history.roundoff));
    if (!fault) return { evidence, ...crashOf(subject, scenario, history, own) };
    // Newton's direction in thousands of dimensions would take minutes.
    const others = scenario.x0.length > DIMENSIONS.long ? [] : Object.keys(DIRECTION_RULES);
    const other = others.find((name) => {
      const reading = read(name);
      return !reading.mismatch && reading.moves.length > 2;
    });
    const isOther = other && DIRECTION_RULES[other] !== DIRECTION_RULES[algorithm];
    return { evidence, fault: isOther ? [fault, `Its directions on this problem are those of ${other}.`] : [fault] };
  },
};

function describeMismatch(step: number, { from, u, expected }: NonNullable<Reading["mismatch"]>, algorithm: string) {
  const degrees = (2 * Math.asin(Math.min(1, misfit(u, expected) / 2)) * 180) / Math.PI;
  return (
    `Step ${step} leaves ${formatVector(from.x)} along ${formatVector(u)}, which is ${formatNumber(degrees, 3)}° from ` +
    `the nearest direction of ${algorithm}, ${formatVector(combine(1 / norm(expected), expected))}.`
  );
}

function climbing(moves: Move[], algorithm: string): string | undefined {
  const k = algorithm.endsWith("bfgs") ? moves.findIndex(({ g, u }) => dot(g, u) > 0) : -1;
  if (k < 0) return undefined;
  return (
    `Step ${k + 1} searches uphill: H was updated although s·y ≤ 0, and is no longer positive definite. ` +
    "Skip or damp that update, or use a Wolfe search."
  );
}

/** Any one restart is valid, but a method that restarts at every step, even without cause, is steepest descent. */
function neverConjugate(moves: Move[], algorithm: string): string | undefined {
  if (!algorithm.endsWith("cg") || moves.some(({ names }) => names.some((name) => name !== RESTART))) return undefined;
  const needless = moves.slice(1).filter(({ g }, k) => Math.abs(dot(g, moves[k].g)) < ORTHOGONAL * dot(g, g));
  if (needless.length < 2) return undefined;
  return `β is 0 at all ${moves.length} steps, even where successive gradients are orthogonal and every known β is positive.`;
}

function badLength(
  subject: ResolvedSubject,
  { hyper, profile }: Scenario,
  moves: Move[],
  objective: Objective,
  hasSearch: boolean,
  roundoff: number,
): string | undefined {
  const promises = (kind: string): boolean =>
    supports(subject, `${kind}LineSearch`) && (hyper.lineSearch ?? kind) === kind;
  // Only a quasi-Newton or Newton direction carries a length of its own.
  const isExact = promises("exact") || (!hasSearch && /cg|steepest/.test(subject.algorithm ?? ""));
  // A search for the minimum along a line may assume that there is only one.
  const descends = hasSearch && profile !== "logarithmic";
  const c1 = ["backtracking", "armijo", "wolfe"].some(promises) ? hyper.c1 : 0;
  for (let k = 1; k < moves.length; k++) {
    const [from, to] = [moves[k - 1], moves[k]];
    if (from.x === to.x) continue;
    const s: Vector = combine(1, to.x, -1, from.x);
    const [before, after] = [objective.value(from.x), objective.value(to.x)];
    const share = dot(to.g, s) / dot(from.g, s);
    const rounding = 100 * roundoff * norm(from.x);
    const slack = rounding / norm(s);
    if (descends && after - before > c1 * dot(from.g, s) + ALLOWED_RISE * before + rounding * norm(from.g)) {
      const shortfall = after > before ? "although it has a line search" : "which is less of a fall than c1 requires";
      return `Step ${k} takes f from ${formatNumber(before)} to ${formatNumber(after)}, ${shortfall}.`;
    }
    const left = `Step ${k} ends where the slope is ${formatNumber(share)} times what it was at the start`;
    if (isExact && Math.abs(share) > EXACT + slack) return `${left}; the exact step would end where it is 0.`;
    if (promises("wolfe") && share > hyper.c2 + slack) return `${left}, which is above c2.`;
  }
  return undefined;
}
