import { expect, test } from "vitest";
import { withOwedClaims } from "../../src/compare/sums/inheritance.js";
import { baselineCheck } from "../../src/gate/baseline-check.js";
import { identify } from "../../src/identify/identify.js";
import { claimTex } from "../../src/report/tex/claim.js";
import { builtIn, resolveSubject } from "../../src/subjects/resolve.js";
import { worstCaseOf } from "../../src/worst-case/worst-case.js";
import { douglasRachford, halpern, mix, outcomesOf, repeating, replayed } from "./subjects.js";

const BRIEF = { runs: 4, steps: 2 };

test.each([
  ["proximal-point", "convex", {}, 1 / 12],
  ["proximal-point", "convex", { learningRate: 5 }, 1 / 60],
  ["proximal-point", "monotone", {}, 4 / 27],
  ["halpern", "nonexpansive", {}, 1 / 4],
  ["halpern", "monotone", { learningRate: 2 }, 1 / 36],
  ["douglas-rachford", "convex + convex", { learningRate: 7 }, 27 / 256],
  ["douglas-rachford", "composite-smooth-convex", {}, 0.0838],
  ["admm", "monotone + monotone", { learningRate: 0.2 }, 1 / 4],
])("%s on %s with %o has its known worst case after 3 steps", (name, on, hyper, value) => {
  expect(worstCaseOf(builtIn(name), { class: on, steps: 3, hyper }).upper).toBeCloseTo(value, 4);
});

test.each([
  ["frank-wolfe", "constrained-smooth-convex", "smooth-convex + compact-set"],
  ["extragradient", "monotone", "lipschitz-monotone"],
  ["admm", "convex", "convex + convex"],
])("%s on %s names a class that would do", (name, on, other) => {
  expect(() => worstCaseOf(builtIn(name), { class: on, steps: 1 })).toThrow(`"${other}"`);
});

const like = (method) => ({ like: "douglas-rachford", method });

test.each([
  ["its own step, the other order and z", ({ z }) => z, { order: [1, 0], step: 0.3 }, ["holds"]],
  ["the next step's first resolvent", ({ z, first }) => first(z), { order: ["f", "g"] }, ["skipped"]],
])(
  "Douglas–Rachford with %s follows the built-in, and owes the theorems that are about it",
  (_, pick, form, verdicts) => {
    const code = like(douglasRachford(pick, form));
    expect(outcomesOf(code, "trajectory")).toMatchObject([{ verdict: "holds" }]);
    expect(outcomesOf(code, "bound", BRIEF).map(({ verdict }) => verdict.replace("certified", "holds"))).toEqual(
      verdicts,
    );
  },
);

test("a worst case of code with its own step is measured at that step", () => {
  const subject = resolveSubject({ name: "mine", ...like(douglasRachford(({ z }) => z, { step: 0.3 })) });
  expect(worstCaseOf(withOwedClaims(subject), { class: "monotone + monotone", steps: 3 }).upper).toBeCloseTo(
    27 / 256,
    6,
  );
});

test("a wrong reflection is refuted, and the counterexample holds once it is mended", () => {
  const [wrong, right] = [1.999, 2].map((reflection) => like(douglasRachford(({ y }) => y, { reflection })));
  const [outcome] = outcomesOf(wrong, "trajectory");
  expect(replayed(wrong, "trajectory", outcome).verdict).toBe("refuted");
  expect(replayed(right, "trajectory", outcome).verdict).toBe("holds");
});

test.each([
  ["stands still", "proximal-point", (x) => x],
  ["goes to the wrong point", "proximal-point", (x, f) => mix(0.9, f.prox(x, 1))],
  ["steps by 1/L", "extragradient", (x, f, { L }) => mix(1, x, -1 / L, f.operator(mix(1, x, -1 / L, f.operator(x))))],
])("code that %s breaks a theorem of %s", (_, name, next) => {
  expect(outcomesOf({ like: name, method: repeating(next) }, "bound", { runs: 40, steps: 4 })[0].verdict).toBe(
    "refuted",
  );
});

test("code with claims only on sums is repeated there, and is started at a solution", () => {
  const claims = [{ class: "nonexpansive", rate: -1 }];
  let runs = 0;
  const forgetful = { claims, method: (x0, f) => halpern(2 + runs++)(x0, f) };
  const normalised = { claims, method: repeating((x, f) => mix(Math.hypot(...x) / Math.hypot(...x), f.operator(x))) };
  for (const [name, wrong] of Object.entries({ state: forgetful, "numerical-edge": normalised })) {
    expect(outcomesOf({ claims, method: halpern(2) }, name)).toMatchObject([{ verdict: "holds" }]);
    expect(outcomesOf(wrong, name)).toMatchObject([{ verdict: "refuted" }]);
  }
});

test("identify names a splitting method that declares nothing, with its step", () => {
  const named = (method) => identify(resolveSubject({ name: "mine", method }));
  expect(named(douglasRachford(({ p }) => p, { step: 0.3 }))).toMatchObject({
    like: "douglas-rachford",
    hyper: { learningRate: 0.3 },
  });
  expect(identify(resolveSubject({ name: "mine", like: "halpern", method: halpern(3) })).like).toBeNull();
});

test("the gate tells unchanged code on a sum from a regression", () => {
  const gate = (method, snapshots) => {
    const subject = resolveSubject({ name: "mine", claims: [{ class: "nonexpansive", rate: -2 }], method });
    return baselineCheck({ snapshots, record: true }).plan(subject)[0].run({ seed: 1 });
  };
  const { snapshot } = gate(halpern(2), []);
  expect(
    gate(
      halpern(2, (x) => x.map((entry) => (entry * 3) / 3)),
      [snapshot],
    ).change,
  ).toBe("unchanged");
  expect(gate(halpern(2.01), [snapshot]).change).toBe("regressed");
});

test("a claim on a sum is typeset with its own measure and start", () => {
  expect(claimTex({ class: "monotone", start: "|x0 - x0'|^2", measure: "|x - x[t-1]|^2", bound: "R^2 / t" })).toEqual([
    "\\left\\lVert x_{t} - x_{t - 1}\\right\\rVert^2 \\;\\le\\; \\frac{R^{2}}{t}",
    "\\text{for } \\left\\lVert x_{0} - x'_{0}\\right\\rVert^2 \\le R^2",
  ]);
});
