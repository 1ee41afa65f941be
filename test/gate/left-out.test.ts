import { expect, test } from "vitest";
import { baselineCheck } from "../../src/gate/baseline-check.js";
import { resolveSubject } from "../../src/subjects/resolve.js";

const outcomeOf = (code, snapshots) =>
  baselineCheck({ snapshots, record: true })
    .plan(resolveSubject({ name: "mine", ...code }))[0]
    .run({ seed: 1 });

const warmUp = (usual) => ({
  schedule:
    ({ learningRate, warmupSteps = usual }) =>
    (t) =>
      learningRate * Math.min(1, (t + 1) / warmupSteps),
});

const sizedByStart = (share) => ({
  *method(x, f, { L }) {
    for (const limit = Math.max(100, share * Math.hypot(...x)); ; yield x) {
      const g = f.gradient(x);
      x = x.map((xi, i) => xi - (100 / limit / L) * g[i]);
    }
  },
});

/** Descent whose step, where `momentum` is left out, is this function of the gradient. */
const byDefault = (step, supports = []) => ({
  supports,
  create: ({ momentum, maximize }) => ({
    step(x, g, rate) {
      const isUsual = momentum !== undefined || (supports.length > 0 && !maximize);
      for (let i = 0; i < x.length; i++) x[i] -= rate * (isUsual ? g[i] : step(g[i]));
    },
  }),
});

/** Its loop never ends if it has no period. */
const sawtooth = (usual?) => ({
  schedule:
    ({ learningRate, steps = usual }) =>
    (t) => {
      while (!(t < steps)) t -= steps;
      return learningRate * (1 - t / steps);
    },
});

test("a schedule that would loop for ever without its period is still recorded", async () => {
  expect((await outcomeOf(sawtooth(), [])).snapshot.runs["its own lengths"]).toEqual([]);
});

test.each([
  ["a default period", sawtooth(100), sawtooth(99), "its own lengths "],
  ["a default that now gives some NaN", byDefault(Math.abs), byDefault(Math.sqrt), "its own defaults"],
  ["a default under an option", byDefault(Math.abs, ["maximize"]), byDefault(Math.sign, ["maximize"]), ".*maximize"],
  ["the default length of a warm-up", warmUp(50), warmUp(60), "its own lengths of phases"],
  ["what a method does far from the origin", sizedByStart(0.5), sizedByStart(0.6), "a start far from the origin"],
])("a change to %s is seen", async (_, before, after, run) => {
  const { snapshot } = await outcomeOf(before, []);
  expect((await outcomeOf(before, [snapshot])).change).toBe("unchanged");
  expect((await outcomeOf(after, [snapshot])).details[1]).toMatch(
    new RegExp(`^[12] of .* differ: the run with ${run}`),
  );
});
