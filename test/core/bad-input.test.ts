import { check, exitStatus } from "ratecheck";
import "ratecheck/vitest";
import { expect, test } from "vitest";
import { descent, TIGHT } from "./subjects.js";

const { method } = descent();
const claims = [TIGHT];
const good = { name: "good", claims, method };

test.each([
  [
    "throws",
    {
      claims,
      *method(x) {
        yield x;
        throw new Error("boom");
      },
    },
    /bad threw after \d steps: boom/,
  ],
  [
    "stops early",
    {
      claims,
      *method(x, f, known) {
        yield method(x, f, known).next().value;
      },
    },
    /bad stopped early, after 1 of/,
  ],
  [
    "yields the wrong length",
    {
      claims,
      *method(x) {
        yield [...x, 0];
      },
    },
    /bad yielded a vector of length \d+, where/,
  ],
  [
    "yields nothing",
    {
      claims,
      *method() {
        yield;
      },
    },
    /bad yielded undefined/,
  ],
  [
    "is async",
    {
      claims,
      async *method(x) {
        yield x;
      },
    },
    /bad: method must be a synchronous generator/,
  ],
  [
    "asks at the wrong length",
    { claims, solve: (_, f) => f.gradient([]) },
    /bad called the oracle with a vector of length 0/,
  ],
  [
    "calls the oracle for ever",
    {
      claims,
      solve(x, f) {
        for (;;) f.value(x);
      },
    },
    /bad called the oracle 100000 times/,
  ],
  ["has no step", { claims, create: () => ({}) }, /bad: create must return \{ step \}/],
  ["misspells a key", { cliams: claims, method }, /bad: unknown key "cliams". Did you mean "claims"\?/],
  [
    "misspells a claim's key",
    { claims: [{ class: TIGHT.class, bonud: "1" }], method },
    /claims\[0\].*Did you mean "bound"\?/,
  ],
  ["misspells a class", { claims: [{ ...TIGHT, class: "smoth-convex" }], method }, /Did you mean "smooth-convex"\?/],
  ["misspells a built-in", { like: "Nestrov", method }, /bad: like: .*Did you mean "nesterov"\?/],
  ["misspells a hyperparameter", { claims, hyper: { learning_rate: 1 }, method }, /Did you mean "learningRate"\?/],
  [
    "has a broken formula",
    { claims: [{ ...TIGHT, bound: "L / (t" }], method },
    /bad, claim on smooth-convex: Cannot read the formula/,
  ],
  ["uses a constant of another class", { claims: [{ ...TIGHT, bound: "mu / t" }], method }, /unknown symbol "mu"/],
  [
    "has a bound that is NaN",
    { claims: [{ ...TIGHT, bound: "sqrt(-t)" }], method },
    /bad: the bound .* is not a number at t = 1/,
  ],
  ["has an empty range", { claims, hyper: { a: { min: 2, max: 1 } }, method }, /bad: The range of a is empty/],
  ["has circular settings", { claims, hyper: { a: "b", b: "a" }, method }, /depends on itself/],
  ["claims nothing", { claims: [{ class: TIGHT.class }], method }, /needs a bound or a rate/],
  ["has two shapes", { claims, method, solve: (x) => x }, /exactly one of .* this has method and solve/],
  ["is like another kind of thing", { like: "cosine-annealing", method }, /cannot be like the schedule/],
  ["has nothing to compare against", { method }, /Nothing was checked for bad: add like.*--only may have/],
])("a subject that %s is named, and the other's findings survive", async (_, subject, message) => {
  const results = await check([{ name: "bad", ...subject }, good], { only: ["bound"], runs: 5, steps: 8 });
  expect(results.findings).toMatchObject([
    { subject: "bad", error: true, details: [expect.stringMatching(message)] },
    { subject: "good", verdict: expect.stringMatching(/holds|certified/) },
  ]);
  expect(exitStatus(results)).toBe(2);
});

test("a subject that passes only general checks is told so, and --only is not blamed unless it was given", async () => {
  const { findings } = await check({ name: "bare", equations: "x = x - learningRate * g" });
  const { details } = findings.find(({ error }) => error);
  expect(details).toEqual([
    expect.stringMatching(/^The checks that held/),
    expect.stringMatching(/^Nothing was checked against a reference or a claim for bare: add like.*--update"\.$/),
  ]);
});

test("a subject that is like itself, and two with one name", async () => {
  const selfish = { name: "selfish", method };
  selfish.like = selfish;
  const { findings } = await check([selfish, good, good], { only: ["bound"] });
  expect(findings.flatMap(({ error, details }) => (error ? details : []))).toEqual([
    expect.stringMatching(/never ends/),
    "Two subjects are named good.",
  ]);
});

test("a misspelt option or target is refused", async () => {
  await expect(check("gd", { sed: 1 })).rejects.toThrow('Did you mean "seed"?');
  await expect(check("gd", { only: ["bounds"] })).rejects.toThrow('Did you mean "bound"?');
  await expect(check("nestrov")).rejects.toThrow('Did you mean "nesterov"?');
  await expect(check("gd", { steps: 1e9 })).rejects.toThrow("steps");
});

test("a matcher fails with the counterexample, and .not is no pass for a subject that cannot run", async () => {
  await expect(expect(descent(2.5)).toMeetBound(TIGHT)).rejects.toThrow(
    /Broken at step 1.*\n.*1-dimensional quadratic/,
  );
  await expect(expect(descent()).not.toMeetBound(TIGHT)).rejects.toThrow("Expected a refutation");
  await expect(expect({ name: "bad", method: () => 1 }).not.toMeetBound(TIGHT)).rejects.toThrow(
    "synchronous generator",
  );
});

test.fails("a matcher that is not awaited fails", () => {
  expect(descent()).toMeetBound(TIGHT);
});
