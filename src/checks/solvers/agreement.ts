import type { Invariance } from "../../algorithms/shared/options.js";
import { type History, record, setupOf } from "../../compare/solvers/history.js";
import { describeThrow } from "../../compare/solvers/traits.js";
import { formatNumber, formatVector } from "../../math/format.js";
import { logUniform, type Random } from "../../math/random.js";
import { dot, norm, squaredDistance, type Vector } from "../../math/vector.js";
import { drawScenario, type Scenario } from "../../scenarios/solver.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { isKnownSolver, judgedAsSolver, ownReference } from "../../subjects/scope.js";
import type { Judgement } from "../property.js";
import type { Sampled } from "./sampled.js";
import { suits } from "./steps.js";

/** Runs are compared on this many milestones, which is too few for rounding to grow into a different path. */
const MILESTONES = 6;
/** A point is a milestone if it takes f below this share of the last one's. */
const PROGRESS = 0.9;
/**
 * A point is no milestone once f has fallen to this share of its start, since a stopping rule may have ended either
 * run.
 */
const SETTLED = 1e-4;
/** Searches that compare values place a minimum only to the root of the roundoff. */
const toleranceFor = (roundoff: number): number => 100 * Math.sqrt(roundoff);
const CALLS = 600;

function run(subject: ResolvedSubject, scenario: Scenario): History {
  const setup = setupOf(scenario);
  const settled = SETTLED ** 2 * setup.objective.value(Float64Array.from(scenario.x0));
  return record(subject, setup, { calls: CALLS, until: (x) => !(setup.objective.value(x) > settled) });
}

interface Side {
  name: string;
  history: History;
  /** Takes its points to the coordinates of the scenario. */
  back?(x: Vector): Vector;
}

/** Each run must pass through the other's milestones. Trials that lead nowhere, and repeated calls, may differ. */
function compare(subject: ResolvedSubject, scenario: Scenario, sides: [Side, Side]): Judgement {
  const { value } = setupOf(scenario).objective;
  const x0 = Float64Array.from(scenario.x0);
  const bothYield = sides.every(({ history }) => history.visits.some(({ kind }) => kind === "yield"));
  const paths = sides.map(({ history, back }) =>
    history.visits.filter(({ kind }) => !bothYield || kind === "yield").map(({ x }) => back?.(x) ?? x),
  );
  const tolerance = toleranceFor(Math.max(...sides.map(({ history }) => history.roundoff))) * norm(x0);
  const retraced = paths.map((path, side) => {
    const [other, otherPath] = [sides[1 - side], paths[1 - side]];
    const lowest = Math.min(...otherPath.map(value));
    let [level, count] = [value(x0), 0];
    for (const x of path) {
      if (!(value(x) < PROGRESS * level)) continue;
      // A run that was cut off short of this point owes no more.
      if (other.history.isCutOff && count > 0 && lowest > value(x)) break;
      const distance = Math.sqrt(Math.min(...otherPath.map((y) => squaredDistance(x, y))));
      if (!(distance <= tolerance)) {
        const missed =
          `The run ${sides[side].name} passes through ${formatVector(x, 6)}, but the run ${other.name} ` +
          `comes no nearer to that than ${formatNumber(distance, 2)}.`;
        return { count, missed };
      }
      [level, count] = [value(x), count + 1];
      if (count === MILESTONES || level < SETTLED * value(x0)) return { count, isComplete: true };
    }
    return { count };
  });
  const evidence = retraced[0].count + retraced[1].count;
  const missed = retraced[0].missed ?? retraced[1].missed;
  // One side may try more points than it needs, as when it evaluates all of a step's candidates at once.
  if (missed && (bothYield || !retraced.some(({ isComplete }) => isComplete))) {
    const { error } = sides[0].history;
    return { evidence, fault: [error === undefined ? missed : describeThrow(subject, scenario.hyper, error)] };
  }
  const [mine, theirs] = sides.map(({ history }) => history);
  if (mine.converged === false && theirs.converged === true) {
    return {
      evidence,
      fault: [`The run ${sides[1].name} reports convergence, but the run ${sides[0].name} does not.`],
    };
  }
  return { evidence };
}

function draw(subject: ResolvedSubject, random: Random, index: number): Scenario {
  const profile = (["quadratic", "skewed", "hyperbolic"] as const)[index % 3];
  const curvature = logUniform(random, 1, 20);
  const scenario = drawScenario(subject, random, { profile, curvature, dimension: index < 3 ? 2 : 5, kappa: 10 });
  return isKnownSolver(subject) && !suits(subject, scenario) ? { ...scenario, profile: "quadratic" } : scenario;
}

const COMPARISON = { unit: "point", unseen: "Neither run makes any progress.", draw };
const minimises = (subject?: ResolvedSubject): boolean => Boolean(subject?.method ?? subject?.solve);

export const reference: Sampled<Scenario> = {
  ...COMPARISON,
  id: "reference",
  runs: 12,
  applies: (subject) =>
    minimises(subject) && judgedAsSolver(subject) && Boolean(ownReference(subject) && !subject.reference?.lineSearch),
  statement: (subject) => `it follows the same path as ${subject.reference?.name}`,
  judge(subject, scenario) {
    const side = (each: ResolvedSubject): Side => ({
      name: `of ${each.name}`,
      history: run(each, scenario),
    });
    return compare(subject, scenario, [side(subject), side(subject.reference as ResolvedSubject)]);
  },
};

/**
 * A change of problem, x ↦ Qx + shift and f ↦ factor·f. `entry` gives Q's row i and column k, unless Q is the identity.
 */
interface Change {
  entry?(i: number, k: number, scenario: Scenario): number;
  shift?: number;
  factor?: number;
}

const CHANGES: Partial<Record<Invariance, Change>> = {
  translation: { shift: 7.3 },
  rotation: { entry: (i, k, { axes }) => axes[i][k] },
  permutation: { entry: (i, k, { x0 }) => Number(k === (i + 1) % x0.length) },
  reflection: { entry: (i, k) => (k !== i ? 0 : i % 2 ? 1 : -1) },
  "gradient-scale": { factor: 64 },
};

export const invariances: Sampled<Scenario>[] = Object.entries(CHANGES).map(([id, change]) => ({
  ...COMPARISON,
  id,
  runs: 6,
  applies: (subject) => minimises(subject) && judgedAsSolver(subject) && Boolean(subject.invariances?.includes(id)),
  statement: `its path is unchanged by ${id.replace("gradient-scale", "scaling")} of the problem`,
  referenceFree: true,
  judge(subject, scenario) {
    const { entry = (i, k) => Number(i === k), shift = 0, factor = 1 } = change;
    const Q = scenario.x0.map((_, i) => scenario.x0.map((_, k) => entry(i, k, scenario)));
    const turn = (x: number[], by = 0): number[] => Q.map((row) => dot(row, x) + by);
    const changed: Scenario = {
      ...scenario,
      axes: scenario.axes.map((axis) => turn(axis)),
      curvatures: scenario.curvatures.map((each) => factor * each),
      minimizer: turn(scenario.minimizer, shift),
      x0: turn(scenario.x0, shift),
    };
    const back = (y: Vector): Vector => y.map((_, k) => Q.reduce((sum, row, i) => sum + row[k] * (y[i] - shift), 0));
    const on = (each: Scenario): History => ({ ...run(subject, each), converged: undefined });
    return compare(subject, scenario, [
      { name: "on the problem as given", history: on(scenario) },
      { name: "on the changed problem", history: on(changed), back },
    ]);
  },
}));
