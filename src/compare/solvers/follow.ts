import { UNIT_ROUNDOFF } from "../../contract/subject.js";
import type { Visit } from "../../execute/plan.js";
import { combine, dot, norm, squaredDistance, type Vector } from "../../math/vector.js";
import { gradientOf, type Scenario } from "../../scenarios/solver.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { type DirectionRule, type Hypothesis, type Iterate, misfit, type Option, pairOf } from "./directions.js";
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
  /** The subject's points ran out, or ceased to be finite, while there was still a direction to judge. */
  breaksOff?: boolean;
}

/** No wrong formula is this near the right one at every step. */
const LEAST_TOLERANCE = 1e-6;
/** A few times the 1e-8 that is often added to a denominator such as s·y or g·g. */
const GUARD = 1e-7;
/** Beyond this tolerance a wrong direction could pass for a right one, so the rest of the run is not evidence. */
const MOST_TOLERANCE = 0.02;
/** How far the algebra of a direction magnifies rounding: this at κ ≤ 20, and in proportion to κ beyond. */
const MAGNIFICATION = 1000;
/**
 * A long run is sure to have a step after which the update may be damped. That must not excuse all the rest: in many
 * dimensions it shows within this many steps, where directions are seen to `SHARP`.
 */
const [RECENT, SHARP] = [3, 1e-4];
/** Once the gradient has fallen by this factor, or by its square on a slow problem, stopping rules take over. */
const SETTLED = 1e-3;

/**
 * Judges each direction from the subject's own history. A `method` shows its iterates. A `solve` shows only the points
 * that it asks about, which lie on a chain of rays; any point of one ray that has a gradient may start the next.
 */
export function follow(rule: DirectionRule, history: History, scenario: Scenario): Reading {
  const { objective } = setupOf(scenario);
  const x0: Vector = Float64Array.from(scenario.x0);
  const kappa = Math.max(...scenario.curvatures) / Math.min(...scenario.curvatures);
  const magnification = MAGNIFICATION * Math.max(1, kappa / 20);
  const { roundoff } = history;
  const isMethod = history.visits.some(({ kind }) => kind === "yield");
  const visits = history.visits.filter(({ kind }) => !isMethod || kind === "yield");
  const iterateAt = (x: Vector): Iterate => ({ x, g: gradientOf(objective, x) });
  const settled = (kappa < SLOW_KAPPA ? SETTLED : SETTLED ** 2) * norm(iterateAt(x0).g);
  const moves: Move[] = [];
  let hypotheses = rule.start(objective);
  let candidates = [x0];
  let tolerance = LEAST_TOLERANCE;
  let i = 0;
  while (!isMethod && i < visits.length && Math.sqrt(squaredDistance(visits[i].x, x0)) <= roundoff * norm(x0)) i++;
  while (moves.length < stepsFollowed(scenario)) {
    const iterates = candidates.toReversed().map(iterateAt);
    if (iterates.some(({ g }) => norm(g) <= settled)) break;
    if (i === visits.length || !Number.isFinite(norm(visits[i].x))) return { moves, breaksOff: true };
    const target = visits[i].x;
    const last = moves.at(-1);
    const attempts: Attempt[] = [];
    for (const here of iterates) {
      const { x } = here;
      const step = combine(1, target, -1, x);
      // Both this step and the last enter the direction, as differences of rounded points.
      const before = x === last?.x ? undefined : last;
      const blur = (other: Vector): number => (norm(x) + norm(other)) / Math.sqrt(squaredDistance(x, other));
      const rounding = magnification * roundoff * Math.max(blur(target), before ? blur(before.x) : 0);
      const guard = before && rule.divides ? GUARD / leastDenominator(here, before) : 0;
      attempts.push(attempt(hypotheses, here, before, step, Math.max(tolerance, rounding, guard)));
      if (attempts[attempts.length - 1].least < LEAST_TOLERANCE / MAGNIFICATION) break;
    }
    const best = attempts.reduce((a, b) => (b.least < a.least ? b : a));
    const isUnclear = (each: Attempt): boolean => !(each.tolerance < MOST_TOLERANCE);
    if (isUnclear(best)) break;
    if (best.fitting.length === 0) {
      const lowest = attempts.reduce((a, b) => (objective.value(b.here.x) < objective.value(a.here.x) ? b : a));
      const isExcused = (each: Attempt): boolean => {
        const path = kappa >= SLOW_KAPPA && each.tolerance <= SHARP ? moves.slice(-RECENT) : moves;
        return isUnclear(each) || !!rule.isFree?.([...path, each.here], objective);
      };
      // A direction along the last ray would have been read as part of it.
      const mayHaveMerged = !isMethod && attempts.some(({ here, continues }) => continues && here.x !== last?.x);
      if (isExcused(lowest) || isExcused(attempts[0]) || mayHaveMerged) break;
      return { moves, mismatch: { from: lowest.here, u: lowest.u, expected: lowest.nearest } };
    }
    tolerance = best.tolerance;
    hypotheses = [...new Map(best.fitting.toReversed().map(({ next }) => [next.key, next])).values()];
    moves.push({ ...best.here, u: best.u, fullStep: norm(best.nearest), names: best.fitting.map(({ name }) => name) });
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

function leastDenominator(here: Iterate, last: Iterate): number {
  const { s, y } = pairOf(here, last);
  return Math.min(Math.abs(dot(s, y)), dot(y, y), dot(last.g, last.g));
}

type Attempt = ReturnType<typeof attempt>;

function attempt(hypotheses: Hypothesis[], here: Iterate, last: Move | undefined, step: Vector, tolerance: number) {
  const u = combine(1 / norm(step), step);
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
  return { here, u, tolerance, fitting, least, nearest, continues };
}

/** Whether the history shows the subject's directions, with exact gradients and Hessians behind them. */
export function showsDirections(subject: ResolvedSubject, algorithm: string, history: History, hasSearch: boolean) {
  const asked = (wanted: string): number => history.visits.filter(({ kind }) => kind === wanted).length;
  if (asked("gradient") === 0 || (algorithm === "newton" && asked("hessian") === 0)) return false;
  if (subject.method || hasSearch || algorithm === "newton") return true;
  // Without a search, a `solve` may ask for gradients only to multiply by the Hessian.
  return algorithm.endsWith("cg") ? false : asked("value") >= asked("gradient") || asked("hessian") > 0;
}

/** In this many steps each formula, and each usual restart, is used several times. */
const FEW_STEPS = 12;
/** This many steps outlast the longest usual memory of L-BFGS, which is 100. */
const MANY_STEPS = 110;
/** From this κ on, a problem takes long enough to be followed for `MANY_STEPS`. */
export const SLOW_KAPPA = 1e4;

function stepsFollowed({ curvatures }: Scenario): number {
  const isSlow = Math.max(...curvatures) >= SLOW_KAPPA * Math.min(...curvatures);
  if (isSlow) return Math.min(MANY_STEPS, Math.floor(curvatures.length / 2));
  // What goes wrong only in many dimensions does so at once, and each step is costly.
  return curvatures.length > 50 ? FEW_STEPS / 3 : FEW_STEPS;
}

/**
 * This many calls are enough for a bisecting search. A `solve` may be taking finite differences, and gets a third as
 * many.
 */
const CALLS_PER_STEP = 125;

/** Becomes true once the points have turned this many corners. */
function afterCorners(count: number): (x: Vector) => boolean {
  let line: Vector[] = [];
  let corners = 0;
  return (x) => {
    if (line.some((known) => squaredDistance(known, x) === 0)) return false;
    if (line.length === 2 && offLine(line[0], line[1], x, UNIT_ROUNDOFF.float32) > LINE_ROUNDINGS) corners++;
    line = [...line.slice(-1), x.slice()];
    return corners > count;
  };
}

export function recordSteps(subject: ResolvedSubject, scenario: Scenario): History {
  const steps = stepsFollowed(scenario);
  const calls = steps * CALLS_PER_STEP;
  // A `solve` shows no steps, but each search turns one corner, or two if it does not start from the last trial.
  const limits = subject.solve ? { calls: calls / 3, isEnough: afterCorners(2 * steps + 2) } : { calls, steps };
  return record(subject, setupOf(scenario), limits);
}
