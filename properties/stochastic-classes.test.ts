import { fc, test } from "@fast-check/vitest";
import { boundProperty, builtIn, classViolation, createRandom, problems } from "ratecheck";
import { describe, expect } from "vitest";
import { BASE_CLASSES } from "../src/contract/classes.js";

const settings = { seed: 5, numRuns: 40, unbiased: true };
const small = { maxDimension: 6, maxShift: 10 };
const length = (v) => Math.hypot(...v);
const minus = (a, b) => a.map((ai, i) => ai - b[i]);
const meanOf = (vectors) => vectors[0].map((_, i) => vectors.reduce((sum, v) => sum + v[i], 0) / vectors.length);
const meanSquare = (vectors) => vectors.reduce((sum, v) => sum + length(v) ** 2, 0) / vectors.length;

function gradientOf(problem, x) {
  const g = x.slice();
  problem.gradient(x, g);
  return g;
}

/** A feasible point at about 10^−decades·R from the minimiser. */
const point = fc.tuple(fc.integer({ min: 1, max: 1000 }), fc.nat(3)).map(([phase, decades]) => (problem) => {
  const reach = length(minus(problem.x0, problem.minimizer)) / 10 ** decades;
  const x = problem.minimizer.map((centre, i) => centre + reach * Math.sin(phase * (i + 1) ** 2));
  return problem.project?.(x) ?? x;
});

describe.each(BASE_CLASSES)("stochastic-%s", (base) => {
  const DRAWS = 400;
  test.prop([problems(`stochastic-${base}`, small), point], { ...settings, numRuns: 15 })(
    "f is in its class, and gradients are unbiased, with variance σ² and mean square at most G²",
    (problem, at) => {
      const x = at(problem);
      expect(classViolation(problem, problem.x0, x)).toBeUndefined();
      const { noise, lipschitz = Infinity } = problem.constants;
      const [oracle, exact] = [problem.oracle(createRandom(1)), gradientOf(problem, x)];
      const errors = Array.from({ length: DRAWS }, () => minus(oracle.gradient(x), exact));
      expect(length(meanOf(errors))).toBeLessThan((4 * noise) / Math.sqrt(DRAWS));
      expect(Math.abs(meanSquare(errors) / noise ** 2 - 1)).toBeLessThan(0.25);
      expect(Math.hypot(length(exact), noise)).toBeLessThanOrEqual(lipschitz * (1 + 1e-12));
    },
  );
});

describe.each(BASE_CLASSES)("finite-sum-%s", (base) => {
  const sums = problems(`finite-sum-${base}`, small);
  const termsOf = (problem) => {
    const oracle = problem.oracle(createRandom(1));
    return Array.from({ length: problem.constants.terms }, (_, i) => oracle.term(i));
  };

  test.prop([sums, point, point], settings)("the sum and each term are in the class", (problem, x, y) => {
    expect(classViolation(problem, x(problem), y(problem))).toBeUndefined();
    for (const term of termsOf(problem)) {
      const valueSize = Math.abs(term.value(problem.minimizer)) + problem.constants.noise * length(problem.x0);
      const one = { ...problem, valueSize, value: term.value, gradient: (z, out) => out.set(term.gradient(z)) };
      expect(classViolation(one, x(problem), y(problem))).toBeUndefined();
    }
  });

  test.prop([sums, point], settings)("f is the mean of its terms, and the gap is f − f*", (problem, at) => {
    const [x, terms] = [at(problem), termsOf(problem)];
    const gradients = terms.map((term) => term.gradient(x));
    const size = Math.sqrt(meanSquare(gradients));
    expect(length(minus(meanOf(gradients), gradientOf(problem, x)))).toBeLessThanOrEqual(1e-12 * size);
    const values = terms.map((term) => term.value(x));
    const rounding = 1e-10 * (length(values) + Math.abs(problem.value(problem.minimizer)) + size * length(problem.x0));
    expect(Math.abs(meanOf(values.map((value) => [value]))[0] - problem.value(x))).toBeLessThanOrEqual(rounding);
    expect(Math.abs(problem.value(x) - problem.value(problem.minimizer) - problem.gap(x))).toBeLessThanOrEqual(
      rounding,
    );
    expect(problem.gap(x)).toBeGreaterThanOrEqual(0);
  });

  test.prop([sums], settings)("σ is the spread of the terms' gradients at the minimiser", (problem) => {
    const { minimizer, constants } = problem;
    const mean = gradientOf(problem, minimizer);
    const spread = Math.sqrt(meanSquare(termsOf(problem).map((term) => minus(term.gradient(minimizer), mean))));
    expect(spread / constants.noise).toBeCloseTo(1, 8);
    if (constants.L) expect(length(mean)).toBeLessThan(1e-12 * constants.noise);
  });
});

test("the finite sums include least squares, logistic regression and the SVM", () => {
  const described = (name) => fc.sample(problems(name, small), settings).map((problem) => problem.describe());
  expect(described("finite-sum-smooth-convex").join()).toMatch(/least squares/);
  expect(described("finite-sum-smooth-convex").join()).toMatch(/logistic regression/);
  expect(described("finite-sum-lipschitz-convex").join()).toMatch(/support vector machine/);
});

for (const name of ["sgd", "mini-batch"]) {
  const random = ({ bound, class: kind }) => bound && /^(stochastic|finite-sum)-/.test(kind);
  for (const claim of builtIn(name).claims.filter(random)) {
    const holdsOn = boundProperty(name, claim);
    test.prop([problems(claim.class, small), fc.constantFrom(1, 3, 30)], { ...settings, numRuns: 20 })(
      `${claim.id}: ${name} meets ${claim.bound} in expectation`,
      (problem, steps) => {
        expect(holdsOn(problem, { steps })).toMatchObject({ verdict: "holds" });
      },
    );
  }
}

test("the property fails for SGD held to the bound of exact gradients", () => {
  const claim = { class: "stochastic-smooth-convex", hyper: { learningRate: "1 / L" }, bound: "L R^2 / (4 t + 2)" };
  const holdsOn = boundProperty("sgd", claim);
  const holds = (problem) => holdsOn(problem, { steps: 20 }).verdict !== "refuted";
  const property = fc.property(problems(claim.class, small), holds);
  expect(() => fc.assert(property, { seed: 5, endOnFailure: true })).toThrow(/noise.*sigma = /);
});
