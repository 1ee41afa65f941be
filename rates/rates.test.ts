import { check } from "ratecheck";
import "ratecheck/vitest";
import { describe, expect, test } from "vitest";

const fitted = async (name, id, kind = "rate") => {
  const { findings } = await check(name, { only: [kind], workers: 1 });
  const finding = findings.find((candidate) => candidate.id === id);
  expect(finding.verdict).toMatch(/^(holds|certified)$/);
  return finding.rate;
};

describe("rate-tables: the four rates", () => {
  test.each([
    ["subgradient", "gd-lipschitz", -0.5],
    ["gd", "gd-smooth", -1],
    ["nesterov", "nesterov-convex", -2],
    ["nesterov", "nesterov-convex/theta", -2],
    ["ogm", "ogm", -2],
    ["fista", "fista", -2],
    ["projected-gradient", "projection", -1],
  ])("%s (%s) has the exponent %d", async (name, id, exponent) => {
    const { estimate, interval } = await fitted(name, id);
    expect(Math.abs(estimate - exponent)).toBeLessThan(0.02);
    expect(interval[1] - interval[0]).toBeLessThan(0.02);
  });

  test.each([
    ["gd", "gd-strongly-convex", (99 / 101) ** 2, 1],
    ["heavy-ball", "heavy-ball-quadratic", (9 / 11) ** 2, 0.5],
    ["nesterov", "nesterov-strongly-convex/quadratic", 0.81, 0.5],
    ["triple-momentum", "triple-momentum", 0.81, 0.5],
  ])("%s (%s) has its exact factor at κ = 100, and its power of κ", async (name, id, factor, power) => {
    expect(Math.abs(Math.log((await fitted(name, id)).estimate) / Math.log(factor) - 1)).toBeLessThan(0.02);
    expect(Math.abs((await fitted(name, id, "conditioning")).estimate - power)).toBeLessThan(0.02);
  });
});

describe("rates that are false", () => {
  const strong = { class: "smooth-strongly-convex", rate: "linear" };
  test.each([
    ["gradient descent as accelerated", "gd", { class: "smooth-convex", rate: -2 }],
    ["an exponent that is 0.05 too good", "nesterov", { class: "smooth-convex", rate: -2.05 }],
    ["constant momentum as accelerated", "nesterov", { class: "smooth-convex", rate: -2, hyper: { momentum: 0.9 } }],
    ["1/t without smoothness", "subgradient", { class: "lipschitz-convex", iterate: "average", rate: -1 }],
    [
      "a constant subgradient step",
      "subgradient",
      { class: "lipschitz-convex", rate: -0.5, hyper: { learningRate: 0.1 } },
    ],
    [
      "a small constant subgradient step",
      "subgradient",
      { class: "lipschitz-convex", rate: -0.5, hyper: { learningRate: 0.03 } },
    ],
    ["a step that diverges", "gd", { class: "smooth-convex", rate: -1, hyper: { learningRate: "2.5 / L" } }],
    ["a loose exponent marked tight", "nesterov", { class: "smooth-convex", rate: -1, tight: true }],
    ["a linear rate without strong convexity", "gd", { class: "smooth-convex", rate: "linear" }],
    ["a linear rate with a decaying step", "gd", { ...strong, hyper: { learningRate: "1 / (L t)" } }],
    ["Nesterov's factor for gradient descent", "gd", { ...strong, factor: "1 - 1 / sqrt(kappa)" }],
    ["a loose factor marked tight", "gd", { ...strong, factor: "1 - 1 / kappa", tight: true }],
    ["√κ for gradient descent", "gd", { ...strong, kappaExponent: 0.5 }],
  ])("%s", (_, name, claim) => expect(name).not.toConvergeAtRate(claim));

  test("faster than claimed holds, and says so", async () => {
    const { findings } = await check("nesterov", { claim: { class: "smooth-convex", rate: -1 } });
    expect(findings).toMatchObject([
      { verdict: "holds", details: expect.arrayContaining([expect.stringMatching(/faster/)]) },
    ]);
  });

  test("a slope that has not settled lengthens the horizon instead of refuting", () =>
    expect("gd").toConvergeAtRate({ class: "smooth-convex", rate: -1, hyper: { learningRate: "0.001 / L" } }));
});

describe("faults that L = R = 1, one dimension and the origin would hide", () => {
  const descent = (next) => ({
    name: "descent",
    *method(x, f, { L }) {
      for (;;) {
        const g = f.gradient(x);
        x = x.map((xi, i) => next(xi, g[i], L, i));
        yield x;
      }
    },
  });
  const sublinear = { class: "smooth-convex", rate: -1 };
  const linear = { class: "smooth-strongly-convex", rate: "linear" };

  test.each([
    ["a pull towards 0", (x, g, L) => 0.99 * x - g / L],
    ["a jump to 0", () => 0],
    ["L times the gradient", (x, g, L) => x - L * g],
    ["a step of 1/L²", (x, g, L) => x - g / L ** 2],
    ["only the first coordinate", (x, g, L, i) => (i === 0 ? x - g / L : x)],
  ])("%s", async (_, next) => {
    await expect(descent(next)).not.toConvergeAtRate(sublinear);
    await expect(descent(next)).not.toConvergeAtRate(linear);
  });

  test.each([
    { class: "stochastic-smooth-convex", rate: -0.5 },
    { class: "smooth-strongly-convex", rate: "quadratic" },
  ])("a jump to 0 on $class", (claim) => expect(descent(() => 0)).not.toConvergeAtRate(claim));

  test("a factor that is true only for small κ", () =>
    expect("gd").not.toConvergeAtRate({ ...linear, factor: "0.99" }));

  test.each([1, 0.1, 0.01])("the step %d/L is linear, in steps that grow as κ", (share) =>
    expect(descent((x, g, L) => x - (share * g) / L)).toConvergeAtRate({
      ...linear,
      kappaExponent: 1,
      factor: `(1 - ${share} / kappa)^2`,
      tight: true,
    }),
  );

  test("an order is tested when it is the one claim given", async () => {
    await expect("newton").toConvergeAtRate({ ...linear, rate: "quadratic" });
    await expect("gd").not.toConvergeAtRate({ ...linear, rate: "quadratic" });
  });
});
