import fc from "fast-check";
import { expect, test } from "vitest";
import { createRandom } from "../src/math/random.js";
import { drawInstance } from "../src/problems/parts/instance.js";
import { questionFrom } from "../src/problems/parts/question.js";
import { settingOf } from "../src/problems/parts/setting.js";
import { analyzeSum } from "../src/worst-case/sums/analyze.js";
import { readRun } from "../src/worst-case/sums/real-run.js";
import { mix } from "../test/sums/methods.js";

const forward = (f, y, step) => mix(1, y, -step, f.gradient(y));
const backward = (f, y, step) => f.resolvent(y, step);
const both = (f, y, step) => f.resolvent(forward(f, y, step), step);
const reflected = (f, y, step) => {
  const first = f.part(0).resolvent(y, step);
  return mix(1, y, 1, f.part(1).resolvent(mix(2, first, -1, y), step), -1, first);
};
const twoRuns = { start: "|x0 - x0'|^2", measure: "|x - x'|^2" };
const distance = { metric: "distance-squared" };

/** Each question, the step that a method repeats on it, and whether its inequalities are exact. */
const QUESTIONS = [
  [{ class: "nonexpansive" }, (f, y, step) => mix(1 - step / 2, y, step / 2, f.operator(y)), true],
  [{ class: "contractive(rho=0.7)" }, (f, y) => f.operator(y), true],
  [{ class: "monotone" }, backward, true],
  [{ class: "strongly-monotone(mu=0.3)", ...distance }, backward, true],
  [{ class: "cocoercive(beta=0.8)" }, forward, true],
  [{ class: "lipschitz-operator(L=0.5)", ...distance }, forward, true],
  [{ class: "convex" }, backward, true],
  [{ class: "strongly-convex(mu=0.2)" }, backward, true],
  [{ class: "quadratic-upper-bound(L=1)" }, forward, true],
  [{ class: "smooth-convex(L=1) + convex" }, both, true],
  [{ class: "smooth-strongly-convex(L=1, mu=0.1) + convex-set" }, both, true],
  [{ class: "lipschitz-convex(G=1) + compact-set(D=1)" }, both, true],
  [
    { class: "smooth-convex(L=1) + compact-set(D=2)", start: "gap" },
    (f, y) => mix(0.6, y, 0.4, f.linearMinimizer(f.gradient(y))),
    true,
    "still",
  ],
  [{ class: "cocoercive(beta=1) + monotone", ...distance }, both, true],
  [{ class: "smooth-convex(L=1, relativeError=0.2)" }, forward, true],
  [
    { class: "mean-of-smooth-strongly-convex(L=1, mu=0.1, n=2, sigma=0.5)", ...distance },
    (f, y, step) => forward(f.sample(), y, step),
    true,
  ],
  [{ class: "cocoercive(beta=1) + strongly-monotone(mu=0.5)", ...twoRuns }, reflected, false],
  [{ class: "lipschitz-monotone(L=1)" }, forward, false],
  [{ class: "lipschitz-strongly-monotone(L=1, mu=0.3) + convex-set", ...distance }, both, false],
  [{ class: "restricted-secant(L=1, mu=0.3)", ...distance }, forward, false],
  [{ class: "lojasiewicz(L=1, mu=0.3)" }, forward, false],
  [{ class: "stochastic-smooth-convex(L=1, sigma=0.5)" }, forward, false],
  [
    { class: "finite-sum-smooth-strongly-convex(L=1, mu=0.1, n=2, sigma=1)", ...distance },
    (f, y, step) => forward(f.sample(), y, step),
    false,
  ],
];

const within = (min, max) => fc.integer({ min: 1000 * min, max: 1000 * max }).map((value) => value / 1000);
const steps = fc.array(fc.record({ step: within(0.2, 1.6), momentum: within(-0.3, 0.7), anchor: within(0, 0.4) }), {
  minLength: 1,
  maxLength: 3,
});

test.each(QUESTIONS)(
  "on %j, a random method's witness meets its bound, and no run passes it",
  (stated, apply, isExact, still) => {
    fc.assert(
      fc.property(steps, fc.nat(), (weights, seed) => {
        const subject = {
          name: "random",
          *method(x0, f) {
            let [x, before] = [x0, x0];
            for (const { step, momentum, anchor } of weights) {
              const push = still ? 0 : momentum;
              [x, before] = [apply(f, mix(1 + push - anchor, x, -push, before, anchor, x0), step), x];
              yield x;
            }
          },
        };
        const question = questionFrom({ ...stated, hyper: { R: 1 } }, weights.length);
        const { upper, lower } = analyzeSum(subject, question, 1, false);
        expect(upper).toBeLessThan(Number.POSITIVE_INFINITY);
        if (isExact) expect(lower / upper).toBeGreaterThan(1 - 1e-5);
        const [setting, random] = [settingOf(question), createRandom(seed)];
        const reached = Array.from({ length: 40 }, () =>
          readRun(subject, setting, drawInstance(setting, random), (run) => run.measure()),
        );
        const values = reached.flatMap((measure) => (measure ? measure.value - measure.error : []));
        expect(Math.max(...values)).toBeGreaterThan(0);
        expect(Math.max(...values)).toBeLessThanOrEqual(upper * (1 + 1e-8));
      }),
      { seed: 1, numRuns: Number(process.env.RATECHECK_SUM_METHODS ?? 6) },
    );
  },
);
