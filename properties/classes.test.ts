import { fc, test } from "@fast-check/vitest";
import { classViolation, problems } from "ratecheck";
import { describe, expect } from "vitest";

const CLASSES = [
  "lipschitz-convex",
  "lipschitz-strongly-convex",
  "smooth-convex",
  "smooth-strongly-convex",
  "quadratic",
  "smooth",
  "constrained-lipschitz-convex",
  "constrained-smooth-convex",
  "constrained-smooth-strongly-convex",
  "composite-smooth-convex",
];
const settings = { seed: 7, numRuns: 150, unbiased: true };
const distance = (a, b) => Math.hypot(...a.map((ai, i) => ai - b[i]));

/** A feasible point at about 10^−decades·R from the minimiser. */
const point = fc.tuple(fc.integer({ min: 1, max: 1000 }), fc.nat(5)).map(([phase, decades]) => (problem) => {
  const reach = (2 * distance(problem.x0, problem.minimizer)) / 10 ** decades / Math.sqrt(problem.x0.length);
  const x = problem.minimizer.map((centre, i) => centre + reach * Math.sin(phase * (i + 1) ** 2));
  return problem.project?.(x) ?? x;
});

describe.each(CLASSES)("class-inequalities: %s", (name) => {
  test.prop([problems(name), point, point], settings)("generated problems stay in the class", (problem, x, y) => {
    expect(classViolation(problem, x(problem), y(problem))).toBeUndefined();
    expect(classViolation(problem, problem.x0, x(problem))).toBeUndefined();
  });

  test.prop([problems(name)], settings)("the minimiser and the radius are right", (problem) => {
    const { x0, minimizer, constants } = problem;
    const radius = distance(x0, minimizer);
    expect(radius / (constants.radius ?? radius)).toBeCloseTo(1, 9);
    expect(problem.gap(x0)).toBeLessThan(Number.POSITIVE_INFINITY);
    expect(problem.gap(minimizer)).toBeLessThanOrEqual(1e-10 * (constants.lipschitz ?? constants.L * radius) * radius);
    if (!constants.L) return;
    // A minimiser is a fixed point of the proximal gradient step.
    const g = minimizer.slice();
    problem.gradient(minimizer, g);
    const moved = minimizer.map((x, i) => x - g[i] / constants.L);
    const back = problem.prox?.(moved, 1 / constants.L) ?? problem.project?.(moved) ?? moved;
    expect(distance(back, minimizer)).toBeLessThan(1e-10 * radius);
  });
});

describe("class-inequalities: the test can fail", () => {
  const caught = (name, change) =>
    fc.check(
      fc.property(problems(name, { maxDimension: 3 }), point, point, (problem, x, y) => {
        const wrong = { ...problem, constants: { ...problem.constants, ...change(problem.constants) } };
        return classViolation(wrong, x(problem), y(problem)) === undefined;
      }),
      { ...settings, endOnFailure: true },
    ).failed;

  test("an L that is 2% too small", () => {
    expect(caught("smooth-convex", ({ L }) => ({ L: 0.98 * L }))).toBe(true);
  });
  test("a G that is 2% too small", () => {
    expect(caught("lipschitz-convex", ({ lipschitz }) => ({ lipschitz: 0.98 * lipschitz }))).toBe(true);
  });
  test("Definition 8 as printed, which has μ for μ/2", () => {
    expect(caught("smooth-strongly-convex", ({ mu }) => ({ mu: 2 * mu }))).toBe(true);
  });
});

test.prop([problems("smooth", { maxDimension: 8, maxShift: 0 }), point], settings)(
  "Hessians are derivatives of gradients",
  (problem, at) => {
    const x = at(problem);
    const [g, ahead, behind] = [0, 1, -1].map((side) => {
      const out = x.slice();
      problem.gradient(
        x.map((xi, i) => xi + (i === 0 ? side * 1e-7 * Math.hypot(...x) : 0)),
        out,
      );
      return out;
    });
    const step = 1e-7 * Math.hypot(...x);
    // Across a kink, the two one-sided differences disagree.
    fc.pre(
      distance(
        ahead.map((a, i) => a - g[i]),
        g.map((gi, i) => gi - behind[i]),
      ) <
        1e-4 * step * problem.constants.L,
    );
    const column = ahead.map((a, i) => (a - behind[i]) / (2 * step));
    expect(distance(column, problem.hessian(x)[0])).toBeLessThan(1e-3 * problem.constants.L);
  },
);

test("generators span the stated ranges", () => {
  const sample = fc.sample(problems("smooth-strongly-convex"), { ...settings, numRuns: 600 });
  const decades = (values) => Math.log10(Math.max(...values) / Math.min(...values));
  for (const key of ["L", "mu", "radius"]) expect(decades(sample.map((p) => p.constants[key]))).toBeGreaterThan(7.8);
  expect(Math.max(...sample.map(({ constants }) => constants.L / constants.mu))).toBeGreaterThan(9e5);
  expect(decades(sample.map(({ x0 }) => x0.length))).toBeGreaterThan(Math.log10(190));
});
