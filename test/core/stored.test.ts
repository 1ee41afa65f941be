import { readFileSync, writeFileSync } from "node:fs";
import { fc } from "@fast-check/vitest";
import { InputError, replay } from "ratecheck";
import { expect, test } from "vitest";
import { RESULTS_FORMAT } from "../../src/contract/results.js";
import { readStored, toJson } from "../../src/contract/stored.js";
import { project, ROOT } from "../cli/project.js";

const sample = (name) => `${ROOT}test/fixtures/formats/${name}-v1.json`;

test.each([
  ["bound", /^Broken at step 2: the gap is 7.5 times the bound/],
  ["bound-rotated", /^Broken at step/],
  ["rate", /^The worst error falls as t\^-0.9995/],
  ["lower-bound", /^Broken at step 1/],
])("a version 1 counterexample of %s still refutes its claim", async (name, detail) => {
  const { verdict, details } = await replay(sample(`counterexample-${name}`));
  expect([verdict, details[0]]).toEqual(["refuted", expect.stringMatching(detail)]);
});

test("a stored problem is still the same function", async () => {
  const { input } = JSON.parse(readFileSync(sample("counterexample-bound-rotated"), "utf8"));
  expect(input.trial.problem.terms).toHaveLength(5);
  expect((await replay(sample("counterexample-bound-rotated"))).ratio).toBeCloseTo(105.91177731344337, 9);
});

test("a version 1 results file opens whole", async () => {
  const { format: _, version: __, ...written } = JSON.parse(readFileSync(sample("results"), "utf8"));
  expect(JSON.parse(toJson(await readStored(sample("results"), RESULTS_FORMAT)))).toEqual(written);
});

test.each(["counterexample-bound-rotated", "counterexample-rate", "counterexample-lower-bound", "results"])(
  "a damaged %s gives a result or an InputError",
  async (name) => {
    const file = project().path("damaged.json");
    const text = readFileSync(sample(name), "utf8");
    const tokens = [...text.matchAll(/"[^"]*"|[-\d.e]+|true|false/g)];
    const others = fc.constantFrom(
      "",
      "null",
      "[]",
      "{}",
      "-1",
      "0",
      "1e999",
      "0.5",
      '"x"',
      '"__proto__"',
      '{"number":"NaN"}',
    );
    const property = fc.asyncProperty(fc.constantFrom(...tokens), others, async ({ 0: token, index }, other) => {
      writeFileSync(file, text.slice(0, index) + other + text.slice(index + token.length));
      const outcome = await (name === "results" ? readStored(file, RESULTS_FORMAT) : replay(file)).catch(
        (error) => error,
      );
      if (outcome instanceof Error) expect(outcome.name).toBe(new InputError().name);
      else expect(outcome).toHaveProperty(name === "results" ? "findings" : "verdict");
    });
    await fc.assert(property, { seed: 5, numRuns: 120 });
  },
);
