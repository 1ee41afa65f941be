import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { halpern, mix, outcomesOf, pairwiseFrankWolfe, repeating, replayed } from "./subjects.js";

const BRIEF = { runs: 8, steps: 3 };
const bound = (code, claim, effort = BRIEF) => outcomesOf({ ...code, claims: [claim] }, "bound", effort)[0];
const rate = (code, claim) => outcomesOf({ ...code, claims: [claim] }, "rate", { runs: 40 })[0];

const descent = (share) => ({ method: repeating((x, f, { L }) => mix(1, x, -share / L, f.gradient(x))) });
const proximal = { method: repeating((x, f) => f.prox(x, 1)) };
const averaged = { method: repeating((x, f) => mix(0.5, x, 0.5, f.operator(x))) };
const silver = repeating((x, f, { L, t }) => mix(1, x, -(t % 2 ? Math.SQRT2 : 2) / L, f.gradient(x)));
const SILVER = "L R^2 / (1 + sqrt(4 (1 + sqrt(2))^(2 log2(t + 1)) - 3))";
const POTENTIAL = "t (F(x) - F*) + L |x - x*|^2 / 2";

function* growingSteps(x0, f) {
  for (let t = 1, x = x0; ; t++) {
    x = f.prox(x, t);
    yield { x, total: (t * (t + 1)) / 2 };
  }
}

const polyak = repeating((x, f, { optimum }) => {
  const g = f.gradient(x);
  const size = Math.hypot(...g) ** 2;
  return size > 0 ? mix(1, x, (optimum - f.value(x)) / size, g) : x;
});

describe("a true bound holds, and a false one is refuted with a counterexample that replays", () => {
  test.each([
    [
      "at",
      { method: silver },
      { class: "smooth-convex", at: "2^k - 1", bound: SILVER },
      { at: [3], bound: `0.5 ${SILVER}` },
    ],
    [
      "sequences",
      { method: growingSteps },
      { class: "convex", sequences: { s: { first: 0, next: "s + t + 1" } }, bound: "R^2 / (4 s)" },
      { sequences: { s: { first: 0, next: "s + 1.01 t + 1" } } },
    ],
    [
      "a reported number",
      { method: growingSteps },
      { class: "convex", bound: "R^2 / (4 total)" },
      { bound: "R^2 / (4.01 total)" },
    ],
    [
      "grants",
      { method: polyak },
      { class: "lipschitz-convex", grants: ["optimum"], iterate: "best", bound: "G R / sqrt(t + 1)" },
      { bound: "G R / (t + 2)" },
    ],
    [
      "two runs",
      descent(1),
      {
        class: "smooth-strongly-convex(mu=L/4)",
        start: "|x0 - x0'|^2",
        measure: "|x - x'|^2",
        bound: "0.75^(2 t) R^2",
      },
      { bound: "0.749^(2 t) R^2" },
    ],
    [
      "a finite sum",
      { method: repeating((x, f, { L }) => mix(1, x, -1 / L, f.sample().gradient(x))) },
      {
        class: "mean-of-smooth-strongly-convex(n=2, mu=L/2, sigma=0)",
        metric: "distance-squared",
        bound: "0.25^t R^2",
      },
      { class: "mean-of-smooth-strongly-convex(n=2, mu=L/2, sigma=L R/10)" },
    ],
    [
      "an inexact oracle",
      descent(1),
      {
        class: "smooth-strongly-convex(mu=L/2, relativeError=0.1)",
        metric: "distance-squared",
        bound: "0.6^(2 t) R^2",
      },
      { bound: "0.5^(2 t) R^2" },
    ],
    [
      "a potential",
      descent(1),
      { class: "smooth-convex", start: POTENTIAL, measure: POTENTIAL, bound: "R^2" },
      { measure: "5 t (F(x) - F*) + L |x - x*|^2 / 2" },
    ],
  ])("with %s", (_, code, claim, falsely) => {
    expect(bound(code, claim).verdict).toMatch(/holds|certified/);
    const outcome = bound(code, { ...claim, ...falsely });
    expect(outcome.verdict).toBe("refuted");
    expect(replayed(code, "bound", outcome).details).toEqual(outcome.details);
  });
});

test("a stored counterexample still refutes the wrong code, and holds on the mended one", () => {
  const file = JSON.parse(
    readFileSync(new URL("../fixtures/formats/counterexample-bound-sum-v1.json", import.meta.url), "utf8"),
  );
  const stored = { counterexample: file.input };
  expect(replayed({ method: halpern(3) }, "bound", stored).details[0]).toContain("times the bound");
  expect(replayed({ method: halpern(2) }, "bound", stored).verdict).toBe("holds");
  const damaged = { counterexample: { ...stored.counterexample, sum: [{ steps: 1 }] } };
  expect(() => replayed({ method: halpern(2) }, "bound", damaged)).toThrow(/The counterexample/);
});

test("float32 code meets a tight bound", () => {
  const code = { method: halpern(2, (x) => Float32Array.from(x)) };
  const outcome = bound(code, { class: "nonexpansive", bound: "4 R^2 / (t + 1)^2" }, { runs: 60, steps: 6 });
  expect(outcome.verdict).toMatch(/holds|certified/);
  expect(outcome.ratio).toBeCloseTo(1, 3);
});

test("a rate that is false by a tenth is refuted, and its interval holds the true one", () => {
  const outcome = rate(averaged, { class: "nonexpansive", rate: -1.1 });
  expect(outcome.verdict).toBe("refuted");
  expect(outcome.rate.interval[0]).toBeLessThan(-1);
  expect(outcome.rate.interval[1]).toBeGreaterThan(-1);
  expect(replayed(averaged, "rate", outcome).verdict).toBe("refuted");
  expect(replayed({ method: halpern(2) }, "rate", outcome).verdict).not.toBe("refuted");
});

test("a bound that fails only past the longest run is inconclusive", () => {
  const outcome = bound(averaged, { class: "nonexpansive", bound: "40 R^2 / (t + 1)^1.2" }, { runs: 1 });
  expect(outcome).toMatchObject({ verdict: "inconclusive" });
  expect(outcome.details[0]).toContain("heading past the bound");
});

test("pairwise Frank–Wolfe leaves the set unless its step is capped", () => {
  const claim = { class: "smooth-convex + compact-set", rate: -1 };
  const outcome = rate({ method: pairwiseFrankWolfe(false) }, claim);
  expect(outcome.details[0]).toContain("outside the set");
  expect(replayed({ method: pairwiseFrankWolfe(true) }, "rate", outcome).verdict).toBe("holds");
  expect(rate({ method: pairwiseFrankWolfe(true) }, claim).verdict).toBe("holds");
});

test("a crash on a legal problem is a finding that replays, and hides no breach", () => {
  const fragile = {
    method: repeating((x, f) => {
      if (x.length === 3) throw new Error("no odd sizes");
      return f.prox(x, 1);
    }),
  };
  const claim = { class: "convex", bound: "R^2 / (4 t)" };
  const outcome = bound(fragile, claim, { runs: 30, steps: 2 });
  expect(outcome).toMatchObject({ verdict: "refuted" });
  expect(replayed(fragile, "bound", outcome).details[0]).toContain("no odd sizes");
  expect(replayed(proximal, "bound", outcome).verdict).toBe("holds");
  expect(bound(fragile, { ...claim, bound: "R^2 / (4.5 t)" }, { runs: 30, steps: 2 }).details.join(" ")).toMatch(
    /^Broken at step/,
  );
  expect(rate(fragile, { class: "convex", rate: -1 }).details[0]).toContain("no odd sizes");
});

test.each([
  ["an oracle that the class lacks", descent(1), {}, /asked for what its class lacks.*has value, prox, resolvent/],
  ["code that never runs", { method: repeating(() => JSON.parse("{")) }, {}, /mine threw after 0 steps/],
  ["a measure that is not linear", proximal, { measure: "(F(x) - F*)^2" }, /not linear in values and inner products/],
  ["a point that is not yielded", proximal, { measure: "|y - x*|^2" }, /"y"/],
  ["steps that do not rise", proximal, { at: "3 - k" }, /whole numbers that rise/],
  ["a step that depends on t", proximal, { hyper: { learningRate: "1 / t" } }, /needs the create shape/],
])("%s is an error that says so", (_, code, more, message) => {
  expect(() => bound(code, { class: "convex", bound: "R^2", ...more })).toThrow(message);
});
