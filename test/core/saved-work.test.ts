import { expect, test } from "vitest";
import { boundCheck } from "../../src/checks/bound/index.js";
import { agrees } from "../../src/checks/sampling/agreement.js";
import { readCoefficients } from "../../src/checks/sampling/coefficients.js";
import { measuredRun } from "../../src/checks/sampling/trial.js";
import { buildProblem } from "../../src/problems/build.js";
import { plainSpec } from "../../src/problems/spec.js";
import { Workload } from "../../src/run/workload.js";
import { builtIn, resolveSubject } from "../../src/subjects/resolve.js";

/** Gradient descent, with its step at update t multiplied by `gain(t)`. */
function descent(gain = (_) => 1) {
  const seen = { steps: 0, recorded: 0 };
  const create = () => {
    let t = 0;
    return {
      step(x, g, rate, f) {
        seen.steps++;
        if (Number.isNaN(f.value(x))) seen.recorded++;
        const size = rate * gain(++t);
        for (let i = 0; i < x.length; i++) x[i] -= size * g[i];
      },
    };
  };
  return { subject: resolveSubject({ name: "mine", like: "sgd", create }), seen };
}

const taskOf = (subject) => boundCheck.plan(subject).find(({ id }) => id === "gd-smooth");
const BRIEF = { runs: 8, steps: 32, gating: true };

test("a further seed repeats no work, and finds what it would have found alone", async () => {
  const [warm, cold] = [descent(), descent()];
  const task = taskOf(warm.subject);
  await task.run({ ...BRIEF, seed: 1 });
  warm.seen.steps = 0;
  expect(await task.run({ ...BRIEF, seed: 2 })).toEqual(await taskOf(cold.subject).run({ ...BRIEF, seed: 2 }));
  expect(warm.seen.steps).toBeLessThan(cold.seen.steps / 2);
});

test("a check on a fixed problem is planned once, whatever the number of seeds", () => {
  const jobs = new Workload([{ name: "mine", subject: descent().subject }], { seeds: 3 }).plan();
  const rounds = (id) => jobs.filter((job) => job.id === id).length;
  expect([rounds("noise-ball"), rounds("finite")]).toEqual([1, 3]);
});

test("a gate leaves out the proof of a built-in's theorem only for code that repeats the built-in", async () => {
  const said = async (gain) => (await taskOf(descent(gain).subject).run({ ...BRIEF, seed: 1 })).details.join();
  expect(await said(() => 1)).not.toMatch(/Proved|Not certified/);
  expect(await said((t) => (t > 20 ? 1.001 : 1))).toMatch(/Proved|Not certified/);
});

test.each([
  ["the same rule agrees", 1e-3, () => 1, true, 300],
  ["one late step that is 2% too long does not", 1e-3, (t) => (t === 290 ? 1.02 : 1), false, 300],
  ["a run that converges is made in a closed loop", 0.9, () => 1, true, 0],
])("behind a pipe, on its model's gradients, %s", (_, strength, gain, agreed, recorded) => {
  const { subject, seen } = descent(gain);
  const claim = subject.claims.find(({ id }) => id === "gd-smooth");
  const terms = [{ family: "quadratic" as const, strength, spread: 1, width: 1 }];
  const problem = buildProblem(plainSpec("smooth-convex", "quadratic", { terms }));
  const trial = { positions: {}, steps: 300 };
  expect(agrees({ ...subject, remote: true }, builtIn("sgd"), claim, problem, trial, 300)).toBe(agreed);
  expect(seen.recorded).toBe(recorded);
  // A rule that is like no built-in has its own coefficients for a model.
  const { conditions } = measuredRun(subject, claim, problem, trial);
  const model = readCoefficients(
    resolveSubject({ name: "plain", like: "sgd", create: builtIn("sgd").create }),
    problem,
    conditions,
  );
  expect(agrees({ ...subject, remote: true }, model, claim, problem, trial, 300)).toBe(agreed);
  expect(seen.recorded).toBe(2 * recorded);
});
