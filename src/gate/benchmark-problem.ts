import { type ClassName, formulaScope, type Known } from "../contract/classes.js";
import { type Hyper, type HyperSpec, resolveHyper } from "../contract/hyper.js";
import { isOptimizer, type Line, type Oracle, type Point, type Subject } from "../contract/subject.js";
import type { Run } from "../execute/drive.js";
import { startSchedule, startTransform } from "../execute/instance.js";
import { fitRank } from "../execute/shapes.js";
import { createRandom } from "../math/random.js";
import { addScaled, allFinite, dot, type Vector } from "../math/vector.js";
import { buildProblem } from "../problems/build.js";
import { oracleOf, type Problem } from "../problems/problem.js";
import { FAMILIES, plainSpec, type TermFamily } from "../problems/spec.js";
import { settingsWith } from "../scenarios/settings.js";
import { probePath } from "../subjects/probe.js";
import type { ResolvedSubject } from "../subjects/resolved.js";

// A fixed list of problems on which any subject can be run in a closed loop. Baselines depend on every number here.

const DIMENSION = 6;
/** The step of the plain descent that a transform is put in front of. */
const TRANSFORMED_RATE = 0.5;
/** The standard deviation of the noise on each coordinate of an update rule's gradients. */
const NOISE = 0.003;

/** Step t of gradient descent, as a part of an optimizer shapes it. */
type Descent = (x: Vector, g: Vector, t: number) => [rate: number, direction: Point];

function scheduledDescent(subject: Subject, hyper: Hyper, f: Oracle): Descent {
  const schedule = startSchedule(subject, hyper);
  return (x, g, t) => [schedule(t, f.value(x)), g];
}

function transformedDescent(subject: Subject, hyper: Hyper): Descent {
  const transform = startTransform(subject, hyper, [fitRank([DIMENSION], subject.ranks?.[0] || 1, "first")]);
  return (_x, g) => [TRANSFORMED_RATE, transform(g)];
}

function searchedDescent(subject: Subject, hyper: Hyper, f: Oracle): Descent {
  const search = subject.lineSearch?.(hyper);
  return (x, g) => {
    const at = (a: number): Vector => addScaled(x.slice(), -a, g);
    const line: Line = { value: (a) => f.value(at(a)), slope: (a) => -dot(f.gradient(at(a)), g) };
    // A line search owes no step where there is next to no slope. Baselines score no answer as the plain step.
    return [dot(g, g) > 1e-12 ? (search?.(line) ?? TRANSFORMED_RATE) : 0, g];
  };
}

/** An optimizer as it is. A schedule, transform or line search inside plain gradient descent. */
export function asOptimizer(subject: ResolvedSubject): Subject {
  if (isOptimizer(subject)) return subject;
  const start = subject.schedule ? scheduledDescent : subject.transform ? transformedDescent : searchedDescent;
  return {
    name: subject.name,
    *method(x, f, _, hyper) {
      const descent = start(subject, hyper, f);
      for (let t = 0; ; t++) {
        const [rate, direction] = descent(x, f.gradient(x), t);
        yield addScaled(x, -rate, direction);
      }
    },
  };
}

const CLASSES: readonly ClassName[] = [
  "smooth-strongly-convex",
  "smooth-convex",
  "constrained-smooth-strongly-convex",
  "composite-smooth-strongly-convex",
];
const PROBE_STEPS = 2;

export interface BenchmarkSpec {
  /** The seed, which also picks the class and the family unless they are given. */
  index: number;
  steps: number;
  class?: ClassName;
  family?: TermFamily;
  scale?: number;
  kappa?: number;
  dimension?: number;
  /** The distance of the minimiser from the origin. */
  shift?: number;
  /** Settings that replace the subject's mid-range ones. */
  fixed?: HyperSpec;
}

export interface Benchmark {
  problem: Problem;
  run: Run;
}

/**
 * Problems alternate between the first two classes. Code that cannot run on one, for want of μ or of a projection,
 * gets the first that it can run on. Its claims play no part, so that editing them changes no problem.
 */
export function benchmarkProblem(subject: ResolvedSubject, spec: BenchmarkSpec): Benchmark {
  if (spec.class) return benchmarkOn(spec.class, subject, spec);
  const runsOn = (name: ClassName): boolean => {
    const path = probePath(asOptimizer(subject), benchmarkOn(name, subject, { ...spec, steps: PROBE_STEPS }).run);
    return path.length > 0 && path.every(allFinite);
  };
  return benchmarkOn([CLASSES[spec.index % 2], ...CLASSES].find(runsOn) ?? CLASSES[0], subject, spec);
}

function benchmarkOn(name: ClassName, subject: ResolvedSubject, spec: BenchmarkSpec): Benchmark {
  const { index, steps, scale = 1, kappa = 100, shift = 0.5, dimension = DIMENSION } = spec;
  const families = FAMILIES["smooth-convex"];
  const family = spec.family ?? families[index % families.length];
  const terms = [{ family, strength: 1, spread: 0.3 * kappa, width: 0.3 }];
  const problem = buildProblem(
    plainSpec(name, family, { dimension, scale, kappa, rotated: true, shift, seed: index, terms }),
  );
  const known: Known = {
    L: scale,
    mu: scale / kappa,
    lipschitz: scale,
    radius: 1,
    noise: NOISE,
    terms: 1,
    horizon: steps,
    ...problem.constants,
  };
  const { hyper, learningRateAt } = resolveHyper(
    { ...settingsWith(subject), ...spec.fixed },
    formulaScope(known),
    () => 0.5,
  );
  const exact = oracleOf(problem, index);
  const random = createRandom(index);
  const noisy = (): Oracle => {
    const noise = problem.x0.map(() => NOISE * random.normal());
    return { ...exact, gradient: (x) => addScaled(exact.gradient(x), 1, noise) };
  };
  const oracle = { ...exact, sample: subject.create ? noisy : () => exact, term: () => exact };
  const granted = { ...known, mu: problem.constants.mu };
  // A schedule may end with its `steps`.
  const length = subject.schedule ? Math.min(steps, (hyper as Partial<Hyper>).steps ?? steps) : steps;
  return {
    problem,
    run: { x0: problem.x0, oracle, known: granted, hyper, learningRateAt, steps: length, count: "iterations" },
  };
}
