import { describe, expect, test } from "vitest";
import { boundCheck } from "../../src/checks/bound/index.js";
import { WORKED_EXAMPLES, workedExampleCheck } from "../../src/checks/solvers/worked/index.js";
import { countClassified, train } from "../../src/checks/solvers/worked/network.js";
import { createRandom, normalVector } from "../../src/math/random.js";
import { ackley } from "../../src/problems/test-functions/ackley.js";
import { PROFILES } from "../../src/problems/test-functions/ridges.js";
import { rosenbrock } from "../../src/problems/test-functions/rosenbrock.js";
import { EXAMPLES, PARAMETER_COUNT, sigmoidNetwork } from "../../src/problems/test-functions/sigmoid-network.js";
import { gradientOf } from "../../src/scenarios/solver.js";
import { builtIn, resolveSubject } from "../../src/subjects/resolve.js";
import { armijo } from "../faults/solvers-twins.js";

/** The figures that an example measures on a built-in, whose finding must hold. */
function figures(id, name) {
  const subject = builtIn(name);
  const task = workedExampleCheck.plan(subject).find((each) => each.id === id);
  const { verdict, plots = [] } = task.run({ seed: 0 });
  expect(verdict).toBe("holds");
  for (const plot of plots) expect(JSON.stringify(plot).length).toBeLessThan(30_000);
  const example = WORKED_EXAMPLES.find((each) => each.id === id && each.applies(subject));
  return example.run(subject).facts.map(({ measured }) => measured);
}

const close = (value, digits = 6) => expect.closeTo(value, digits);

const bound = (subject, id) =>
  boundCheck
    .plan(subject)
    .find((task) => task.id === id)
    .run({ seed: 1, runs: 40, steps: 64 });

describe("worked examples", () => {
  test("exact-line-search: each step attains 0.669421 at κ = 10, with orthogonal gradients", async () => {
    expect(figures("exact-line-search", "steepest-descent")).toEqual([close(0.669421), close(0.669421), close(0, 12)]);
    expect((await bound(builtIn("steepest-descent"), "exact-line-search")).verdict).toBe("holds");
  });

  test("exact-line-search: backtracking, offered as exact, breaks the bound", async () => {
    const { method } = builtIn("steepest-descent");
    const subject = resolveSubject({
      name: "inexact",
      like: "steepest-descent",
      supports: ["exactLineSearch"],
      method: (x0, f, known) => method(x0, f, known, { lineSearch: "backtracking" }),
    });
    expect((await bound(subject, "exact-line-search")).verdict).toBe("refuted");
  });

  test("backtracking: the shortest step, both rates, and a smaller c1 accepts more", async () => {
    expect(figures("backtracking", "backtracking")).toEqual([1, 0.5, 1]);
    for (const id of ["backtracking", "backtracking/convex"]) {
      expect((await bound(builtIn("steepest-descent"), id)).verdict).toBe("holds");
    }
  });

  test("wolfe: backtracking alone leaves a slope of 0.99, and the full search does not", async () => {
    const [slope, fall, backtracked] = figures("wolfe", "wolfe");
    expect(slope).toBeLessThanOrEqual(0.9);
    expect(fall).toBeGreaterThanOrEqual(1e-4 * 0.1 * 0.01);
    expect(backtracked).toBeCloseTo(0.99, 12);
    expect((await bound(builtIn("steepest-descent"), "wolfe")).verdict).toBe("holds");
  });

  test("quadratic-interpolation: 0.25 on 2x², where the printed −0.25 climbs", () => {
    expect(figures("quadratic-interpolation", "armijo")).toEqual([0.25, close(1 / 6), 0.5, 2, -0.25, 4]);
    const halving = resolveSubject({ name: "x", ...armijo(), supports: ["quadraticInterpolation"] });
    expect(workedExampleCheck.replay(halving, { example: "quadratic-interpolation" })).toMatchObject({
      verdict: "refuted",
      details: [expect.stringMatching(/3x².*: 0.125, where it should be 0.1666667/)],
    });
  });

  test("newton: one step on a quadratic, squaring on x − ln x, and −x³ on √(1 + x²)", () => {
    const [left, squared, inside, outside, contraction] = figures("newton", "newton");
    expect([left, squared, inside, outside]).toEqual([close(0, 12), close(1), close(1 / 512, 12), close(-13.109994)]);
    expect(contraction).toBeLessThan(1.2 / 1.4);
  });

  test("bfgs: CG's iterates, Hy = s, H = A⁻¹, and L-BFGS until its memory overflows", () => {
    expect(figures("bfgs", "bfgs")).toEqual([close(0, 12), close(0, 12), close(0, 12)]);
    const [before, after] = figures("bfgs", "lbfgs");
    expect(before).toBeLessThan(1e-12);
    expect(after).toBeGreaterThan(0.01);
  });

  test.each(["cg", "linear-cg"])("conjugate-gradient: %s obeys Chebyshev's bound and ends in 3 steps", async (name) => {
    const [afterThree, afterTwo] = figures("conjugate-gradient", name);
    expect(afterThree).toBeLessThan(1e-24);
    expect(afterTwo).toBeGreaterThan(0.01);
    expect((await bound(builtIn(name), "conjugate-gradient")).verdict).toBe("holds");
  });

  test("nelder-mead-ackley: trapped at 3.574452, and a collinear simplex ends at (0, 3)", () => {
    expect(figures("nelder-mead-ackley", "nelder-mead")).toEqual([
      ...[3.574452, 0, 0, 6.914978, 0, 3.968505].map((value) => close(value)),
      close(3.86e-5),
      close(-127.78, 2),
    ]);
  });

  test("rosenbrock: 20,829 steps of GD, 1,940 of momentum, 1,982 of Nesterov and 5 of Newton", () => {
    const counts = ["gd", "momentum", "nesterov-momentum"].flatMap((name) => figures("rosenbrock", name));
    expect(counts).toEqual([20_829, 1940, 1982]);
    expect(figures("rosenbrock", "newton").slice(1)).toEqual([
      5,
      close(1411.8, 1),
      ...[24.2, -215.6, -88].map((value) => close(value, 10)),
      close(0.39936, 5),
      close(1001.6, 1),
    ]);
  });

  test("sigmoid-network: 23 parameters, and 1e6 updates classify all ten points", () => {
    expect(PARAMETER_COUNT).toBe(23);
    expect(figures("sigmoid-network", "sgd")[0]).toBe(10);
    const { w, updates } = train(builtIn("sgd"), 1, 0);
    expect([updates, countClassified(w)]).toEqual([1e6, 10]);
    // Runs that succeed scatter by a factor of about 3 around the median cost, 3.6e-5.
    expect(Math.abs(Math.log(sigmoidNetwork(EXAMPLES).value(w) / 3.6e-5))).toBeLessThan(Math.log(3));
  });
});

describe("derivatives agree with central differences", () => {
  const h = 1e-6;
  const slope = (of, x, i) => (of(x.with(i, x[i] + h)) - of(x.with(i, x[i] - h))) / (2 * h);

  test.each([
    ["Rosenbrock", rosenbrock, 2],
    ["Ackley", ackley(), 2],
    ["backpropagation", sigmoidNetwork(EXAMPLES), PARAMETER_COUNT],
  ])("%s", (_, objective, dimension) => {
    const x = normalVector(createRandom(3), dimension);
    for (const [i, g] of gradientOf(objective, x).entries()) {
      expect(g).toBeCloseTo(slope(objective.value, x, i), 6);
      for (const [k, entry] of objective.hessian?.(x)[i].entries() ?? []) {
        expect(entry).toBeCloseTo(
          slope((y) => gradientOf(objective, y)[k], x, i),
          5,
        );
      }
    }
  });

  test.each(Object.entries(PROFILES))("the %s profile", (_, derivatives) => {
    for (const u of [-2.3, -0.4, 0.1, 1.7]) {
      for (const k of [0, 1]) {
        expect(derivatives[k + 1](u)).toBeCloseTo(
          slope(([v]) => derivatives[k](v), [u], 0),
          3,
        );
      }
    }
  });
});
