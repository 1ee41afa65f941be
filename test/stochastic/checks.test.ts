import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { builtIn, check, replay } from "ratecheck";
import { describe, expect, test } from "vitest";
import { project } from "../cli/project.js";
import { counted, float32, method, rule, solver } from "./subjects.js";

const only = ["expectation", "expected-rate"];
const SMOOTH = "stochastic-smooth-convex";
const FINITE = "finite-sum-smooth-strongly-convex";
const sgd = builtIn("sgd");
const findingsOf = async (subject, options) => (await check(subject, { only, ...options })).findings;
const verdictsOf = async (subject, options) => (await findingsOf(subject, options)).map(({ verdict }) => verdict);
const averaged = { class: SMOOTH, iterate: "average", window: "after" };

describe("bounds on expectations", () => {
  test.each([
    ["the factor L is missing", { ...averaged, bound: "R^2 / (2 T) + sigma R / sqrt(T)" }],
    ["the noise's constant is too small", { ...averaged, bound: "L R^2 / (2 T) + 0.2 sigma R / sqrt(T)" }],
    [
      "sgd-smooth: 1/T, with a constant that hides it for a thousand steps",
      { ...averaged, bound: "10 (L R^2 + sigma R) / T" },
    ],
    [
      "minibatch-linear: the floor is missing",
      { class: FINITE, metric: "distance-squared", bound: "(1 - learningRate mu)^t R^2" },
    ],
    [
      "the step diverges",
      { class: "stochastic-quadratic", hyper: { learningRate: "3 / L" }, bound: "L R^2 + sigma^2 / mu" },
    ],
  ])("refuted, and replayed, when %s", async (_, claim) => {
    const [finding] = await findingsOf(sgd, { claim });
    expect(finding).toMatchObject({ check: "expectation", verdict: "refuted" });
    expect(finding.details[1]).toMatch(/^Smallest problem found: \d+-dimensional .*sigma = /);
    const again = await replay(JSON.parse(JSON.stringify(finding)), sgd);
    expect(again).toMatchObject({ verdict: "refuted", details: finding.details });
  });

  test("a bound that is attained holds, though single runs exceed it", async () => {
    const bound = "(1 - mu / L)^2 previous + sigma^2 / L^2";
    const claim = {
      class: "stochastic-quadratic",
      metric: "distance-squared",
      hyper: { learningRate: "1 / L" },
      bound,
    };
    const [finding] = await findingsOf(sgd, { claim });
    expect(finding.verdict).toBe("holds");
    expect(finding.ratio).toBeGreaterThan(0.95);
  });

  test("NaN refutes", async () => {
    const broken = { ...rule(() => Number.NaN), like: undefined };
    const findings = await findingsOf(broken, {
      claim: { class: SMOOTH, bound: "1000 (L R^2 + sigma R)", rate: -0.5 },
    });
    for (const { verdict, details } of findings)
      expect([verdict, details[0]]).toEqual(["refuted", expect.stringMatching(/not finite/)]);
  });

  test("a counterexample no longer refutes once the code is mended, and a damaged one is refused", async () => {
    const claim = sgd.claims.find(({ id }) => id === "sgd-lipschitz");
    const [finding] = await findingsOf(
      rule((g) => 3 * g),
      { claim, only: ["expectation"] },
    );
    expect(finding.verdict).toBe("refuted");
    expect((await replay(finding, rule())).verdict).toBe("holds");
    const { trial } = finding.counterexample;
    for (const damage of [
      { t: 1e6 },
      { seed: "x" },
      { trial: { ...trial, problem: { ...trial.problem, sampling: undefined } } },
    ]) {
      const damaged = { ...finding, counterexample: { ...finding.counterexample, ...damage } };
      await expect(replay(damaged, rule())).rejects.toMatchObject({ name: "InputError" });
    }
  });
});

describe("rates of expectations", () => {
  test("a refuted rate replays", async () => {
    const [finding] = await findingsOf(sgd, { claim: { class: SMOOTH, rate: -1 } });
    expect(await replay(finding, sgd)).toMatchObject({
      check: "expected-rate",
      verdict: "refuted",
      rate: finding.rate,
    });
  });

  test("a rate that float16's rounding hides is skipped, and does not hold", async () => {
    const half = { name: "half", precision: "float16", create: sgd.create };
    const claim = { class: SMOOTH, rate: -1, hyper: { learningRate: "0.5 / L" } };
    const [finding] = await findingsOf(half, { claim });
    expect([finding.verdict, finding.details[1]]).toEqual(["skipped", expect.stringContaining("lost in rounding")]);
  });

  test("a faster rate holds, unless the claim is tight", async () => {
    expect(await verdictsOf(sgd, { claim: { ...averaged, rate: -0.25 } })).toEqual(["holds"]);
    expect(await verdictsOf(sgd, { claim: { ...averaged, rate: -0.25, tight: true } })).toEqual(["refuted"]);
  });

  test("a true rate that starts slowly is not refuted", async () => {
    const claim = { ...averaged, rate: -0.5, hyper: { learningRate: "0.01 / (L sqrt(T))" } };
    expect(await verdictsOf(sgd, { claim, runs: 1 })).toEqual(["inconclusive"]);
  });

  test("steps of 1/t converge, but not linearly", async () => {
    const claim = { class: FINITE, rate: "linear", hyper: { learningRate: "1 / (mu t)" } };
    expect(await verdictsOf(sgd, { claim })).toEqual(["refuted"]);
  });
});

describe("users' subjects", () => {
  test("a method inherits the theorems that it can follow", async () => {
    const findings = await findingsOf(method());
    const ids = (verdict) => findings.filter((finding) => finding.verdict === verdict).map(({ id }) => id);
    expect(new Set(ids("holds"))).toEqual(new Set(["sgd-smooth", "sgd-lipschitz", "minibatch-linear/sgd"]));
    expect(new Set(ids("skipped"))).toEqual(new Set(["sgd-strongly-convex", "sgd-inverse-time"]));
  });

  test("a solver is judged by the point that it returns", async () => {
    const claim = { class: SMOOTH, bound: "L R^2 / (2 T) + sigma R / sqrt(T)", rate: -0.5 };
    expect(await verdictsOf(solver(), { claim })).toEqual(["holds", "holds"]);
    const tooFast = { class: SMOOTH, bound: "(L R^2 + sigma R) / T", rate: -1 };
    expect(await verdictsOf(solver(), { claim: tooFast })).toEqual(["refuted", "refuted"]);
  });

  test("float32 code is held to every claim, and makes a small share of the steps itself", async () => {
    const [subject, counter] = counted(float32());
    expect(new Set(await verdictsOf(subject, { only }))).toEqual(new Set(["holds"]));
    // The searches ask it for about 15,000, and the proofs of its first steps, which run every path, for about 35,000.
    expect(counter.steps).toBeLessThan(60_000);
  });

  test("the command refutes O(1/T) for SGD, and its file replays", async () => {
    const { ratecheck } = project();
    const claim = ["--class", SMOOTH, "--bound", "L R^2 / t", "--rate", "-1"];
    const { status, json } = await ratecheck("check", "sgd", ...claim, "--json", "--workers", "1");
    expect([status, ...json().findings.map(({ verdict }) => verdict)]).toEqual([1, "refuted", "refuted"]);
    expect((await ratecheck("replay", json().findings[0].file, "--json")).json().verdict).toBe("refuted");
  });
});

describe.each(["expectation", "expected-rate"])("a version 1 counterexample of %s", (kind) => {
  const file = fileURLToPath(new URL(`../fixtures/formats/counterexample-${kind}-v1.json`, import.meta.url));

  test("still refutes", async () => {
    expect(await replay(file)).toMatchObject({ check: kind, verdict: "refuted" });
  });

  test("is refused when any part of it is replaced by junk", async () => {
    const { input } = JSON.parse(readFileSync(file, "utf8"));
    const paths = (value, path = []) =>
      typeof value === "object"
        ? Object.keys(value).flatMap((key) => [[...path, key], ...paths(value[key], [...path, key])])
        : [];
    const refused = async (path, junk) => {
      const counterexample = structuredClone(input);
      path.slice(0, -1).reduce((value, key) => value[key], counterexample)[path.at(-1)] = junk;
      await expect(replay({ subject: "sgd", check: kind, counterexample }, sgd)).rejects.toMatchObject({
        name: "InputError",
      });
    };
    await fc.assert(fc.asyncProperty(fc.constantFrom(...paths(input)), fc.constantFrom(null, [[]]), refused), {
      seed: 3,
      numRuns: 60,
    });
  });
});
