import { describe, expect, test } from "vitest";
import { verifyCertificate, worstCase } from "../../src/run/worst-case.js";
import { forEachDamaged } from "../worst-case/damage.js";
import { anchored, descending, iteration, mix, resolving } from "./methods.js";
import { douglasRachford } from "./subjects.js";

const fixedPoint = { class: "nonexpansive", steps: 4 };
const frankWolfe = (step) => iteration(({ x, f, t }) => mix(1 - step(t), x, step(t), f.linearMinimizer(f.gradient(x))));
const sampling = iteration(({ x, f }) => mix(1, x, -0.5, f.sample().gradient(x)));
const isLimited = ({ certificate }) => "size" in certificate.sums[0].multipliers;

describe("closed forms", () => {
  test.each([
    ["Halpern", anchored(), fixedPoint, 4 / 25],
    ["Halpern at a long horizon", anchored(), { ...fixedPoint, steps: 30 }, 4 / 31 ** 2],
    ["the proximal point method on convex functions", resolving, { class: "convex", steps: 5 }, 1 / 20],
    ["the same on monotone operators", resolving, { class: "monotone", steps: 5 }, 0.8 ** 4 / 5],
    ["a bound in other units", descending(0.01), { class: "f: smooth-convex(L=100)", steps: 3 }, 100 / 14],
    [
      "projected gradient, for any normal at x*",
      iteration(({ x, f }) => f.project(mix(1, x, -1, f.gradient(x)))),
      { class: "smooth-convex + convex-set", steps: 4 },
      1 / 16,
    ],
    [
      "two runs, at any distance from x*",
      descending(1),
      { class: "smooth-strongly-convex", mu: 0.25, steps: 2, start: "‖x₀ − x₀′‖²", measure: "|x - x'|^2" },
      0.75 ** 4,
    ],
  ])("%s", async (_, subject, options, value) => {
    const worst = await worstCase(subject, options);
    expect([worst.status, isLimited(worst)]).toEqual(["exact", false]);
    expect(worst.upper / value).toBeCloseTo(1, 6);
  });

  test("a measure that is never positive has the worst case 0", async () => {
    const { upper } = await worstCase(descending(1), {
      class: "smooth-convex",
      steps: 2,
      measure: "f(x_t) - f(x_{t-1})",
    });
    expect(Math.abs(upper)).toBeLessThan(1e-7);
  });

  test("a proof that needs a limit on size says so", async () => {
    const worst = await worstCase(descending(1), {
      class: "smooth",
      steps: 2,
      start: "f(x0) - f(x[T])",
      measure: "|∇f(x0)|^2",
    });
    expect((await verifyCertificate(worst.certificate)).statement).toContain("among runs of size up to");
  });
});

describe("expectations", () => {
  const distance = { steps: 2, mu: 0.2, metric: "distance-squared" };

  test("a finite sum whose mean alone is strongly convex is harder than one whose terms each are", async () => {
    const each = await worstCase(sampling, { ...distance, class: "mean-of-smooth-strongly-convex(n=2)" });
    const mean = await worstCase(sampling, { ...distance, class: "finite-sum-smooth-strongly-convex(n=2)" });
    expect([each.status, mean.status]).toEqual(["exact", "upper-bound"]);
    expect(mean.upper).toBeGreaterThan(1.05 * each.upper);
  });

  test("one noisy step costs its variance", async () => {
    const { upper, lower } = await worstCase(sampling, {
      ...distance,
      steps: 1,
      class: "stochastic-smooth-strongly-convex(sigma=2)",
    });
    for (const value of [upper, lower]) expect(value).toBeCloseTo(0.9 ** 2 + 1, 5);
  });
});

describe("code that gets no proof", () => {
  const length = (x) => Math.hypot(...x);
  const halfway = ({ x, f }) => mix(0.5, x, 0.5, f.operator(x));
  test.each([
    [
      "an absolute stopping test",
      iteration((at) => (length(mix(1, at.x, -1, halfway(at))) < 1e-9 ? at.x : halfway(at))),
    ],
    [
      "a relative one",
      iteration((at) => (length(mix(1, at.x, -1, halfway(at))) < 1e-7 * length(at.x) ? at.x : halfway(at))),
    ],
    ["clipping", iteration((at) => halfway(at).map((entry) => Math.min(entry, 1e6)))],
    ["another rule in many dimensions", iteration((at) => (at.x.length > 100 ? at.f.operator(at.x) : halfway(at)))],
  ])("%s", async (_, subject) => {
    expect((await worstCase(subject, { ...fixedPoint, steps: 2 })).status).toBe("lower-bound");
  });

  test.each([
    [
      "depends on the origin",
      iteration(({ x, f }) => mix(0.999, f.resolvent(x, 1))),
      { class: "monotone", metric: "distance-squared" },
    ],
    ["leaves its set", frankWolfe((t) => 3 / (t + 1)), { class: "smooth-convex + compact-set" }],
    [
      "forgets the step of a prox",
      iteration(({ x, f }) => f.prox(mix(1, x, -0.5, f.gradient(x)), 1)),
      { class: "smooth-convex + convex" },
    ],
  ])("the worst case is unbounded for code that %s", async (_, subject, options) => {
    expect((await worstCase(subject, { ...options, steps: 2 })).status).toBe("unbounded");
  });
});

test.each([
  [{ class: "monotone" }, descending(1), /f\.part\("A"\) is monotone, and has prox, resolvent/],
  [{ class: "convex", measure: "(f(x) - f*)^2" }, resolving, /not linear in values and inner products/],
  [{ class: "convex", measure: "|x - x*|" }, resolving, /norm must be squared/],
  [{ class: "convex", measure: "f(x)" }, resolving, /Subtract f\*/],
  [{ class: "convex", measure: "|y - x*|^2" }, resolving, /unknown symbol "y"/],
  [{ class: "mean-of-smooth-convex", steps: 30 }, sampling, /more than 4,096 paths/],
  [
    { class: "mean-of-smooth-convex" },
    iteration(({ x, f }) => mix(1, x, -f.random(), f.gradient(x))),
    /more than choosing a term/,
  ],
  [{ class: "monotne" }, resolving, /Did you mean "monotone"/],
  [{ class: "strongly-monotone" }, resolving, /needs mu/],
  [{ class: "nonexpansive + convex" }, resolving, /cannot be added/],
  [{ class: "cocoercive(L=2)" }, resolving, /no constant "L"/],
])("bad input: %j", async (options, subject, message) => {
  await expect(worstCase(subject, { steps: 2, ...options })).rejects.toThrow(message);
});

test("a certificate is for its own code, and a damaged one never proves less than the truth", async () => {
  const { certificate, lower } = await worstCase(anchored(), { ...fixedPoint, steps: 2 });
  expect((await verifyCertificate(certificate, anchored())).verdict).toBe("certified");
  expect((await verifyCertificate(certificate, anchored(3))).verdict).toBe("refuted");
  const [{ model, question }] = certificate.sums;
  await forEachDamaged(
    certificate,
    { numRuns: 150, constants: [0, 1, -1, 0.1, 1e300, "monotone"] },
    (finding, copy) => {
      if (finding?.verdict !== "certified") return;
      const [damaged] = copy.sums;
      if (JSON.stringify([damaged.model, damaged.question]) === JSON.stringify([model, question]))
        expect(damaged.upper).toBeGreaterThanOrEqual(lower);
    },
  );
});

test("a question whose worst function is nearly linear is closed, and its certificate verifies", async () => {
  const code = douglasRachford(({ p, y }) => ({ x: y, p }), { step: 1 });
  const method = (x0, f) => code(x0, f, {}, {});
  const question = { class: "smooth-convex + convex", start: "|p[1] - x*|^2", steps: 20 };
  const { upper, lower, certificate } = await worstCase({ name: "splitting", method }, question);
  expect(lower / upper).toBeCloseTo(1, 6);
  expect(upper).toBeCloseTo(0.0125012, 7);
  expect((await verifyCertificate(certificate)).verdict).toBe("certified");
});
