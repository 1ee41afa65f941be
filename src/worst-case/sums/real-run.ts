import { type Subject, UNIT_ROUNDOFF } from "../../contract/subject.js";
import { tryRunning } from "../../execute/blame.js";
import { createRandom } from "../../math/random.js";
import { addScaled, copyOf, dot, norm, scale, squaredDistance, type Vector } from "../../math/vector.js";
import { type Algebra, Evaluator, NothingYielded } from "../../problems/parts/evaluate.js";
import type { Instance } from "../../problems/parts/instance.js";
import { sidesOf } from "../../problems/parts/notation.js";
import { Unanswerable } from "../../problems/parts/part-class.js";
import { RealSum } from "../../problems/parts/real-sum.js";
import type { Setting } from "../../problems/parts/setting.js";
import { runPaths, type Script } from "./paths.js";
import { Expectation, yieldsOf } from "./pool.js";
import { precisionOn } from "./precision.js";

/** A number, and how far rounding may have moved it. */
export interface Rounded {
  value: number;
  error: number;
}

interface RoundedVector {
  x: Vector;
  error: number;
  /** How many results each term's resolvent had given when the code yielded it. */
  seen?: number[];
}

/** A member solves a small quadratic program for each answer, and is right to about this share of its size. */
const MEMBER_ROUNDOFF = 2e-15;
/** A point is in a set if it is this near. An away step divides by a small weight, which can cost half of the digits. */
const NEARLY_INSIDE = 1e-8;
/** A point is a resolvent's result if it is within this many roundings of it. */
const SAME_POINT = 8;
/** A point that the code yields is among this many of a resolvent's last results, or else is taken to be none of them. */
const RECENT_RESULTS = 64;

function realAlgebra(setting: Setting, problem: RealSum, roundoff: () => number): Algebra<RoundedVector, Rounded> {
  const { terms, unit } = setting;
  const { members, solution, size } = problem;
  const steepest = (term: number, { x, error }: RoundedVector): number => {
    const { curvature, jump = 0 } = members[term];
    return (
      unit * (size * (norm(problem.tilts[term]) + jump) + curvature * (Math.sqrt(squaredDistance(x, solution)) + error))
    );
  };
  const ownError = (x: Vector): number => MEMBER_ROUNDOFF * (norm(x) + size);
  return {
    solution: { x: solution, error: 0 },
    constant: (value) => ({ value, error: 0 }),
    mixVectors: (a, u, b, v) => ({
      x: addScaled(scale(copyOf(u.x), a), b, v.x),
      error: Math.abs(a) * u.error + Math.abs(b) * v.error,
    }),
    mixScalars: (a, s, b, r) => ({
      value: (a && a * s.value) + (b && b * r.value),
      error: (a && Math.abs(a) * s.error) + (b && Math.abs(b) * r.error),
    }),
    inner: (u, v) => ({ value: dot(u.x, v.x), error: u.error * norm(v.x) + v.error * norm(u.x) + u.error * v.error }),
    value(term, point) {
      const value = problem.value(term, point.x);
      const error = point.error + ownError(point.x);
      if (terms[term].class.kind !== "set") return { value, error: error * steepest(term, point) };
      return {
        value: value <= error + 1e3 * ownError(point.x) + NEARLY_INSIDE * size ? 0 : Number.POSITIVE_INFINITY,
        error: 0,
      };
    },
    element(term, point) {
      const { x, error, seen } = point;
      const { multivalued, oracles } = terms[term].class;
      if (multivalued && x !== solution) {
        const results = problem.resolved[term];
        const end = seen?.[term] ?? results.length;
        const near = (SAME_POINT * roundoff() * (norm(x) + size)) ** 2;
        const isSame = (result: { x: Vector }): boolean => !(squaredDistance(result.x, x) > near);
        const found = results.slice(Math.max(0, end - RECENT_RESULTS), end).findLast(isSame);
        if (found) return { x: found.g, error: (2 * error + ownError(x)) / found.step };
        if (!oracles.includes("image")) return undefined;
      }
      const g = problem.element(term, x);
      return { x: g, error: unit * members[term].curvature * (error + ownError(x)) + MEMBER_ROUNDOFF * norm(g) };
    },
    resolvent(term, z, step) {
      const x = problem.resolvent(term, z.x, step);
      return { x, error: z.error + ownError(z.x), seen: problem.resolved.map(({ length }) => length) };
    },
  };
}

/** The real code on one problem. */
export class RealRun {
  readonly problem: RealSum;
  readonly instance: Instance;
  private readonly setting: Setting;
  private readonly subject: Subject;
  private readonly algebra: Algebra<RoundedVector, Rounded>;
  private roundoff = MEMBER_ROUNDOFF;
  private expectation?: Expectation<RoundedVector, Rounded>;

  constructor(subject: Subject, setting: Setting, instance: Instance) {
    this.subject = subject;
    this.setting = setting;
    this.instance = instance;
    this.problem = new RealSum(setting, instance);
    this.algebra = realAlgebra(setting, this.problem, () => this.roundoff);
  }

  /** The value of the question's start. The code is run for it only if it must be. */
  start(text: string): number {
    // An operator's member takes its scale from the first resolvent that is asked of it, which must be the code's.
    const asksOperator =
      /prox|resolvent/.test(text) && this.setting.terms.some((term) => term.class.kind === "operator");
    const x = this.problem.answer({ oracle: "start", term: 0, at: [], name: "x" }, "0 x");
    const read = (name: string, t: number, other: boolean) =>
      name === "x" && t === 0 && !other ? { vector: { x, error: 0 } } : undefined;
    const ofStartAlone = (): Rounded =>
      new Evaluator(this.setting, this.algebra).scalar(text, { names: () => [], read }, 0);
    return ((!asksOperator && tryRunning(ofStartAlone)) || this.formulas().of(text, 0)).value;
  }

  /** The measure after t steps. A value that is not a number counts as infinite. */
  measure(t = this.setting.question.steps): Rounded {
    const all = this.formulas().measured(this.setting.question, t);
    const least = all.reduce((a, b) => (b.value < a.value || Number.isNaN(a.value) ? b : a));
    return Number.isNaN(least.value) || least.value === Number.POSITIVE_INFINITY
      ? { value: Number.POSITIVE_INFINITY, error: 0 }
      : least;
  }

  formulas(): Expectation<RoundedVector, Rounded> {
    this.expectation ??= this.run();
    return this.expectation;
  }

  private run(): Expectation<RoundedVector, Rounded> {
    const { problem, setting, subject, algebra } = this;
    const marks = new Map<unknown, { extent: number; seen: number[] }>();
    const random = createRandom(1);
    const length = norm(problem.solution) + problem.size;
    // Rounding is relative to the longest point that the code has handled so far.
    let extent = length;
    let isSingle = true;
    const script: Script = {
      answer(call, key) {
        if (call.name === "x") extent = length;
        const answer = problem.answer(call, key);
        if (call.oracle !== "linearMinimizer")
          extent = Math.max(extent, norm(call.weights ? answer : (call.at[0] ?? answer)));
        return answer;
      },
      value: (term, x) => problem.value(term, x) + problem.optimum,
      drawsSigns: true,
      random: random.uniform,
      optimum: () => problem.optimum,
      observe(named) {
        isSingle &&= (named.x as Vector).every((entry) => Math.fround(entry) === entry);
        const mark = { extent, seen: problem.resolved.map((results) => results.length) };
        for (const point of Object.values(named)) if (typeof point === "object") marks.set(point, mark);
      },
    };
    const paths = runPaths(subject, setting, script);
    this.roundoff = Math.max(
      MEMBER_ROUNDOFF,
      problem.inaccuracy,
      UNIT_ROUNDOFF[subject.precision ?? (isSingle ? "float32" : precisionOn(subject, setting))],
    );
    const vectorOf = (x: Vector, t: number): RoundedVector => {
      const { extent = length, seen } = marks.get(x) ?? {};
      // Momentum can add up the roundings of t steps like t².
      return { x, seen, error: t === 0 ? 0 : 2 * this.roundoff * (t + 1) ** 2 * Math.max(extent, norm(x)) };
    };
    const yields = paths.map((path) => ({ probability: path.probability, yields: yieldsOf(path, vectorOf) }));
    return new Expectation(algebra, new Evaluator(setting, algebra), yields);
  }
}

/** A start or a condition may be passed by this share of R², which is the accuracy of a solved program. */
const SLACK = { start: 1e-9, given: 1e-7 };
const MAX_RESIZINGS = 4;

/**
 * The code on the instance, resized so that its start is R². It gives nothing if no size allows the start,
 * or if a condition fails.
 */
function runWithin(subject: Subject, setting: Setting, instance: Instance): RealRun | undefined {
  const { start, given = [], steps } = setting.question;
  const allowed = setting.scope.R ** 2;
  let run = new RealRun(subject, setting, instance);
  for (let resizing = 0; start; resizing++) {
    const share = run.start(start) / allowed;
    if (share <= 1 + SLACK.start && (resizing > 0 || share > 1 - SLACK.start || share < 1e-12)) break;
    if (!Number.isFinite(share) || resizing === MAX_RESIZINGS) return undefined;
    // Most starts grow as the square of the size, and the gap of a Lipschitz function in proportion to it.
    const size = run.instance.size / (resizing === 0 ? Math.sqrt(share) : share);
    run = new RealRun(subject, setting, { ...instance, size });
  }
  const formulas = run.formulas();
  return given.flatMap(sidesOf).every((side) => formulas.of(side, steps).value <= SLACK.given * allowed)
    ? run
    : undefined;
}

/** What `read` makes of the run, or nothing if there is no run or the problem cannot answer the code. */
export function readRun<T>(
  subject: Subject,
  setting: Setting,
  instance: Instance,
  read: (run: RealRun) => T,
): T | undefined {
  try {
    const run = runWithin(subject, setting, instance);
    return run && read(run);
  } catch (error) {
    if (error instanceof Unanswerable || error instanceof NothingYielded) return undefined;
    throw error;
  }
}
