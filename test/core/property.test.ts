import { expect, test } from "vitest";
import * as z from "zod";
import { defineCheck } from "../../src/checks/property.js";
import { InputError } from "../../src/math/input-error.js";
import { builtIn } from "../../src/subjects/resolve.js";

const adam = builtIn("adam");
const checkOf = (changes = {}) =>
  defineCheck("sample", [
    {
      id: "small",
      statement: "is below 7",
      applies: ({ name }) => name === "adam",
      schema: z.number(),
      inputs: () => [1, 100, 200],
      judge: (_, n) => ({ fault: n >= 7 ? [`It is ${n}.`] : undefined }),
      simpler: (n) => [0, n >> 1, n - 1],
      ...changes,
    },
  ]);
const run = (changes?) => checkOf(changes).plan(adam)[0].run({ seed: 1 });

test("the first input that fails is shrunk, and the smallest is reported and stored", () => {
  expect(run()).toMatchObject({
    verdict: "refuted",
    details: ["It is 7."],
    tried: 2,
    counterexample: { property: "small", input: 7 },
  });
});

test("shrinking ends, and passes over an input on which the code throws", () => {
  expect(run({ simpler: (n) => [n + 1] }).details).toEqual(["It is 300."]);
  const judge = (_, n) => {
    if (n < 40) throw new InputError("refused");
    return { fault: [`It is ${n}.`] };
  };
  expect(run({ inputs: () => [100], judge }).details).toEqual(["It is 40."]);
});

test("a property holds only on evidence", () => {
  expect(run({ inputs: () => [1, 2] })).toMatchObject({ verdict: "holds", details: ["True in 2 runs."] });
  expect(run({ inputs: () => [] }).verdict).toBe("skipped");
  expect(run({ judge: () => ({ evidence: 0 }) }).verdict).toBe("skipped");
});

test("a replay runs the stored input as it is, once it is known to be sound and to apply", () => {
  const { plan, replay } = checkOf();
  expect(replay(adam, { property: "small", input: 50 }).details).toEqual(["It is 50."]);
  expect(replay(adam, { property: "small", input: 5 }).verdict).toBe("holds");
  expect(() => replay(adam, { property: "small", input: "5" })).toThrow("The counterexample is damaged: input:");
  expect(() => replay(adam, null)).toThrow("damaged");
  expect(plan(builtIn("gd"))).toEqual([]);
  expect(() => replay(builtIn("gd"), { property: "small", input: 50 })).toThrow('"small" does not apply to gd');
});
