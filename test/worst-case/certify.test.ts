import { describe, expect, test } from "vitest";
import { certifyBound } from "../../src/checks/certify/bound.js";
import { replayWitness } from "../../src/checks/certify/witness.js";
import { TRAPS } from "../../src/claims/index.js";
import { formatFinding } from "../../src/report/terminal.js";
import { check } from "../../src/run/check.js";
import { verifyCertificate } from "../../src/run/worst-case.js";
import { resolveClaim } from "../../src/subjects/plain-claims.js";
import { builtIn, resolveSubject } from "../../src/subjects/resolve.js";
import { worstCaseMatchers } from "../../src/vitest/worst-case-matchers.js";
import { accelerated, descent } from "./methods.js";

expect.extend(worstCaseMatchers);

const TIGHT = "L R^2 / (4 t + 2)";

function certify(bound, subject = builtIn("gd"), rest = {}, steps = undefined) {
  return certifyBound(subject, resolveClaim(subject, { class: "smooth-convex", bound, ...rest }), steps);
}

test("a true bound is certified by check, and its line states the range", async () => {
  const claim = { class: "smooth-strongly-convex", bound: "(1 - 1 / sqrt(kappa))^t * (gap0 + mu R^2 / 2)" };
  const [finding] = (await check("nesterov", { claim, runs: 5, workers: 1 })).findings;
  expect(finding).toMatchObject({ verdict: "certified", proved: { steps: 256, kappa: [2, 10, 100, 1000, 10_000] } });
  expect(formatFinding(finding)).toMatch(/certified.*every step up to 256, at κ = 2, 10, 100, 1000, 10000\)$/);
  expect(finding.details.join(" ")).toMatch(/tolerance of 0\.1%.*V_t = \S+ \(f\(y_t\) − f\*\)/);
  expect(await verifyCertificate(finding.certificate, "nesterov")).toMatchObject({
    verdict: "certified",
    proved: finding.proved,
  });
});

test("the potential that is shown for gradient descent is Taylor and Bach's", () => {
  // V_t = (2t + 1)(f − f*) + t(t + 2)‖∇f‖² + ‖x − x*‖², at t = 100.
  const pattern = /V_t = (\S+) \(f\(x_t\) − f\*\) \+ ‖x_t − x\* − \S+ ∇f\(x_t\)‖² \+ (\S+) ‖∇f\(x_t\)‖²/;
  const [, onGap, onGradient] = certify(TIGHT).details.join(" ").match(pattern);
  expect([onGap / 201, onGradient / 10_200]).toEqual([expect.closeTo(1, 1), expect.closeTo(1, 1)]);
});

test("steps move the proof, and fewer than 256 are not enough", () => {
  expect(certify(TIGHT, undefined, {}, 700)).toMatchObject({ verdict: "certified", proved: { steps: 700, kappa: [] } });
  expect(certify(TIGHT, undefined, {}, 100)).toMatchObject({ verdict: "holds", proved: { steps: 100 } });
});

test("code that reads the horizon is proved at each one, and a fault at one of them is found", () => {
  const horizons = [...Array.from({ length: 20 }, (_, i) => i + 1), 32, 64, 128, 256];
  const reading = (long) =>
    resolveSubject(
      accelerated("reading", { step: (_, { horizon }) => (horizon === long ? 2.5 : 1 - 1 / (horizon + 1)) }),
    );
  expect(certify("L R^2 / t", reading(0))).toMatchObject({ verdict: "certified", proved: { steps: 256, horizons } });
  expect(certify("L R^2 / t", reading(7)).verdict).not.toBe("certified");
  const once = accelerated("once", { step: (_, { horizon }) => (horizon === 13 ? 2.5 : 1) });
  expect(certify("L R^2 / t", resolveSubject(once))).toMatchObject({ verdict: "holds", proved: { steps: 12 } });
});

test("each corner of the ranges is proved, and not only their diagonal", () => {
  const subject = resolveSubject({
    name: "corner",
    method: (x0, f, known, { a, b }) => accelerated("", { step: () => 1 + 2 * a * (1 - b) ** 4 }).method(x0, f, known),
  });
  const hyper = { a: { min: 0, max: 1 }, b: { min: 0, max: 1 } };
  expect(certify("L R^2 / t", subject, { hyper }).outcome.details[1]).toContain("a = 1, b = 0");
});

test("code that leaves its coefficients late in the run is not certified", () => {
  const late = {
    name: "late",
    *method(x, f, { L }) {
      for (let t = 0; ; t++) {
        const g = f.gradient(x);
        x = x.map((xi, i) => xi - (t > 200 && Math.abs(g[i]) > 1e9 * L ? 0 : g[i] / L));
        yield x;
      }
    },
  };
  expect(certify(TIGHT, resolveSubject(late)).reason).toMatch(/not linear in its gradients \(by oracle call 20\d/);
});

test("a prox that the system does not expect to move anything is still held to its step", () => {
  const extra = {
    name: "extra",
    *method(x, f, { L }) {
      for (let t = 1; ; t++) {
        const g = f.gradient(x);
        x = f.prox(
          x.map((xi, i) => xi - g[i] / L),
          1 / L,
        );
        if (t === 200) x = f.prox(x, 0.1 / L);
        yield x;
      }
    },
  };
  const claim = { class: "composite-smooth-convex", metric: "distance-squared" };
  expect(certify("R^2", resolveSubject(extra), claim).reason).toContain("by oracle call 401");
});

test("an iterate between two points of the domain is in it: Tseng's method", () => {
  const tseng = {
    name: "tseng",
    *method(x, f, { L }) {
      for (let t = 0, z = x; ; t++) {
        const theta = 2 / (t + 2);
        const g = f.gradient(x.map((xi, i) => (1 - theta) * xi + theta * z[i]));
        z = f.prox(
          z.map((zi, i) => zi - g[i] / (theta * L)),
          1 / (theta * L),
        );
        x = x.map((xi, i) => (1 - theta) * xi + theta * z[i]);
        yield x;
      }
    },
  };
  const verdictOf = (constant) =>
    certify(`${constant} L R^2 / (t + 1)^2`, resolveSubject(tseng), { class: "composite-smooth-convex" }).verdict;
  expect(verdictOf(2)).toBe("certified");
  expect(verdictOf(0.5)).toBe("refuted");
});

test("a bound that ends up falling faster than any method can is not certified", () => {
  expect(certify("L R^2 * 0.999^t")).toMatchObject({
    verdict: "holds",
    reason: expect.stringContaining("falls faster"),
  });
});

describe("a bound that is true for ten steps and false later", () => {
  const gradient = { metric: "gradient-squared" };
  const heavy = { learningRate: "1 / L", momentum: "(1 - 1 / sqrt(kappa))^2" };
  const distance = { class: "smooth-strongly-convex", metric: "distance-squared", hyper: heavy };

  test.each([
    ["a wrong constant", "gd", "1.25 L gap0 / t", { ...gradient, class: "smooth", iterate: "best" }, 20],
    ["a wrong power", "nesterov", "10 L^2 R^2 / t^3", gradient, 64],
    ["the same behind a large constant", "nesterov", "1000 L^2 R^2 / t^3", gradient, 2048],
    ["a missing logarithm", "subgradient", "2 G R / sqrt(T)", { class: "lipschitz-convex" }, 40],
    ["a cycle", "heavy-ball", "10 kappa R^2 * (1 - 1 / (2 sqrt(kappa)))^t", distance, expect.any(Number)],
  ])("is refuted by a witness that replays: %s", (_, name, bound, rest, steps) => {
    const { outcome } = certify(bound, builtIn(name), rest);
    expect(outcome.counterexample.question.steps).toEqual(steps);
    expect(replayWitness(builtIn(name), JSON.parse(JSON.stringify(outcome.counterexample))).verdict).toBe("refuted");
  });

  test("is not certified while its proved ratio is heading past 1", () => {
    const { verdict, reason, proved } = certify("10 L R^2 / (t * log(t + 1))");
    expect([verdict, reason, proved.steps]).toEqual(["holds", expect.stringContaining("heading past 1"), 2048]);
  });
});

describe.each([
  ["on quadratics", "heavy-ball", "heavy-ball-quadratic/distance", 256],
  ["on lipschitz-strongly-convex", "subgradient", "gd-lipschitz/strongly-convex", 256],
  ["on one step", "gd", "gd-strongly-convex/gradient-squared-per-step", "all"],
])("a bound %s", (_, name, id, steps) => {
  const claim = builtIn(name).claims.find((one) => one.id === id);

  test("is certified, and its certificate proves no lower one", async () => {
    const { verdict, proved, certificate } = certifyBound(builtIn(name), claim);
    expect([verdict, proved.steps]).toEqual(["certified", steps]);
    const lower = {
      ...certificate,
      claim: { ...certificate.claim, bound: `${name === "gd" ? 0.9999 : 0.9} * ${claim.bound}` },
    };
    expect((await verifyCertificate(lower)).details[0]).toContain("it proves only");
  });
});

test("a bound too small for a double is still compared", () => {
  const tuned = { class: "quadratic", metric: "distance-squared", hyper: { learningRate: "2 / (mu + L)" } };
  const bound = (power) => `((kappa - 1) / (kappa + 1))^(${power}) * R^2`;
  expect(certify(bound("2 t"), undefined, tuned, 500).verdict).toBe("certified");
  expect(certify(bound("2 t + max(0, t - 450)"), undefined, tuned, 500).proved).toBeUndefined();
});

describe("what is true at L = R = 1 alone is not certified", () => {
  test("Theorem 2 as printed", () => {
    const { subject, flaw: _, ...claim } = TRAPS.find(({ id }) => id === "gd-smooth");
    expect(certify(claim.bound, builtIn(subject), claim).reason).toContain("rescale");
  });

  test.each(["L R / (4 t + 2)", "min(L, 1e6) * R^2 / t", "L R^2 / t + 1e-9", "1 / t"])("%s", (bound) => {
    expect(certify(bound).reason).toContain("rescale");
  });

  test("a step that ignores L", () => {
    expect(certify(TIGHT, builtIn("gd"), { hyper: { learningRate: 1 } }).reason).toContain("steps do not rescale");
    const capped = accelerated("capped", { step: (_, { L }) => Math.min(1, 1000 * L) });
    expect(certify(TIGHT, resolveSubject(capped)).reason).toContain("steps do not rescale");
  });
});

test("a bound that is 1e-5 too low is refuted by a witness that replays", () => {
  const { verdict, outcome } = certify(`0.99999 ${TIGHT}`);
  expect([verdict, outcome.ratio]).toEqual(["refuted", expect.closeTo(1.00001, 7)]);
  const stored = JSON.parse(JSON.stringify(outcome.counterexample));
  expect(replayWitness(builtIn("gd"), stored).verdict).toBe("refuted");
  expect(replayWitness(resolveSubject(accelerated("longer", { step: () => 1.2 })), stored).verdict).toBe("holds");
  expect(() => replayWitness(builtIn("gd"), { ...stored, witness: { x0: [] } })).toThrow("damaged");
});

test("a bound on both the gap and the distance is refuted in its own terms", () => {
  const { outcome } = certify("0.3 * (1 - 1 / sqrt(kappa))^t * (gap0 + mu R^2 / 2)", builtIn("nesterov"), {
    class: "smooth-strongly-convex",
  });
  expect(outcome.ratio).toBeGreaterThan(2);
});

test("the matcher needs a proof to pass, and a run to pass with .not", async () => {
  const options = { class: "smooth-convex", steps: 2 };
  await expect(descent).toHaveWorstCaseAtMost(0.1, options);
  await expect(descent).not.toHaveWorstCaseAtMost(0.0999, options);
  await expect(expect(descent).toHaveWorstCaseAtMost(0.0999, options)).rejects.toThrow("≤ 0.1000");
  await expect(expect(descent).not.toHaveWorstCaseAtMost(0.1, options)).rejects.toThrow("a run that passes");
  await expect(expect("adam").toHaveWorstCaseAtMost(10, options)).rejects.toThrow("lower bound only");
});
