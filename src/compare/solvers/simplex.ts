import type { Hyper } from "../../contract/hyper.js";
import { formatNumber, formatVector } from "../../math/format.js";
import { combine, norm, squaredDistance, type Vector } from "../../math/vector.js";
import { centroidOf, coefficientsOf, spansSpace, type Vertex } from "../../optimizers/solvers/nelder-mead.js";
import type { Objective } from "../../problems/problem.js";
import type { Scenario } from "../../scenarios/solver.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { type History, record, setupOf } from "./history.js";
import { describeThrow } from "./traits.js";

/** How many steps could be followed, and what is wrong with the next. */
interface Retracing {
  evidence: number;
  fault?: string[];
}

interface Variant extends ReturnType<typeof coefficientsOf> {
  /** An expansion need only beat the best vertex and not the reflection, as Nelder and Mead wrote it. */
  expandsGreedily: boolean;
  /** A reflection that beats the worst vertex replaces it before any shrink, as Nelder and Mead wrote it. */
  keepsReflection: boolean;
}

const MAX_STEPS = 30;
/** Trial points agree to this many roundings, whichever way their sums are ordered. */
const POINT_ROUNDINGS = 200;
/** Values this close may be equal to a subject that keeps them in float32. */
const TIE = 1e-7;
/** Stopping rules and restarts may take over once the simplex is this small. Scenarios are about 10 across. */
const SETTLED = 0.02;

/** The first n + 1 distinct points at which f was asked for, after `skip` others, if they span the space. */
export function firstSimplex({ visits }: History, skip = 0): Vector[] | undefined {
  const points: Vector[] = [];
  for (const { x, kind } of visits) {
    if (kind === "value" && points.every((other) => squaredDistance(x, other) > 0)) points.push(x);
    if (points.length > x.length + skip) return spansSpace(points.slice(skip)) ? points.slice(skip) : undefined;
  }
  return undefined;
}

export function diameterOf(points: readonly Vector[]): number {
  return Math.sqrt(Math.max(...points.map((x) => squaredDistance(x, points[0]))));
}

function variantsFor(hyper: Hyper, n: number): Variant[] {
  // Gao and Han's coefficients, which SciPy calls adaptive.
  const adaptive = { reflection: 1, expansion: 1 + 2 / n, contraction: 0.75 - 1 / (2 * n), shrink: 1 - 1 / n };
  return [coefficientsOf(hyper), adaptive].flatMap((coefficients) =>
    [0, 1, 2, 3].map((bits) => ({ ...coefficients, expandsGreedily: bits >= 2, keepsReflection: bits % 2 === 1 })),
  );
}

/**
 * Takes Nelder–Mead's steps from the subject's own simplex, and finds each trial point among those that it asked
 * about. It may ask about others too, in any order, and any number of times. A near tie ends the comparison.
 */
function retrace(history: History, objective: Objective, start: Vector[], variant: Variant): Retracing {
  const { reflection, expansion, contraction, shrink } = variant;
  const asked = history.visits.filter(({ kind }) => kind === "value").map(({ x }) => x);
  const vertex = (x: Vector): Vertex => ({ x, value: objective.value(x) });
  let simplex = start.map(vertex);
  let reached = 0;
  let missing: { move: string; x: Vector } | undefined;
  let isTied = false;
  const isBelow = (a: Vertex, b: Vertex): boolean => {
    isTied ||= Math.abs(a.value - b.value) <= Math.max(TIE, 4 * history.roundoff) * (a.value + b.value);
    return a.value < b.value;
  };
  const nearTo = (x: Vector): ((other: Vector) => boolean) => {
    const tolerance = (POINT_ROUNDINGS * history.roundoff * (norm(x) + norm(simplex[0].x))) ** 2;
    return (other) => squaredDistance(x, other) <= tolerance;
  };
  const find = (move: string, x: Vector): Vertex => {
    const isNear = nearTo(x);
    // Where a point recurs, the copy that the subject holds is the next that it asks about, or else the last.
    const ahead = asked.findIndex((other, i) => i >= reached && i < reached + 4 * (x.length + 2) && isNear(other));
    const index = ahead >= 0 ? ahead : asked.findIndex(isNear);
    if (index < 0 && !isTied) missing ??= { move, x };
    if (!missing) reached = Math.max(reached, index);
    return vertex(asked[index] ?? x);
  };
  let steps = 0;
  for (; steps < MAX_STEPS && diameterOf(simplex.map(({ x }) => x)) > SETTLED; steps++) {
    simplex.sort((a, b) => (isBelow(a, b) ? -1 : 1));
    const kept = simplex.slice(0, -1);
    const [best, secondWorst, worst] = [kept[0], kept[kept.length - 1], simplex[kept.length]];
    const along = (move: string, t: number): Vertex => find(move, combine(1 + t, centroidOf(kept), -t, worst.x));
    const shrunk = (last: Vertex): Vertex[] => [
      best,
      ...[...kept.slice(1), last].map(({ x }) => find("shrink", combine(1 - shrink, best.x, shrink, x))),
    ];
    const reflected = along("reflection", reflection);
    let next = [...kept, reflected];
    if (isBelow(reflected, best)) {
      const expanded = along("expansion", reflection * expansion);
      if (isBelow(expanded, variant.expandsGreedily ? best : reflected)) next = [...kept, expanded];
    } else if (!isBelow(reflected, worst)) {
      const inside = along("inside contraction", -contraction);
      next = isBelow(inside, worst) ? [...kept, inside] : shrunk(worst);
    } else if (!isBelow(reflected, secondWorst)) {
      const from = reached;
      const outside = along("outside contraction", reflection * contraction);
      // Keeping this reflection leads to the same point, by reflecting back and contracting inside. That shows as a
      // new point within rounding of the worst vertex, where asking about the vertex again would repeat it exactly.
      const isNew = (x: Vector): boolean => asked.slice(0, from).every((old) => squaredDistance(x, old) > 0);
      if (
        !isTied &&
        asked
          .slice(from + 1, reached)
          .filter(nearTo(worst.x))
          .some(isNew)
      ) {
        const fault = `Step ${steps + 1} keeps a reflection that beats only the worst vertex, where it should contract outside.`;
        return { evidence: steps, fault: [fault, describeSimplex(simplex, reflected)] };
      }
      next = isBelow(outside, reflected) ? [...kept, outside] : shrunk(variant.keepsReflection ? reflected : worst);
    }
    if (missing) {
      // A run that ends here may still ask about its last simplex and its centroid.
      const wentOn = asked.length - reached > 4 * (best.x.length + 2);
      const fault = [
        `Step ${steps + 1} calls for the ${missing.move} to ${formatVector(missing.x)}, which it never tries.`,
        describeSimplex(simplex, reflected),
      ];
      return { evidence: steps, fault: wentOn ? fault : undefined };
    }
    if (isTied) break;
    simplex = next;
  }
  return { evidence: steps };
}

function describeSimplex(simplex: Vertex[], reflected: Vertex): string {
  const [points, values] = [simplex.map(({ x }) => formatVector(x)), simplex.map(({ value }) => formatNumber(value))];
  return `The simplex is ${points.join(", ")}, with values ${values.join(", ")}; the reflection has ${formatNumber(reflected.value)}.`;
}

export function judgeSimplex(subject: ResolvedSubject, scenario: Scenario): Retracing {
  const setup = setupOf(scenario);
  const n = scenario.x0.length;
  const history = record(subject, setup, { calls: 2 * MAX_STEPS * (n + 3), steps: 2 * MAX_STEPS });
  let furthest: Retracing | undefined;
  // x₀ may be evaluated without being a vertex.
  for (const start of [firstSimplex(history), firstSimplex(history, 1)]) {
    for (const variant of start ? variantsFor(scenario.hyper, n) : []) {
      const judgement = retrace(history, setup.objective, start as Vector[], variant);
      if (!furthest || judgement.evidence > furthest.evidence) furthest = judgement;
      if (!judgement.fault && judgement.evidence >= furthest.evidence) furthest = judgement;
      if (!furthest.fault && furthest.evidence > 0 && history.error === undefined) return furthest;
    }
  }
  if (history.error === undefined || furthest?.fault) {
    return furthest ?? { evidence: 0, fault: [`The first ${n + 1} points that it tries do not form a simplex.`] };
  }
  return { evidence: 0, fault: [describeThrow(subject, scenario.hyper, history.error)] };
}
