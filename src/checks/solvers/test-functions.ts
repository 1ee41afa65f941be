import { CholeskyDecomposition } from "ml-matrix";
import * as z from "zod";
import { type History, record, type Setup } from "../../compare/solvers/history.js";
import { isSafeguarded, judgeThrow, settingsUsed } from "../../compare/solvers/traits.js";
import { type Known, splitClass } from "../../contract/classes.js";
import type { Hyper } from "../../contract/hyper.js";
import { choice } from "../../contract/input.js";
import { formatCount, formatNumber, formatVector } from "../../math/format.js";
import { createRandom } from "../../math/random.js";
import { allFinite, combine, dot, norm, squaredDistance, type Vector } from "../../math/vector.js";
import { TEST_FUNCTIONS, type TestFunction } from "../../problems/test-functions/standard.js";
import { drawTowardsEnds, hyperClause, hyperSchema } from "../../scenarios/settings.js";
import { gradientOf, settingsOf } from "../../scenarios/solver.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { isKnownSolver, supports } from "../../subjects/scope.js";
import { defineCheck, type Judgement, type Property } from "../property.js";
import { hardCase } from "./hard-case.js";
import { ranOutOfTrials } from "./results.js";

type Name = keyof typeof TEST_FUNCTIONS;
const NAMES = Object.keys(TEST_FUNCTIONS) as Name[];

interface Input {
  name: Name;
  /** The start is this multiple of the usual one. */
  scale: number;
  hyper: Hyper;
}

const SCALES = [1, 1.5, 2];
const LIMITS = { calls: 1000, steps: 60 };
/** The floor of each valley is at least 20 times as high where a run enters it. */
const SOLVED = 0.05;
/** Loose rules on the change in f stop with less than this share of the first gradient. */
const STATIONARY = 1e-2;
/** Code that steps by 1/L may stop at a step as long as this. */
const SHORT_STEP = 1e-3;
/** A run has arrived at this share of its first gradient, or where f is the square of this. */
const ARRIVED = 1e-5;
/** A trial heads downhill if its cosine with −g is above this. The last trials of an exact search have about 0. */
const DOWNHILL = 1e-3;
/** A failed trial is no accident of rounding if it promised to lower f by this share. */
const CLEAR_FALL = 1e-3;

type Start = Omit<Input, "hyper">;

const startOf = ({ name, scale }: Start): Vector => Float64Array.from(TEST_FUNCTIONS[name].start, (v) => scale * v);

/** L is well above the curvature on the way down. The rest leave no reason to stop by counting steps. */
function knownOf(start: Start): Known {
  const L = 10 * Math.hypot(...TEST_FUNCTIONS[start.name].objective.hessian(startOf(start)).map(norm));
  return { L, mu: 1e-6 * L, radius: 20, lipschitz: 20 * L, noise: 0, terms: 1, horizon: 1e5 };
}

function setupOf(input: Input): Setup {
  const { objective } = TEST_FUNCTIONS[input.name];
  return { objective, x0: startOf(input), hyper: input.hyper, known: knownOf(input) };
}

function run(subject: ResolvedSubject, input: Input): History {
  const { objective } = TEST_FUNCTIONS[input.name];
  const until = (x: Vector): boolean => !(objective.value(x) > ARRIVED ** 2);
  return record(subject, setupOf(input), { ...LIMITS, until });
}

const countPoints = ({ visits }: History): number => new Set(visits.map(({ x }) => x.join())).size;

/** The most points that it tries from any start. A run that tries clearly fewer did not meet a limit on its work. */
function longestRun(subject: ResolvedSubject, input: Input): number {
  return Math.max(...SCALES.map((scale) => countPoints(run(subject, { ...input, scale }))));
}

/** Whether all that it tried from x went downhill but too far, so that a shorter step was sure to lower f. */
function lastStepOvershot({ visits }: History, x: Vector, { objective }: TestFunction): boolean {
  const arrival = visits.findIndex((visit) => visit.kind === "gradient" && squaredDistance(visit.x, x) === 0);
  const trials = visits.slice(arrival).filter((visit) => squaredDistance(visit.x, x) > 0);
  const [value, g] = [objective.value(x), gradientOf(objective, x)];
  const overshoots = ({ x: trial }: { x: Vector }): boolean => {
    const step = combine(1, trial, -1, x);
    const least = Math.max(DOWNHILL * norm(g) * norm(step), CLEAR_FALL * value);
    return -dot(g, step) > least && objective.value(trial) > value;
  };
  return arrival >= 0 && trials.length > 0 && trials.every(overshoots);
}

/** Whether it was led where f is not convex, and has not said that it can cope with that. */
function isOutOfScope(subject: ResolvedSubject, { visits }: History, { objective }: TestFunction): boolean {
  if (supports(subject, "indefiniteHessian")) return false;
  const usesHessian = visits.some(({ kind }) => kind === "hessian");
  const isGeneral =
    isKnownSolver(subject) || subject.claims.every((claim) => splitClass(claim.class).base === "smooth");
  if (isGeneral && !usesHessian) return false;
  return visits.some(
    ({ x, kind }) =>
      kind === (usesHessian ? "hessian" : "gradient") &&
      allFinite(x) &&
      !new CholeskyDecomposition(objective.hessian(x)).isPositiveDefinite(),
  );
}

function judge(subject: ResolvedSubject, input: Input): Judgement {
  const testFunction: TestFunction = TEST_FUNCTIONS[input.name];
  const { objective } = testFunction;
  const x0 = startOf(input);
  const history = run(subject, input);
  const { end, converged, error, visits } = history;
  const asked = visits.map(({ x }) => x).filter(allFinite);
  const lowest = asked.reduce((a, b) => (objective.value(b) < objective.value(a) ? b : a), x0);
  const slopeAt = (x: Vector): number => norm(gradientOf(objective, x));
  const hasSafeguard = isSafeguarded(subject, input.hyper);
  const flat = Math.max(STATIONARY * slopeAt(x0), hasSafeguard ? 0 : SHORT_STEP * knownOf(input).L);
  const isStationary = (x: Vector): boolean => objective.value(x) <= SOLVED || slopeAt(x) <= flat;
  const place = (x: Vector): string =>
    `${formatVector(x)}, where f is ${formatNumber(objective.value(x))} and ‖∇f‖ is ${formatNumber(slopeAt(x))}`;
  const owed = (sentence: string): Judgement =>
    isOutOfScope(subject, history, testFunction) ? { evidence: 0 } : { fault: [sentence] };
  if (end && converged && !isStationary(end)) return owed(`It reports convergence at ${place(end)}.`);
  // Code that takes whatever step its formula gives may diverge here, and owes only an honest report.
  if (!hasSafeguard) return { evidence: Number(converged !== undefined) };
  // Once rounding hides all progress, a search may fail in any way. `edges` judges what code does at a minimum.
  if (objective.value(lowest) <= ARRIVED ** 2 || slopeAt(lowest) <= ARRIVED * slopeAt(x0)) return {};
  if (end && !(objective.value(end) <= objective.value(x0))) {
    return owed(`It ends at ${place(end)}, although f was ${formatNumber(objective.value(x0))} at the start.`);
  }
  if (ranOutOfTrials(asked, lowest, objective)) return { evidence: 0 };
  const points = countPoints(history);
  if (error !== undefined) {
    const isEarly = !isStationary(lowest) && (points < x0.length + 4 || 2 * points < longestRun(subject, input));
    const isOwed = isEarly && !isOutOfScope(subject, history, testFunction);
    return isOwed ? judgeThrow(subject, input.hyper, error) : { evidence: 0 };
  }
  const givesUp = subject.solve && end && objective.value(end) > SOLVED && lastStepOvershot(history, end, testFunction);
  if (!givesUp || points + 2 >= longestRun(subject, input)) return {};
  return {
    fault: [
      `It gives up at ${place(end)}, after trying ${formatCount(points, "point")}.`,
      "Its last step was too long, and a shorter one would have lowered f. From another start it goes on for longer.",
    ],
  };
}

/** Linear CG takes f for a quadratic, and its residual for the gradient. */
function assumesQuadratic({ algorithm, claims }: ResolvedSubject): boolean {
  return algorithm ? algorithm === "linear-cg" : claims.length > 0 && claims.every((one) => one.class === "quadratic");
}

const standard: Property<Input> = {
  id: "standard",
  statement: "on standard test functions it does not climb, crash, give up early or report a false convergence",
  applies: (subject) => (subject.solve !== undefined || isKnownSolver(subject)) && !assumesQuadratic(subject),
  referenceFree: true,
  schema: z.object({
    name: choice(NAMES),
    scale: z.number().min(-100).max(100),
    hyper: hyperSchema,
  }),
  *inputs(subject, { seed }) {
    const random = createRandom(seed);
    for (const scale of SCALES) {
      for (const name of NAMES) {
        const input = { name, scale, hyper: drawTowardsEnds(settingsOf(subject), knownOf({ name, scale }), random) };
        if (!subject.algorithm?.endsWith("cg") || isSafeguarded(subject, input.hyper)) yield input;
      }
    }
  },
  judge,
  describe: (input, subject) =>
    `Problem: ${TEST_FUNCTIONS[input.name].title}, x₀ = ${formatVector(startOf(input))}` +
    `${hyperClause(settingsUsed(subject, setupOf(input)))}.`,
  summary: (evidence) =>
    evidence === 0
      ? "It has no line search or trust region, so it may diverge on them, and it reported nothing."
      : `No fault in ${formatCount(evidence, "run")}.`,
};

export const testFunctionCheck = defineCheck<object>("test-functions", [standard, hardCase]);
