import type { Visit } from "../execute/plan.js";
import { allFinite, norm, squaredDistance, type Vector } from "../math/vector.js";
import { combine } from "../optimizers/solvers/descent.js";
import type { Objective } from "../problems/problem.js";
import { gradientOf, type Scenario } from "../scenarios/solver.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { type DirectionRule, type Hypothesis, type Iterate, MAX_FOLLOWED, misfit, type Option } from "./directions.js";
import { type History, LINE_ROUNDINGS, offLine, record, setupOf } from "./history.js";

/** A search from an iterate along the unit vector u, with the names of the options that explain it. */
export interface Move extends Iterate {
  u: Vector;
  names: string[];
}

export interface Reading {
  moves: Move[];
  /** The first direction that nothing explains, and the nearest that would have done. */
  mismatch?: { from: Iterate; u: Vector; expected: Vector };
}

/** Room for a regularising 1e-8 in a denominator. No wrong formula is this near the right one at every step. */
const LEAST_TOLERANCE = 1e-6;
/** Beyond this, a wrong direction could pass for a right one, so the rest of the run is not evidence. */
const MOST_TOLERANCE = 0.02;
/** How far the algebra of a direction magnifies rounding: a few times κ², with κ ≤ 20. */
const MAGNIFICATION = 1000;
/** Once the gradient has fallen by this factor, stopping rules and guards against division by zero take over. */
const SETTLED = 1e-3;

/**
 * Judges each direction from the subject's own history. A `method` shows its iterates. A `solve` shows only the points
 * that it asks about, which lie on a chain of rays; any point of one ray that has a gradient may start the next.
 */
export function follow(rule: DirectionRule, history: History, objective: Objective, x0: Vector): Reading {
  const { roundoff } = history;
  const isMethod = history.visits.some(({ kind }) => kind === "yield");
  const visits = history.visits.filter(({ kind }) => !isMethod || kind === "yield");
  const iterateAt = (x: Vector): Iterate => ({ x, g: gradientOf(objective, x) });
  const settled = SETTLED * norm(iterateAt(x0).g);
  const moves: Move[] = [];
  let hypotheses = rule.start(objective);
  let candidates = [x0];
  let noise = 0;
  let i = 0;
  while (!isMethod && i < visits.length && Math.sqrt(squaredDistance(visits[i].x, x0)) <= roundoff * norm(x0)) i++;
  while (i < visits.length && moves.length < MAX_FOLLOWED && allFinite(visits[i].x)) {
    const target = visits[i].x;
    const last = moves.at(-1);
    const attempts: Attempt[] = [];
    for (const x of candidates.toReversed()) {
      const here = iterateAt(x);
      const step = combine(1, target, -1, x);
      // Both this step and the last enter the direction, as differences of rounded points.
      const shortest = Math.min(norm(step), last && x !== last.x ? Math.sqrt(squaredDistance(x, last.x)) : Infinity);
      const rounding = Math.max(noise, (roundoff * (norm(x) + norm(target))) / shortest);
      attempts.push(attempt(hypotheses, here, x === last?.x ? undefined : last, step, rounding));
      if (attempts[attempts.length - 1].least < LEAST_TOLERANCE / MAGNIFICATION) break;
    }
    const best = attempts.reduce((a, b) => (b.least < a.least ? b : a));
    const isUnclear = ({ tolerance, here }: Attempt): boolean =>
      !(tolerance < MOST_TOLERANCE && norm(here.g) > settled);
    if (isUnclear(best)) break;
    if (best.fitting.length === 0) {
      const lowest = attempts.reduce((a, b) => (objective.value(b.here.x) < objective.value(a.here.x) ? b : a));
      const isExcused = (each: Attempt): boolean =>
        isUnclear(each) || !!rule.isFree?.([...moves, each.here], objective);
      // A direction along the last ray would have been read as part of it.
      const mayHaveMerged = !isMethod && attempts.some(({ here, continues }) => continues && here.x !== last?.x);
      if (isExcused(lowest) || isExcused(attempts[0]) || mayHaveMerged) break;
      return { moves, mismatch: { from: lowest.here, u: lowest.u, expected: lowest.nearest } };
    }
    noise = best.rounding;
    hypotheses = [...new Map(best.fitting.toReversed().map(({ next }) => [next.key, next])).values()];
    moves.push({ ...best.here, u: best.u, names: best.fitting.map(({ name }) => name) });
    const ray = isMethod ? [visits[i]] : rayFrom(best.here.x, visits, i, roundoff);
    i += ray.length;
    const starts = ray.filter(({ x, kind }) => kind !== "value" && squaredDistance(x, best.here.x) > 0);
    // After a failed search, the next may start from the same point.
    candidates = [...(isMethod ? [] : [best.here.x]), ...starts.map(({ x }) => x)];
  }
  return { moves };
}

/** The visits from number `first` on that lie on one line through `base`. */
export function rayFrom(base: Vector, visits: readonly Visit[], first: number, roundoff: number): Visit[] {
  let far = visits[first].x;
  let end = first + 1;
  for (; end < visits.length && offLine(base, far, visits[end].x, roundoff) <= LINE_ROUNDINGS; end++) {
    if (squaredDistance(visits[end].x, base) > squaredDistance(far, base)) far = visits[end].x;
  }
  return visits.slice(first, end);
}

type Attempt = ReturnType<typeof attempt>;

function attempt(hypotheses: Hypothesis[], here: Iterate, last: Move | undefined, step: Vector, rounding: number) {
  const u = combine(1 / norm(step), step);
  const tolerance = Math.max(LEAST_TOLERANCE, MAGNIFICATION * rounding);
  const options: (Option & { angle: number })[] = hypotheses
    .flatMap((hypothesis) => hypothesis.options(here, last, u))
    .map((option) => ({ ...option, angle: misfit(option.direction, u) }))
    .sort((a, b) => a.angle - b.angle || 0);
  const fitting = options.filter(({ angle }) => angle <= tolerance);
  const [least, nearest] =
    options.length > 0 ? [options[0].angle, options[0].direction] : [Infinity, combine(-1, here.g)];
  const isAlongLast = ({ direction }: Option): boolean =>
    last !== undefined && [1, -1].some((sign) => misfit(combine(sign, direction), last.u) <= tolerance);
  const continues = fitting.length === 0 && options.some(isAlongLast);
  return { here, u, rounding, tolerance, fitting, least, nearest, continues };
}

/** Whether the history shows the subject's directions, with exact gradients and Hessians behind them. */
export function showsDirections(subject: ResolvedSubject, algorithm: string, history: History, hasSearch: boolean) {
  const asked = (wanted: string): number => history.visits.filter(({ kind }) => kind === wanted).length;
  if (asked("gradient") === 0 || (algorithm === "newton" && asked("hessian") === 0)) return false;
  if (subject.method || hasSearch || algorithm === "newton") return true;
  // Without a search, a `solve` may ask for gradients only to multiply by the Hessian.
  return algorithm.endsWith("cg") ? false : asked("value") >= asked("gradient") || asked("hessian") > 0;
}

/** Enough for `MAX_FOLLOWED` steps with a bisecting search. A `solve` is cut off here. */
const CALLS = 1500;

export function recordSteps(subject: ResolvedSubject, scenario: Scenario): History {
  return record(subject, setupOf(scenario), { calls: subject.solve ? CALLS / 3 : CALLS, steps: MAX_FOLLOWED });
}
