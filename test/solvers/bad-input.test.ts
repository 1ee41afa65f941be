import { describe, expect, test } from "vitest";
import { diagonal } from "../../src/checks/solvers/worked/example.js";
import { execute } from "../../src/execute/execute.js";
import { dot } from "../../src/math/vector.js";
import { SEARCHES } from "../../src/optimizers/line-searches/index.js";
import { SOLVERS } from "../../src/optimizers/solvers/index.js";
import { simplices } from "../../src/optimizers/solvers/nelder-mead.js";
import { newtonDirection } from "../../src/optimizers/solvers/newton.js";
import { oracleOf } from "../../src/problems/problem.js";
import { ackley } from "../../src/problems/test-functions/ackley.js";
import { builtIn } from "../../src/subjects/resolve.js";

const bowl = diagonal([1, 7]);
const vectors = (...rows) => rows.map((row) => Float64Array.from(row));
const run = (name, objective = bowl, hyper = {}, steps = 5, x0 = [3, -2]) =>
  execute(builtIn(name), {
    x0: Float64Array.from(x0),
    oracle: oracleOf(objective, 0),
    known: {},
    hyper,
    steps,
    count: "iterations",
  }).rows;

test.each([
  ["bfgs", { c1: 0 }, /c1 must be above 0 and below 1, but is 0/],
  ["bfgs", { c1: 0.5, c2: 0.4 }, /c2 must be above 0.5 and below 1, but is 0.4/],
  ["bfgs", { lineSearch: "wolf" }, /no lineSearch "wolf". Did you mean "wolfe"/],
  ["steepest-descent", { lineSearch: "backtracking", factor: 1 }, /factor must be above 0 and below 1/],
  ["lbfgs", { memory: 0 }, /memory must be a finite number above 0/],
  ["lbfgs", { memory: 2.5 }, /memory must be a whole number/],
  ["cg", { formula: "fletcher-reves" }, /Did you mean "fletcher-reeves"/],
  ["nelder-mead", { expansion: 1 }, /expansion must be a finite number above 1/],
  ["nelder-mead", { shrink: Number.NaN }, /shrink must be above 0 and below 1, but is NaN/],
])("%s refuses %o", (name, hyper, message) => expect(() => run(name, bowl, hyper)).toThrow(message));

describe.each(Object.entries(SEARCHES))("the %s search", (_, make) => {
  const search = make({});

  test("refuses a direction that climbs, and a start that is not finite", () => {
    expect(() => search({ value: (a) => a, slope: () => 1 })).toThrow(/does not descend: φ′\(0\) = 1/);
    expect(() => search({ value: () => Infinity, slope: () => -1 })).toThrow(/finite start/);
  });

  test("takes no step where none lowers φ", () => {
    expect(search({ value: (a) => a * a, slope: (a) => 2 * a })).toBe(0);
    expect(search({ value: (a) => (a > 0 ? Number.NaN : 1), slope: (a) => (a > 0 ? Number.NaN : -1) })).toBe(0);
    expect(search({ value: (a) => a, slope: () => -1 })).toBe(0);
  });
});

test.each(["exact", "wolfe"])("the %s search refuses a line with no minimum", (name) => {
  expect(() => SEARCHES[name]({})({ value: (a) => -a, slope: () => -1 })).toThrow(/cannot succeed/);
});

describe.each(SOLVERS)("$name", ({ name }) => {
  test("refuses a start where nothing is finite", () => {
    const broken = { ...bowl, value: () => Infinity, gradient: (_, out) => out.fill(Number.NaN) };
    expect(() => run(name, broken)).toThrow(/not finite/);
  });

  test("stays at the minimum long after reaching it", () => {
    for (const objective of [bowl, { ...bowl, value: (x) => bowl.value(x) + 1 }]) {
      expect(bowl.value(run(name, objective, {}, 3000).at(-1))).toBeLessThan(1e-14);
    }
  });
});

test("a collinear simplex is refused, and one in mixed units is not", () => {
  const start = (...rows) => simplices(vectors(...rows), ackley(), {}).next().value;
  expect(() => start([2, 3], [4, 3], [3, 3])).toThrow(/degenerate/);
  expect(() => start([0, 0], [0.1, 0.3], [0.2, 0.6])).toThrow(/degenerate/);
  expect(start([0, 0], [1e10, 0], [0, 1e-10])).toHaveLength(3);
});

test.each([
  ["singular", [1, 1], [1, 1]],
  ["indefinite", [1, 0], [0, -5]],
  ["zero", [0, 0], [0, 0]],
])("Newton's direction descends where the Hessian is %s", (_, ...rows) => {
  const g = Float64Array.of(1, -2);
  const slope = dot(g, newtonDirection(vectors(...rows), g));
  expect(slope).toBeLessThan(0);
  expect(slope).toBeGreaterThan(-Infinity);
});

test("a missing, infinite or indefinite Hessian is named", () => {
  expect(() => run("newton", { ...bowl, hessian: undefined })).toThrow(/needs a Hessian/);
  expect(() => run("newton", { ...bowl, hessian: () => vectors([Infinity, 0], [0, 1]) })).toThrow(
    /Hessian is not finite/,
  );
  expect(() => run("linear-cg", diagonal([1, -7]))).toThrow(/positive definite/);
});
