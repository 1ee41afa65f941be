import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { examples } from "../../examples/pepit/index.mjs";
import { examplesPage, HIGHER, MISSING, ROWS, referenceOf, STATED, solve } from "../../scripts/pepit.js";
import { verifyCertificate } from "../../src/run/worst-case.js";

/** These use inequalities that are only necessary, or have members that are not the worst. All others are exact. */
const UPPER_BOUNDS = [
  "optimistic_gradient",
  "optimistic_gradient_refined",
  "past_extragradient",
  "gradient_descent_quadratic_lojasiewicz_naive",
  "gradient_descent_quadratic_lojasiewicz_intermediate",
  "subgradient_method_rsi_eb",
  "conjugate_gradient_qg_convex",
  "cyclic_coordinate_descent",
  "bregman_proximal_point",
  "no_lips_in_bregman_divergence",
  "no_lips_in_function_value",
  "no_lips_1",
  "no_lips_2",
  "online_follow_leader",
  "online_follow_regularized_leader",
];

test("each of PEPit's 96 examples is either stated or has a reason", () => {
  expect(new Set([...ROWS.map(({ example }) => example), ...Object.keys(MISSING)]).size).toBe(96);
  expect(new Set(Object.keys(examples))).toEqual(new Set(STATED.map(({ example }) => example)));
  expect(Object.keys(examples).length).toBeGreaterThanOrEqual(89);
});

test.each(STATED.filter(({ example }) => !(example in HIGHER)))("$example gives $value", async (row) => {
  const { status, upper, lower, certificate } = await solve(row);
  expect(Math.abs(upper / referenceOf(row) - 1)).toBeLessThanOrEqual(row.inaccurate ? 3e-4 : 1e-5);
  expect(status).toBe(UPPER_BOUNDS.includes(row.example.split("/")[1]) ? "upper-bound" : "exact");
  expect(lower / upper).toBeGreaterThan(status === "exact" ? 1 - 2e-6 : 0);
  // On a named class, a step that is given as a number is proved at L = 1 alone.
  const verdict = certificate.sums ? "certified" : "holds";
  expect((await verifyCertificate(JSON.parse(JSON.stringify(certificate)))).verdict).toBe(verdict);
});

test.each(STATED.filter(({ example }) => example in HIGHER))("$example passes the inaccurate $value", async (row) => {
  const { upper, lower, certificate } = await solve(row);
  expect([row.inaccurate, lower > row.value * (1 + 3e-4)]).toEqual([true, true]);
  expect(lower / upper).toBeGreaterThan(1 - 1e-4);
  expect((await verifyCertificate(certificate)).verdict).toBe("certified");
});

test("the page of examples is current (npm run generate)", async () => {
  const [page, text] = await examplesPage();
  expect(readFileSync(page, "utf8")).toBe(text);
});
