import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import npmSolvers from "../../examples/solvers/npm-solvers.mjs";
import { SOLVER_CHECKS } from "../../src/checks/solvers/index.js";
import { orderCheck } from "../../src/checks/solvers/order.js";
import { readJson, toJson } from "../../src/contract/stored.js";
import { identifySolver } from "../../src/identify/solver.js";
import { InputError } from "../../src/math/input-error.js";
import { LINE_SEARCHES } from "../../src/optimizers/line-searches/index.js";
import { SOLVERS } from "../../src/optimizers/solvers/index.js";
import { builtIn, resolveSubject } from "../../src/subjects/resolve.js";
import faults from "../faults/solvers.js";
import twins, { armijo, bfgs, nelderMead, newton, nonlinearCg, wolfe } from "../faults/solvers-twins.js";
import { failuresOf, findingsOf, keysOf } from "./findings.js";

const named = (list, name) => list.find((subject) => subject.name === name);

const folder = mkdtempSync(join(tmpdir(), "ratecheck-"));
afterAll(() => rmSync(folder, { recursive: true }));

function throughFile(data) {
  const path = join(folder, "counterexample.json");
  writeFileSync(path, toJson(data));
  return readJson(path);
}

describe("known faults", () => {
  const caughtBy = {
    F21: ["line-search/conditions", /rejects a = .* under the line/, "halving-armijo"],
    "F21-in-bfgs": ["solver/edges", /let it go/, "armijo-bfgs"],
    F22: ["line-search/conditions", /It (returns|rejects) a/, "halving-armijo"],
    "F22-in-newton": ["solver/solves", /is still at/, "damped-newton"],
    F23: ["line-search/conditions", /returns NaN/, "cubic-wolfe"],
    F24: ["solver/steps", /uphill.*s·y ≤ 0/, "armijo-bfgs"],
    F25: ["solver/converged", /reports convergence.*f is Infinity/, "armijo-bfgs"],
    F26: ["solver/steps", /Step 2 leaves/, "matrix-free-cg"],
    "F26-solve": ["solver/solves", /It stops at/, "matrix-free-cg-solve"],
    F27: ["solver/steps", /those of steepest-descent/, "hestenes-stiefel-cg"],
    F28: ["solver/edges", /NaN.*gradient is 0/, "matrix-free-cg"],
    "F28-solve": ["solver/edges", /NaN.*gradient is 0/, "matrix-free-cg-solve"],
    F29: ["solver/simplex", /calls for the (outside contraction|shrink)/, "plain-nelder-mead"],
    "F29-shrink-only": ["solver/simplex", /calls for the shrink/, "plain-nelder-mead"],
    F30: ["solver/simplex", /beats only the worst/, "plain-nelder-mead"],
    F31: ["solver/edges", /simplex must be small/, "plain-nelder-mead"],
  };

  test.each(faults)("$name is refuted, and its counterexample replays on it but not on its twin", async (fault) => {
    const [key, message, twin] = caughtBy[fault.name];
    const finding = failuresOf(fault).find((each) => each.key === key);
    expect(finding?.details.join(" ")).toMatch(message);
    const stored = await throughFile(finding.counterexample);
    expect(finding.check.replay(resolveSubject(fault), stored)).toMatchObject({
      verdict: "refuted",
      details: finding.details,
    });
    expect(finding.check.replay(resolveSubject(named(twins, twin)), stored).verdict).toBe("holds");
  });

  test.each([...twins, ...SOLVERS, ...LINE_SEARCHES])("$name passes", (subject) => {
    for (const seed of [1, 2]) expect(failuresOf(subject, seed)).toEqual([]);
    expect(findingsOf(subject).some(({ verdict, hygiene }) => verdict === "holds" && !hygiene)).toBe(true);
  });
});

describe("other wrong code", () => {
  const like = (name, algorithm, more = {}) => ({ name: "x", like: algorithm, method: builtIn(name).method, ...more });
  const always = (step) => () => () => step;

  test.each([
    ["DFP as BFGS", { name: "x", ...bfgs("dfp") }, "solver/steps"],
    ["L-BFGS as BFGS", like("lbfgs", "bfgs"), "solver/steps"],
    ["CG as L-BFGS", like("cg", "lbfgs"), "solver/steps"],
    ["BFGS as Nelder–Mead", like("bfgs", "nelder-mead"), "solver/simplex"],
    ["Newton with half steps", { name: "x", ...newton("half-step") }, "order/newton"],
    ["a Wolfe search that only backtracks", { name: "x", ...wolfe("no-curvature") }, "worked-example/wolfe"],
    ["Armijo as exact", { name: "x", ...armijo(), like: "exact", hyper: { c1: 0.1 } }, "line-search/conditions"],
    ["a timid Armijo", { name: "x", like: "armijo", lineSearch: always(1e-9) }, "line-search/conditions"],
    ["an unnamed search that climbs", { name: "x", lineSearch: always(1) }, "line-search/conditions"],
    [
      "halving that claims to interpolate",
      { name: "x", ...armijo(), supports: ["quadraticInterpolation"] },
      "line-search/conditions",
    ],
    ["a weak search that claims to be exact", { name: "x", ...bfgs(), supports: ["exactLineSearch"] }, "solver/steps"],
    ["an invariance that it lacks", { name: "x", ...nelderMead(), invariances: ["rotation"] }, "solver/rotation"],
    ["a solver that always succeeds", { name: "x", solve: (x) => ({ x, converged: true }) }, "solver/converged"],
  ])("%s is refuted", (_, subject, key) => expect(keysOf(failuresOf(subject))).toContain(key));

  test("code that cannot take a step is an error, not a refutation", () => {
    const subject = { name: "typo", like: "bfgs", solve: (x, f) => f.gradeint(x) };
    expect(() => findingsOf(subject)).toThrow(/typo threw on a plain quadratic: .*gradeint/);
  });
});

describe("against another of the user's subjects", () => {
  test.each([
    ["solver/reference", bfgs, "dfp"],
    ["solver/reference", nonlinearCg, "wrong-sign"],
    ["line-search/reference", wolfe, "no-curvature"],
  ])("%s tells a copy from a changed copy", (key, make, fault) => {
    const reference = { name: "plain", ...make() };
    const verdict = (code) => findingsOf({ name: "port", ...code, like: reference }).find((f) => f.key === key).verdict;
    expect([verdict(make()), verdict(make(fault))]).toEqual(["holds", "refuted"]);
  });
});

describe("order of convergence", () => {
  function* shrinkingSteps(x, f, { L }) {
    for (let t = 3; ; t++) {
      const g = f.gradient(x);
      for (let i = 0; i < x.length; i++) x[i] -= (3 * g[i]) / (L * t);
      yield x;
    }
  }

  test.each([
    ["newton", "quadratic", "holds", "quadratic"],
    ["bfgs", "quadratic", "refuted", "superlinear"],
    ["bfgs", "superlinear", "holds", "superlinear"],
    ["cg", "superlinear", "refuted", "linear"],
    ["steepest-descent", "superlinear", "refuted", "linear"],
    ["shrinking steps", "superlinear", "refuted", "sublinear"],
    ["newton", "superlinear", "refuted", "linear", "smooth-convex"],
  ])(
    "%s, claimed %s: %s, since it is %s",
    async (name, rate, verdict, kind, ...[onClass = "smooth-strongly-convex"]) => {
      const method = name === "shrinking steps" ? shrinkingSteps : builtIn(name).method;
      const subject = { name: "x", method, claims: [{ class: onClass, rate }] };
      const [finding] = findingsOf(subject);
      expect(finding.verdict).toBe(verdict);
      expect(finding.details[0]).toContain(`Convergence is ${kind}:`);
      if (verdict === "holds") return;
      const replayed = finding.check.replay(resolveSubject(subject), await throughFile(finding.counterexample));
      expect(replayed.details).toEqual(finding.details);
    },
  );
});

test("an inexact search does not inherit the bounds of an exact one", () => {
  const ids = (more) => resolveSubject({ name: "x", ...nonlinearCg(), ...more }).claims.map(({ id }) => id);
  expect(ids({})).not.toContain("conjugate-gradient");
  expect(ids({ supports: ["exactLineSearch"] })).toContain("conjugate-gradient");
});

test("solvers from npm are refuted for their own faults alone", () => {
  const found = Object.fromEntries(npmSolvers.map((each) => [each.name, failuresOf(each).map((f) => f.details[0])]));
  expect(found["optimization-js.minimize_GradientDescent"]).toEqual([]);
  expect(found["optimization-js.minimize_L_BFGS"]).toEqual([
    expect.stringMatching(/Step 1 .* 180°/),
    expect.stringMatching(/It ends at .* although/),
  ]);
  expect(found["numeric.uncmin"][0]).toMatch(/uphill/);
  for (const message of found["fmin.nelderMead"]) expect(message).toMatch(/i is not defined/);
  expect(found["fmin.nelderMead"]).not.toEqual([]);
  const others = failuresOf(named(npmSolvers, "fmin.conjugateGradient")).filter(({ key }) => key !== "solver/edges");
  expect(others).toEqual([]);
});

test.each([
  ...[...SOLVERS, ...LINE_SEARCHES].map((subject) => [subject.name, subject, subject.name.replace("linear-", "")]),
  ["fmin's CG", named(npmSolvers, "fmin.conjugateGradient"), "cg"],
  ["uncmin", named(npmSolvers, "numeric.uncmin"), "bfgs"],
  ["a user's simplex", named(twins, "plain-nelder-mead"), "nelder-mead"],
  ["F27", named(faults, "F27"), "steepest-descent"],
  ["DFP", { name: "x", ...bfgs("dfp") }, undefined],
])("%s is identified from its behaviour", (_, { like: _like, ...code }, expected) => {
  expect(identifySolver(resolveSubject({ ...code, name: "unknown" }), 1)?.like).toBe(expected);
});

test("a damaged counterexample is refused, or replays to a verdict", () => {
  const subject = resolveSubject(named(faults, "F24"));
  const { counterexample } = failuresOf(named(faults, "F24"))[0];
  const damaged = fc
    .tuple(fc.constantFrom(...Object.keys(counterexample.input)), fc.jsonValue({ maxDepth: 2 }))
    .map(([key, value]) => ({ ...counterexample, input: { ...counterexample.input, [key]: value } }));
  fc.assert(
    fc.property(fc.oneof(damaged, fc.jsonValue()), fc.constantFrom(orderCheck, ...SOLVER_CHECKS), (input, check) => {
      try {
        expect(check.replay(subject, input).verdict).toBeTypeOf("string");
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
