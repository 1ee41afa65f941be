import { describe, expect, test } from "vitest";
import { proveEveryStep } from "../../src/checks/sums/chains.js";
import { parseNotation } from "../../src/problems/parts/notation.js";
import { certifiedSettingsOf } from "../../src/problems/parts/steps.js";
import { parseSum, sumKey } from "../../src/problems/parts/sum.js";
import { verifyCertificate, worstCase } from "../../src/run/worst-case.js";
import { resolveSubject } from "../../src/subjects/resolve.js";
import { rescales } from "../../src/worst-case/sums/long/rescaling.js";
import { anchored, descending, iteration, mix, resolving } from "./methods.js";
import { outcomesOf } from "./subjects.js";

const bound = (code, claim, effort = { runs: 8, steps: 3 }) =>
  outcomesOf({ method: code.method, claims: [claim] }, "bound", effort)[0];
const prove = (subject, claim, steps = 6) => proveEveryStep(resolveSubject(subject), claim, steps);

/** The proximal point method, which yields what `others` makes of the point before and of the step. */
const reporting = (others) => ({
  *method(x, f) {
    for (let t = 1; ; t++) {
      const p = x;
      x = f.resolvent(p, 1);
      yield { x, ...others(p, t) };
    }
  },
});
const withPrevious = reporting((p) => ({ p }));

describe("a false bound gets no tick", () => {
  test.each(["|x - p|^2", "|x - x[t-1]|^2"])("from a step 0 at which %s has no meaning", (measure) => {
    const claim = { class: "monotone", iterate: "best", measure };
    expect(bound(withPrevious, { ...claim, bound: "R^2 / (100 t)" }).verdict).toBe("refuted");
    expect(bound(withPrevious, { ...claim, bound: "R^2 / t" }).verdict).toBe("holds");
  });

  test("from R standing for a set's diameter beside a start", () => {
    const frankWolfe = iteration(({ x, f, t }) => mix(t / (t + 2), x, 2 / (t + 2), f.linearMinimizer(f.gradient(x))));
    const claim = { class: "smooth-convex + compact-set", start: "distance" };
    expect(bound(frankWolfe, { ...claim, bound: "2 L R^2 / (t + 2)" }).verdict).toBe("refuted");
    expect(bound(frankWolfe, { ...claim, bound: "2 L (D^2 + R^2) / (t + 2)" }).verdict).toBe("holds");
  });

  test("from a listed step that lies past the usual runs", () => {
    const claim = { class: "monotone", at: [1, 1100], measure: "|x - p|^2", bound: "R^2 / t^3" };
    expect(bound(withPrevious, claim, { runs: 1 }).details[0]).toContain("Broken at step 1100");
  });

  test("from a breach that the code does not repeat", () => {
    let runs = 0;
    const once = iteration(({ x }) => (x.length === 7 && runs++ === 0 ? x.map(() => 1e9) : x));
    const claim = { class: "monotone", measure: "|x - x0|^2", bound: "R^2" };
    expect(bound(once, claim, { runs: 3, steps: 1, dimension: 7 }).verdict).toBe("inconclusive");
  });
});

describe("a chain is certified only", () => {
  test("at every corner and list entry, also of a setting that has a scale's name", () => {
    const hyper = { beta: { min: 0.1, max: 0.9 }, relaxation: { oneOf: [1, 2, 3, 4] } };
    expect(certifiedSettingsOf({ class: "nonexpansive", hyper })).toHaveLength(1 + 2 * 4);
    expect(certifiedSettingsOf({ class: "cocoercive", hyper })).toHaveLength(1 + 4);
  });

  const descent = (step) => iteration(({ x, f, L }) => mix(1, x, -step(L), f.gradient(x)));
  const gap = { class: "smooth-convex", measure: "f(x) - f*", bound: "L R^2 / t" };
  const twoScales = { class: "smooth-convex + cocoercive", measure: "|x - x*|^2", bound: "2 R^2" };
  const strong = { class: "smooth-convex + strongly-convex", bound: "L R^2 / t" };
  test.each([
    ["steps of 1/L", descent((L) => 1 / L), gap, true],
    ["a condition number", iteration(({ x, f, L }) => f.prox(mix(1, x, -1 / L, f.gradient(x)), 1 / L)), strong, true],
    ["steps with a ceiling", descent((L) => Math.min(1 / L, 10)), gap, false],
    ["a bound with a ceiling", descent((L) => 1 / L), { ...gap, bound: "min(L, 100) R^2 / t" }, false],
    ["a bound in R and not R^2", descent((L) => 1 / L), { ...gap, bound: "L R / t" }, false],
    ["two scales", descent((L) => 0.5 / L), twoScales, false],
  ])("if it rescales: %s", (_, subject, claim, expected) => {
    expect(rescales(prove(subject, claim, 3).certificate.sumChains[0])).toBe(expected);
  });

  test("if the steps that it speaks of show no rise", () => {
    const { verdict, details } = prove(
      resolving,
      { class: "convex", at: "2 k + 1", bound: "4 R^2 / (t log(t + 1))" },
      256,
    );
    expect([verdict, details[1]]).toEqual(["holds", expect.stringContaining("heading past 1")]);
  });

  test("if an edited certificate still speaks of some step", async () => {
    const { certificate } = prove(anchored(), { class: "nonexpansive", bound: "4 R^2 / (t + 1)^2" });
    const [chain] = certificate.sumChains;
    const edited = { ...chain, claim: { ...chain.claim, bound: "R^2 / 1e9", from: 7 } };
    expect((await verifyCertificate({ ...certificate, sumChains: [edited] })).verdict).toBe("refuted");
  });
});

test.each([
  ["mu*|x - x*|^2", "mu * squaredNorm(x - x__solution)"],
  ["L/2 ‖x_k − x_{k-1}‖²", "(L / 2) * |x[t] - x[t-1]|^2"],
  ["1/(2 β) |f(x) - f*|^2", "(1 / (2 beta)) * squaredNorm(f(x) - f__solution)"],
  ["\\|x_t - x^\\star\\|_2^{2}", "|x[t] - x*|^2"],
  ["\\langle \\nabla f(x), x - x_* \\rangle", "<grad(f, x), x - x*>"],
])("%s is read as %s", (pasted, plain) => {
  expect(parseNotation(pasted, ["f"])).toEqual(parseNotation(plain, ["f"]));
});

test("two runs whose errors are measured in values get a bound that no run passes", async () => {
  const question = { start: "|x0 - x0'|^2", measure: "|x - x'|^2", steps: 1 };
  const { upper, lower } = await worstCase(descending(1), {
    ...question,
    class: "smooth-convex(subgradientError=0.1)",
  });
  expect(lower).toBeGreaterThan(1);
  expect(upper).toBeGreaterThanOrEqual(lower);
});

test("classes may be spelt as papers spell them", () => {
  expect(sumKey("Maximal monotone + co-coercive + maximally-strongly-monotone")).toBe(
    "monotone + cocoercive + strongly-monotone",
  );
  expect(parseSum("C: convex-set + D: convex-set")[1].name).toBe("D");
  expect(() => parseSum("C: compact-set + D: convex-set")).toThrow("cannot have the name D");
});

test("code may end before its first yield", () => {
  const ending = {
    *method(x, f, known) {
      if (x.length > 1) yield* withPrevious.method(x, f, known);
    },
  };
  expect(bound(ending, { class: "monotone", measure: "|x - p|^2", bound: "R^2 / t" }).verdict).toBe("holds");
});

test("a yielded number may have the name of a constant that it equals", () => {
  const counting = reporting((_, t) => ({ t }));
  expect(bound(counting, { class: "convex", bound: "R^2 / t" }).verdict).toBe("holds");
});

const noisy = iteration(({ x, f }) => mix(1, x, -1e-9 * f.random(), f.sample().gradient(x)));
test.each([
  [reporting((_, t) => ({ t: t / 2 })), { bound: "R^2 / t" }, "yields t, which already means"],
  [reporting(() => ({ e: 0.5 })), { bound: "e R^2" }, "yields e,"],
  [reporting((p) => ({ x_1: p })), { measure: "|x - x_1|^2" }, "yields x_1,"],
  [resolving, { sequences: { R: { first: 1, next: "R" } } }, "sequence cannot have the name R"],
  [resolving, { measure: "<x, x0, x>" }, "too many commas"],
  [resolving, { from: 1e9 }, "first 10,000 steps"],
  [resolving, { measure: Array(1900).fill("|x - x0|^2").join("").slice(0, 19_000) }, "over 20000 characters"],
  [noisy, { class: "stochastic-smooth-convex", measure: "|x - x*|^2" }, "cannot be enumerated"],
])("what would be misread is refused (%#)", (code, claim, message) => {
  expect(() => bound(code, { class: "convex", bound: "R^2", ...claim })).toThrow(message);
});
