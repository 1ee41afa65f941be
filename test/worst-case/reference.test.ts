import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { verifyCertificate, worstCase } from "../../src/run/worst-case.js";
import { accelerated, silver } from "./methods.js";

const { rows } = JSON.parse(readFileSync(new URL("../fixtures/worst-cases.json", import.meta.url), "utf8"));

const CLASSES = {
  "smooth-convex-constrained": "constrained-smooth-convex",
  "smooth-convex-composite": "composite-smooth-convex",
  "smooth-nonconvex": "smooth",
};

const lookAhead = accelerated("look-ahead", { momentum: (t) => t / (t + 3), scoreLookAhead: true });
const theta = { sequence: { oneOf: ["theta"] } };

/** The subject and settings for each family of rows, by the start of its id. The longest match wins. */
const SUBJECTS = {
  gd: ({ alpha }) => ["gd", { learningRate: alpha }],
  silver: () => [silver],
  nesterov: () => ["nesterov"],
  "nesterov-y": () => [lookAhead],
  "fgm-theta": () => ["nesterov", theta],
  "heavy-ball": ({ alpha, beta }) => ["heavy-ball", { learningRate: alpha, momentum: beta }],
  ogm: () => ["ogm"],
  "triple-momentum": () => ["triple-momentum"],
  subgradient: ({ alpha }) => ["subgradient", { learningRate: alpha }],
  "projected-gradient": () => ["projected-gradient"],
  "proximal-gradient": () => ["proximal-gradient"],
  fista: () => ["fista"],
  "fista-theta": () => ["fista", theta],
  "exact-line-search": () => ["steepest-descent"],
};

function solve(row) {
  const family = Object.keys(SUBJECTS).findLast((prefix) => row.id.startsWith(prefix));
  const [subject, hyper] = SUBJECTS[family](row.parameters);
  const { name, mu } = row.functionClass;
  return worstCase(subject, {
    class: CLASSES[name] ?? name,
    steps: row.N,
    mu,
    hyper,
    count: family === "exact-line-search" ? "iterations" : "gradients",
    metric: row.metric.includes("grad") ? "gradient-squared" : row.metric.includes("||") ? "distance-squared" : "gap",
    iterate: row.metric.startsWith("min") ? "best" : "last",
    start: row.initialCondition.startsWith("f") ? "gap" : "distance",
  });
}

const searched = rows.filter(({ id }) => id.startsWith("exact-line-search"));
const fixed = rows.filter((row) => !searched.includes(row));

describe("PEPit's worst cases", () => {
  test("are 81 of fixed steps and 3 of exact line search", () => {
    expect([fixed.length, searched.length]).toEqual([81, 3]);
  });

  test.each(fixed)("$id", async (row) => {
    const { status, upper, lower, certificate } = await solve(row);
    expect(status).toBe("exact");
    expect(Math.abs(upper / row.value - 1)).toBeLessThanOrEqual(row.relativeTolerance);
    expect(1 - lower / upper).toBeLessThanOrEqual(1e-6);
    if (row.closedForm) {
      expect(upper).toBeGreaterThanOrEqual(row.closedForm.value * (1 - 1e-13));
      expect(upper).toBeLessThanOrEqual(row.closedForm.value * (1 + 1e-7));
    }
    // Some rows give their step as a number, which is right at L = 1 alone.
    const verdict = certificate.cases[0].coverage.rescales ? "certified" : "holds";
    expect((await verifyCertificate(JSON.parse(JSON.stringify(certificate)))).verdict).toBe(verdict);
  });

  test.each(searched)("$id, by search", async (row) => {
    const { status, upper, lower } = await solve(row);
    expect([status, upper]).toEqual(["lower-bound", Infinity]);
    expect(lower / row.value).toBeGreaterThan(0.95);
    expect(lower / row.value).toBeLessThan(1 + 1e-5);
  });
});
