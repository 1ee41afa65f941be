import { describe, expect, test } from "vitest";
import { createRunningMeasure } from "../../src/checks/sampling/measure.js";
import { measuredRun } from "../../src/checks/sampling/trial.js";
import { theta } from "../../src/math/theta.js";
import { buildProblem } from "../../src/problems/build.js";
import { classViolation } from "../../src/problems/class-inequalities.js";
import { buildOwnProblem } from "../../src/problems/own.js";
import { plainSpec } from "../../src/problems/spec.js";
import { builtIn } from "../../src/subjects/resolve.js";
import { settingsFor } from "../../src/subjects/settings.js";

/** The measure at t = 0…steps. */
function errors(name, problem, steps, { hyper, ...measure } = {}) {
  const subject = builtIn(name);
  const claim = { ...measure, hyper: { ...settingsFor(subject, problem.class), ...hyper } };
  const values = [];
  measuredRun(subject, claim, problem, { positions: {}, steps }).start((value, t) => {
    values[t] = value;
  });
  return values;
}
const single = (name, family, term, changes) =>
  buildProblem(plainSpec(name, family, { terms: [{ family, strength: 1, spread: 1, width: 1, ...term }], ...changes }));
const huber = (width) => single("smooth-convex", "huber", { width });
const steep = (kappa) => single("quadratic", "quadratic", {}, { kappa });
const flat = (kappa) => single("quadratic", "quadratic", { strength: 0 }, { kappa });
const hard = (kind, name, dimension, kappa = 1) =>
  buildProblem({ kind, class: name, dimension, scale: 1, radius: 1, kappa });
const expectRatio = (value, exact, digits = 9) => expect(value / exact).toBeCloseTo(1, digits);
const squared = { metric: "distance-squared" };

describe("gradient descent", () => {
  test("gd-lipschitz and lower-lipschitz: attained on Nemirovski's function", () => {
    const problem = hard("nemirovski", "lipschitz-convex", 25);
    expectRatio(errors("subgradient", problem, 25, { iterate: "average" })[25], 1 / 5);
    for (const gap of errors("subgradient", problem, 25).slice(0, 25)) expectRatio(gap, 1 / 5);
  });

  test("gd-lipschitz: without the start, the first gap is 9/8", async () => {
    const [a, b] = [1 / 4, Math.sqrt(15) / 4];
    const problem = await buildOwnProblem({
      name: "corner",
      class: "lipschitz-convex",
      lipschitz: 1,
      x0: [1, 0],
      minimizer: [0, 0],
      value: ([u, v]) => a * Math.abs(u) + b * Math.abs(v),
      gradient: ([u, v]) => [u < 0 ? -a : a, v < 0 ? -b : b],
    });
    expectRatio(errors("subgradient", problem, 1, { iterate: "average", window: "after" })[1], 9 / 8);
  });

  test("gd-smooth: attained on Huber's function, and on Lx²/2 for long steps", () => {
    expectRatio(errors("gd", huber(1 / 101), 50)[50], 1 / 202);
    expectRatio(errors("gd", huber(1 / 26), 50, { hyper: { learningRate: 0.25 } })[50], 1 / 52);
    expectRatio(errors("gd", huber(1), 5, { hyper: { learningRate: 1.9 } })[5], 0.9 ** 10 / 2);
  });

  test("gd-smooth: as printed, 50u² + 10v² gives 4.096 against 1", async () => {
    const own = {
      name: "bowl",
      class: "smooth-convex",
      expression: "50 u^2 + 10 v^2",
      L: 100,
      x0: [0, 1],
      minimizer: [0, 0],
    };
    expectRatio(errors("gd", await buildOwnProblem(own), 2)[2], 4.096);
  });

  test("gd-strongly-convex: attained on Lx²/2, at 0.050 of the printed bound", () => {
    const gap = errors("gd", steep(100), 100, { hyper: { learningRate: "2 / (mu + L)" } })[100];
    expectRatio(gap, (99 / 101) ** 200 / 2);
    expect(gap / (0.99 ** 100 / 2)).toBeCloseTo(0.05, 3);
  });

  test("projection: a ramp attains LR²/(4T)", () => {
    const ramp = single(
      "constrained-smooth-convex",
      "quadratic",
      { strength: 0 },
      { regularizer: { kind: "box", pressure: 1 / 20 } },
    );
    expectRatio(errors("projected-gradient", ramp, 10)[10], 1 / 40);
  });
});

describe("momentum", () => {
  test("heavy-ball-quadratic: attained at every step, with a peak of 3.7072R at t = 4", () => {
    const distances = errors("heavy-ball", steep(100), 60, squared).map(Math.sqrt);
    const q = 9 / 11;
    for (const [t, distance] of distances.entries()) expectRatio(distance, (1 + (1 + q) * t) * q ** t);
    expect(distances.indexOf(Math.max(...distances))).toBe(4);
    expect(distances[4]).toBeCloseTo(3.7072, 4);
  });

  test("heavy-ball-quadratic: the printed step diverges above κ = 5.35736, 8.249-fold at κ = 100", () => {
    const growth = (kappa) => {
      const path = errors("heavy-ball", steep(kappa), 100, { ...squared, hyper: { learningRate: "1 / sqrt(mu L)" } });
      return Math.sqrt(path[100] / path[99]);
    };
    expect(growth(5.357)).toBeLessThan(1);
    expect(growth(5.358)).toBeGreaterThan(1);
    expect(growth(100)).toBeCloseTo(8.249, 3);
  });

  test("heavy-ball-convex: at t = 1 and β = 0 the bound is LR²/2, which Lx²/2 attains", () => {
    expectRatio(errors("heavy-ball", huber(1), 1, { iterate: "average-value", hyper: { momentum: 0 } })[1], 1 / 2);
  });

  test("nesterov-strongly-convex: the exact path on μx²/2, at 0.0016 of the printed bound", () => {
    const gaps = errors("nesterov", flat(100), 100);
    for (const [t, gap] of gaps.entries()) expectRatio(gap, gaps[0] * ((1 + t / 10) * 0.9 ** t) ** 2);
    expect(gaps[100] / (2 * 0.9 ** 100 * gaps[0])).toBeCloseTo(0.0016, 4);
  });

  /** The gap at T on the Huber function made for the distance that the method covers under a constant gradient. */
  const worstHuber = (steps, hyper) => {
    const covered = (1 - Math.sqrt(errors("nesterov", huber(1e-7), steps, { ...squared, hyper })[steps])) / 1e-7;
    return { covered, gap: errors("nesterov", huber(1 / (2 * covered + 1)), steps, { hyper })[steps] };
  };
  const printed = (t) => 2 / (t + 1) ** 2;

  test("nesterov-convex: both sequences on their Huber functions", () => {
    expectRatio(worstHuber(30).gap, 2 / (900 + 150 + 6));
    const theta = { sequence: { oneOf: ["theta"] } };
    for (const [steps, share] of [
      [10, 0.746],
      [100, 0.949],
      [1000, 0.993],
    ]) {
      expect(worstHuber(steps, theta).gap / printed(steps)).toBeCloseTo(share, 3);
    }
  });

  test("nesterov-convex: constant momentum 0.9 first fails at T = 68", () => {
    const [before, at, late] = [67, 68, 1000].map((steps) => worstHuber(steps, { momentum: 0.9 }));
    expect(before.gap).toBeLessThan(printed(67));
    expect(at.covered).toBeCloseTo(590.06962, 4);
    expect(at.gap).toBeCloseTo(4.2332e-4, 8);
    expect(late.gap / printed(1000)).toBeCloseTo(12.6, 1);
  });

  test.each([
    [1, 8],
    [2, 16.1566],
    [5, 53.7978],
    [10, 159.0716],
  ])("ogm: after %d steps the gap is 1/%d", (steps, inverse) => {
    const last = (1 + Math.sqrt(1 + 8 * theta(steps - 1) ** 2)) / 2;
    for (const problem of [huber(1), huber(1 / last ** 2)])
      expect(1 / errors("ogm", problem, steps)[steps]).toBeCloseTo(inverse, 4);
  });

  test("triple-momentum: attained on Lx²/2 from t = 1", () => {
    const gaps = errors("triple-momentum", steep(25), 30);
    for (let t = 1; t <= 30; t++) expectRatio(gaps[t], 12.5 * 0.8 ** (2 * t));
  });
});

describe("hard instances", () => {
  test("lower-smooth: conjugate gradients attain it at t = T", () => {
    const gap = errors("linear-cg", hard("chain", "smooth-convex", 21), 10, { count: "iterations" })[10];
    expectRatio(gap, 3 / (4 * 21 * 43));
    expect(gap).toBeGreaterThan(3 / (32 * 11 ** 2));
  });

  test("lower-strongly-convex: the minimiser is geometric, and Nesterov's method stays above the floor", () => {
    const problem = hard("strong-chain", "smooth-strongly-convex", 40, 9);
    expectRatio(problem.minimizer[7] / problem.minimizer[6], 0.5);
    for (const [t, error] of errors("nesterov", problem, 20, squared).entries()) {
      expect(error).toBeGreaterThan(((0.25 ** t - 0.25 ** 40) / (1 - 0.25 ** 40)) * (1 - 1e-9));
    }
  });

  test.each([
    ["nemirovski", "lipschitz-convex"],
    ["nemirovski", "lipschitz-strongly-convex"],
    ["chain", "smooth-convex"],
    ["strong-chain", "smooth-strongly-convex"],
  ])("%s is %s, with its minimiser where it says", (kind, name) => {
    const problem = hard(kind, name, 9, 4);
    expect(Math.abs(problem.gap(problem.minimizer))).toBeLessThan(1e-15);
    for (let k = 1; k < 50; k++) {
      const [x, y] = [k, k + 0.3].map((phase) => problem.minimizer.map((m, i) => m + 0.3 * Math.sin(phase * (i + 1))));
      expect(classViolation(problem, x, y)).toBeUndefined();
    }
  });
});

describe("class-inequalities", () => {
  const own = (name, expression, constants) =>
    buildOwnProblem({ name, class: name, expression, x0: [1], minimizer: [0], ...constants });

  test("an upper quadratic bound gives smoothness only with convexity: −5x² is not 1-smooth", () =>
    expect(own("smooth", "-5 x^2", { L: 1 })).rejects.toThrow("L = 1 is too small"));

  test("x²/2 is 1-strongly convex, though x²/2 − x² is concave", async () => {
    await own("smooth-strongly-convex", "x^2 / 2", { L: 1, mu: 1 });
    await expect(own("smooth-convex", "x^2 / 2 - x^2", { L: 1 })).rejects.toThrow("not convex");
  });

  test("strict convexity buys no linear rate: on x⁴/4 the gap is about 1/(16η²t²)", async () => {
    const gaps = errors("gd", await own("smooth-convex", "x^4 / 4", { L: 100 }), 200_000, {
      hyper: { learningRate: 0.1 },
    });
    expectRatio(gaps[200_000], 1 / (16 * 20_000 ** 2), 2);
  });

  test("the ratio of eigenvalues is no condition number for [[1, 10], [0, 1]]", async () => {
    const { Matrix, SingularValueDecomposition } = await import("ml-matrix");
    expect(
      new SingularValueDecomposition(
        new Matrix([
          [1, 10],
          [0, 1],
        ]),
      ).condition,
    ).toBeCloseTo(101.99, 2);
  });
});

test.each([
  [{ iterate: "best" }, [8, 2, 2]],
  [{ iterate: "best", window: "before" }, [undefined, 8, 2]],
  [{ iterate: "average" }, [undefined, 8, 4.5]],
  [{ iterate: "average", window: "after" }, [undefined, 2, 8]],
  [{ iterate: "weighted-average" }, [undefined, 8, 32 / 9]],
  [{ iterate: "average-value", window: "all" }, [8, 5, 28 / 3]],
])("the running measure %j", (measure, expected) => {
  const measureAt = createRunningMeasure(steep(2), measure);
  const values = [4, 2, 6].map((x) => measureAt(Float64Array.of(x), false));
  expect(values).toEqual(expected.map((value) => value && expect.closeTo(value, 12)));
});
