import fc from "fast-check";
import { expect, test } from "vitest";
import { dot, norm, squaredDistance } from "../../src/math/vector.js";
import { verifyCertificate, worstCase } from "../../src/run/worst-case.js";
import { WORST_CASE_CLASSES } from "../../src/worst-case/question.js";
import { memberOf } from "../../src/worst-case/witness-function.js";
import { accelerated } from "./methods.js";

// Small integers make repeated and collinear points common, which are the hard cases of the inner problem.
const entry = fc.oneof(
  fc.integer({ min: -2, max: 2 }),
  fc.integer({ min: -300, max: 300 }).map((k) => k / 101),
);
const vector = fc.array(entry, { minLength: 3, maxLength: 3 });
const rows = fc.array(fc.tuple(vector, entry), { maxLength: 8 });
const witnesses = fc.tuple(vector, rows, rows).map(([x0, corners, faces]) => ({
  x0,
  envelope: { points: corners.map(([point]) => point), heights: corners.map(([, height]) => height) },
  pieces: { slopes: faces.map(([slope]) => slope), drops: faces.map(([, drop]) => drop) },
}));
const point = vector.map((x) => Float64Array.from(x));
const minus = (a, b) => a.map((ai, i) => ai - b[i]);
const questionOn = (name) => ({
  class: name,
  steps: 1,
  mu: name.includes("strongly") ? 0.2 : 0,
  start: { distance: 1, gap: 0 },
});
const forAll = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 300 });

test.each(WORST_CASE_CLASSES.filter((name) => !name.startsWith("co")))("any numbers give a member of %s", (name) => {
  const question = questionOn(name);
  forAll(witnesses, point, point, (witness, x, y) => {
    const f = memberOf(question, witness);
    const [gx, gy] = [x, y].map((at) => {
      const g = new Float64Array(3);
      f.gradient(at, g);
      return g;
    });
    const above = f.value(y) - f.value(x) - dot(gx, minus(y, x));
    const half = squaredDistance(x, y) / 2;
    expect(above).toBeGreaterThan((name === "smooth" ? -1 : question.mu) * half - 1e-10);
    if (name === "lipschitz-convex") expect(norm(gx)).toBeLessThan(1 + 1e-15);
    else expect(Math.max(above - half, squaredDistance(gx, gy) - 2 * half)).toBeLessThan(1e-10);
    expect([f.gap(new Float64Array(3)), f.gap(x) > -1e-12, norm(f.x0) < 1 + 1e-15]).toEqual([0, true, true]);
  });
});

test("the prox of a witness minimises its definition", () => {
  forAll(witnesses, point, point, (witness, z, other) => {
    const { prox, gap, value } = memberOf(questionOn("composite-smooth-convex"), witness);
    const cost = (x) => 0.7 * (gap(x) - value(x)) + squaredDistance(x, z) / 2;
    const x = prox(z, 0.7);
    expect(cost(x) + squaredDistance(x, other) / 2).toBeLessThan(cost(other) + 1e-10);
  });
});

test("the projection of a witness is the nearest feasible point", () => {
  forAll(witnesses, point, point, entry, (witness, a, b, depth) => {
    const { project, gap } = memberOf(questionOn("constrained-smooth-convex"), witness);
    const z = Float64Array.of(...a, depth * 1e5);
    const [x, other] = [project(z), project(Float64Array.of(...b, -1))];
    expect(Number.isFinite(gap(x))).toBe(true);
    expect(dot(minus(z, x), minus(other, x))).toBeLessThan(1e-9 * (1 + Math.abs(x[3] * z[3])));
  });
});

test("proof and witness meet, for any method, class, measure and start", async () => {
  const settings = fc.record({
    class: fc.constantFrom(...WORST_CASE_CLASSES),
    steps: fc.integer({ min: 1, max: 6 }),
    metric: fc.constantFrom("gap", "distance-squared", "gradient-squared"),
    iterate: fc.constantFrom("last", "best", "average", "weighted-average", "average-value"),
    start: fc.constantFrom("distance", "gap"),
  });
  const [steps, momenta] = [fc.constantFrom(0.3, 1, 1.5, 2.5), fc.constantFrom(0, 0.3, 0.9)];
  await fc.assert(
    fc.asyncProperty(settings, steps, momenta, async (options, step, momentum) => {
      const { metric, start } = options;
      const split = options.class.startsWith("co");
      const mu = /strongly|quadratic/.test(options.class) ? 0.1 : undefined;
      fc.pre(!(metric === "gradient-squared" && (split || options.class === "lipschitz-convex")));
      fc.pre(!(start === "gap" && (split || (metric === "distance-squared" && !mu))));
      // The inequalities of these two are necessary but not sufficient.
      fc.pre(options.class !== "lipschitz-strongly-convex");
      fc.pre(!(options.class === "quadratic" && /best|value/.test(options.iterate)));
      const subject = accelerated("any", { step: () => step, momentum: () => momentum });
      expect((await worstCase(subject, { ...options, mu, window: split ? "after" : "all" })).status).toBe("exact");
    }),
    { seed: 1, numRuns: 80 },
  );
});

test("a worst case of 1e-18 keeps its relative accuracy", async () => {
  const { upper } = await worstCase("gd", {
    class: "smooth-strongly-convex",
    mu: 0.6,
    steps: 15,
    metric: "distance-squared",
  });
  expect(upper * 4 ** 30).toBeCloseTo(1, 6);
});

test("on quadratics the worst case is a polynomial's maximum, which may lie inside the interval", async () => {
  // λ(1 − λ)^(2N)/2 is largest at λ = 1/(2N + 1).
  const worst = await worstCase("gd", { class: "quadratic", mu: 0.001, steps: 10, hyper: { learningRate: "1 / L" } });
  expect(worst).toMatchObject({ status: "exact", upper: expect.closeTo((20 / 21) ** 20 / 42, 8) });
  expect(worst.witness.curvatures[0]).toBeCloseTo(1 / 21, 3);
  expect((await verifyCertificate(worst.certificate, "gd")).verdict).toBe("certified");
  worst.certificate.cases[0].upper *= 1 - 1e-6;
  expect((await verifyCertificate(worst.certificate)).verdict).toBe("refuted");
});

test("on lipschitz-strongly-convex a run stays under a proved bound, which is under the textbook's", async () => {
  const options = { class: "lipschitz-strongly-convex", mu: 0.2, steps: 6, iterate: "weighted-average" };
  const { lower, upper, certificate } = await worstCase("subgradient", options);
  expect(0 < lower && lower <= upper && upper < 2 / (0.2 * 7)).toBe(true);
  expect((await verifyCertificate(certificate, "subgradient")).verdict).toBe("certified");
});

test("linear code whose terms cancel is not called non-linear", async () => {
  const printed = {
    name: "triple-momentum",
    *method(u, f, { L, mu }) {
      const rho = 1 - Math.sqrt(mu / L);
      const beta = rho ** 2 / (2 - rho);
      for (let before = u; ; ) {
        const ahead = (by) => u.map((ui, i) => (1 + by) * ui - by * before[i]);
        const g = f.gradient(ahead(beta / (1 + rho)));
        [before, u] = [u, ahead(beta).map((ui, i) => ui - ((1 + rho) / L) * g[i])];
        yield ahead(rho ** 2 / (1 - rho ** 2));
      }
    },
  };
  for (const mu of [0.5, 0.1, 0.01, 1e-3, 1e-4]) {
    const options = { class: "smooth-strongly-convex", mu };
    expect((await worstCase(printed, { ...options, steps: 4 })).upper).toBeLessThan(Number.POSITIVE_INFINITY);
    expect((await worstCase(printed, { ...options, steps: "all" })).factor).toBeCloseTo((1 - Math.sqrt(mu)) ** 2, 4);
  }
});
