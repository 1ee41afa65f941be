import { describe, expect, test } from "vitest";
import { certifyClaim, replayWitness } from "../../src/checks/certify.js";
import { TRAPS } from "../../src/claims/index.js";
import { check } from "../../src/run/check.js";
import { verifyCertificate } from "../../src/run/worst-case.js";
import { builtIn, resolveClaim, resolveSubject } from "../../src/subjects/resolve.js";
import { worstCaseMatchers } from "../../src/vitest/worst-case-matchers.js";
import { accelerated, descent } from "./methods.js";

expect.extend(worstCaseMatchers);

const TIGHT = "L R^2 / (4 t + 2)";

function certify(bound, subject = builtIn("gd"), rest = {}) {
  return certifyClaim(subject, resolveClaim(subject, { class: "smooth-convex", bound, ...rest }), 1);
}

test("a true bound is certified by check, with its horizons, settings and slack", async () => {
  const claim = { class: "smooth-strongly-convex", bound: "(1 - 1 / sqrt(kappa))^t * (gap0 + mu R^2 / 2)" };
  const [finding] = (await check("nesterov", { claim, runs: 5, workers: 1 })).findings;
  expect(finding.verdict).toBe("certified");
  expect(finding.details.join(" ")).toMatch(
    /1, 2 and 5 steps, with κ = 100, learningRate = 1.*at most 0\.9\d+ of the bound/,
  );
  expect((await verifyCertificate(finding.certificate, "nesterov")).verdict).toBe("certified");
});

test("a certificate does not prove a stronger claim, or one that does not rescale", async () => {
  const { certificate } = certify(TIGHT);
  for (const change of [{ bound: "L R^2 / (4 t + 3)" }, { bound: "R^2 / (4 t + 2)" }, { iterate: "average" }]) {
    const edited = { ...certificate, claim: { ...certificate.claim, ...change } };
    expect((await verifyCertificate(edited)).verdict).toBe("refuted");
  }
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
