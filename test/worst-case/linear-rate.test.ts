import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { check } from "../../src/run/check.js";
import { replay } from "../../src/run/replay.js";
import { verifyCertificate, worstCase } from "../../src/run/worst-case.js";
import { project } from "../cli/project.js";
import { nesterov, twoTerm } from "./methods.js";

const { rows } = JSON.parse(readFileSync(new URL("../fixtures/linear-rates.json", import.meta.url), "utf8"));
const strong = { class: "smooth-strongly-convex", steps: "all" };

test.each(rows)("$name at μ = $mu has the reference's rate", async (row) => {
  const { factor, certificate } = await worstCase(twoTerm(row), { ...strong, mu: row.mu });
  if (row.rho >= 1) {
    expect([factor, certificate]).toEqual([null, undefined]);
    return;
  }
  expect(Math.sqrt(factor)).toBeLessThan(row.rho + 1e-5);
  expect(Math.sqrt(factor)).toBeGreaterThan(row.rhoOnQuadratics - 1e-7);
  expect((await verifyCertificate(certificate, twoTerm(row))).verdict).toBe("certified");
});

test("the command gives the factor, saves its proof, and shows a cycle where there is none", async () => {
  const { ratecheck } = project({});
  const options = ["--class", strong.class, "--steps", "all", "--mu", "0.01", "--json"];
  const proved = await ratecheck("worst-case", "triple-momentum", ...options);
  expect([proved.status, proved.json().factor]).toEqual([0, expect.closeTo(0.81, 5)]);
  expect((await ratecheck("replay", proved.json().certificate, "triple-momentum")).status).toBe(0);
  const cycling = await ratecheck("worst-case", "heavy-ball", ...options);
  expect([cycling.status, cycling.json()]).toMatchObject([1, { factor: null, status: "diverges" }]);
});

test("code that varies with the step, or is not linear, gets no factor and the reason", async () => {
  for (const [name, hyper, reason] of [
    [nesterov, {}, "varies with the step"],
    ["gd", { learningRate: "1 / (L sqrt(T))" }, "reads the horizon"],
    ["adam", {}, /the code (is not|gives)/],
  ]) {
    const { factor, finding } = await worstCase(name, { ...strong, mu: 0.1, hyper });
    expect([factor, finding.details[0]]).toEqual([null, expect.stringMatching(reason)]);
  }
  await expect(worstCase("gd", { class: "smooth-convex", steps: "all" })).rejects.toThrow("strongly-convex");
  await expect(worstCase("halpern", { class: "nonexpansive", steps: "all" })).rejects.toThrow("steps on nonexpansive");
});

test.each([
  ["a cut at step 10,000", (t) => (t < 10_000 ? 1 : 0.1), Number],
  ["a slow decay in float32", (t) => 1 / (1 + 1e-6 * t), Math.fround],
])("%s is no rule for every step", async (_, alpha, round) => {
  const late = {
    name: "late",
    *method(x, f, { L }) {
      for (let t = 0; ; t++) {
        const g = f.gradient(x);
        x = x.map((xi, i) => round(xi - (alpha(t) / L) * g[i]));
        yield x;
      }
    },
  };
  const { factor, finding } = await worstCase(late, { ...strong, mu: 0.01 });
  expect([factor, finding.details[0]]).toEqual([null, expect.stringContaining("changes its rule")]);
});

test("a swing that dies down slowly is not a cycle", async () => {
  const slow = twoTerm({ alpha: (t) => (t < 5 ? 0.5 : 2 / (1 + 1e-7)), beta: 0, gamma: 0 });
  expect((await worstCase(slow, { ...strong, mu: 1e-7 })).status).toBe("open");
});

describe("a claim of a linear rate", () => {
  const rateOf = async (name, claim) =>
    (await check(name, { claim: { class: strong.class, rate: "linear", ...claim }, workers: 1 })).findings[0];

  test("is certified for every step where one potential proves its factor", async () => {
    const finding = await rateOf("nesterov", { factor: "1 - 1 / sqrt(kappa)" });
    expect(finding).toMatchObject({
      verdict: "certified",
      proved: { steps: "all", kappa: [2, 10, 100, 1000, 10_000] },
    });
    const faster = {
      ...finding.certificate,
      claim: { ...finding.certificate.claim, factor: "1 - 1.01 / sqrt(kappa)" },
    };
    expect((await verifyCertificate(faster)).verdict).toBe("refuted");
    expect((await rateOf("fista", { class: `composite-${strong.class}` })).verdict).toBe("certified");
  });

  test("only holds where its factor is true of quadratics alone", async () => {
    expect((await rateOf("nesterov", { factor: "(1 - 1 / sqrt(kappa))^2" })).verdict).not.toBe("certified");
  });

  test("is refuted by a cycle at a κ that sampling does not try", async () => {
    const finding = await rateOf("heavy-ball", {
      hyper: { learningRate: "1 / L", momentum: "(1 - 1 / sqrt(kappa))^2" },
    });
    expect([finding.verdict, finding.details[0]]).toEqual(["refuted", expect.stringContaining("still swings")]);
    expect((await replay(finding, "heavy-ball")).verdict).toBe("refuted");
  });
});

describe("worst cases feed the envelope of a rate", () => {
  const verdictOf = async (iterate, rate) => {
    const claim = {
      class: "smooth-convex",
      metric: "gradient-squared",
      iterate,
      rate,
      hyper: { sequence: { oneOf: ["theta"] } },
    };
    return (await check("nesterov", { claim, workers: 1 })).findings[0].verdict;
  };

  test.each([
    ["last", -3, "refuted"],
    ["last", -2, "holds"],
    ["best", -4, "refuted"],
    ["best", -3, "holds"],
  ])("Nesterov's %s squared gradient as t^%d: %s", async (iterate, rate, verdict) => {
    expect(await verdictOf(iterate, rate)).toBe(verdict);
  });
});
