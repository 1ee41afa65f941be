import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { execute } from "../../src/execute/execute.js";
import { planOf } from "../../src/scenarios/recorded.js";
import { probeRun } from "../../src/subjects/probe.js";
import { type OpenTarget, openTarget } from "../../src/subjects/target.js";
import { Frames } from "../../src/subjects/transport/frames.js";
import { project, ROOT } from "../cli/project.js";
import { PYTHON, pythonTest } from "./interpreter.js";

const plan = (steps, hyper = {}, more = {}) =>
  planOf({
    label: "noise",
    seed: 1,
    steps,
    shapes: [[2], [3]],
    hyper: { learningRate: 0.1, ...hyper },
    gradients: "noisy",
    ...more,
  });

function messagesSent(work) {
  const send = vi.spyOn(Frames.prototype, "send");
  try {
    work();
    return send.mock.calls.map(([message]) => message.call ?? "answer");
  } finally {
    send.mockRestore();
  }
}

describe.skipIf(!PYTHON)("through the pipe (needs RATECHECK_PYTHON)", () => {
  const python = {};
  let target: OpenTarget;
  beforeAll(async () => {
    target = await openTarget(join(ROOT, "test", "python", "transport_subjects.py"), { timeout: 1 });
    for (const entry of target.entries) python[entry.name] = entry.subject ?? expect.fail(entry.error);
  });
  afterAll(() => target.close());

  test.each([
    ["plain", "create"],
    ["schedule", "schedule"],
    ["transform", "transform"],
  ])("all the steps of a recorded run of %s are one message", (name, start) => {
    expect(messagesSent(() => execute(python[name], plan(40)))).toEqual([start, "run"]);
  });

  test("they give what single calls do, with questions, an output, missing gradients and a resume", () => {
    const run = { ...plan(12, {}, { missing: true, schedule: true }), events: [{ after: 5, type: "resume" }] };
    for (const name of ["asking", "transform"]) {
      expect(execute(python[name], run).rows).toEqual(execute(python[name], { ...run, watchArguments: true }).rows);
    }
    expect(execute(python.schedule, run).rows).toEqual(run.losses.map((loss, t) => Float64Array.of(t + loss)));
  });

  test("an error in a run names its step", () => {
    expect(() => execute(python.plain, plan(40, { failsAt: 17 }))).toThrow(/at step 17 .*no further/);
  });

  test("the time limit is for a step, and not for a run", () => {
    expect(execute(python.plain, plan(30, { sleeps: 0.05 })).rows).toEqual(execute(python.plain, plan(30)).rows);
  });

  const sampled = (steps) => probeRun("stochastic-smooth-convex", {}, steps);

  test("a method takes one round trip for each gradient, and makes the draws that it would in this process", () => {
    const local = {
      name: "local",
      *method(x, f) {
        for (;;) {
          f.sample();
          const g = f.sample(2).gradient(x);
          x = x.map((value, i) => value - 0.25 * g[i]);
          yield x;
        }
      },
    };
    const [theirs, ours] = [python.sampling, local].map((subject) => {
      const run = sampled(30);
      const sample = vi.spyOn(run.oracle, "sample");
      return [execute(subject, run).rows, sample.mock.calls];
    });
    expect(theirs).toEqual(ours);
    expect(messagesSent(() => execute(python.sampling, sampled(30)))).toHaveLength(33);
  });

  test("an error in a step that was not wanted is not reported", () => {
    expect(execute(python.sampling, sampled(50)).rows).toHaveLength(50);
    expect(() => execute(python.sampling, sampled(51))).toThrow(/after 50 steps.*too far/);
  });

  test("two runs of a method can take turns", () => {
    const [first, second] = [0, 1].map(() => python.sampling.method(sampled(1).x0, sampled(1).oracle, {}, {}));
    const points = [first, second, first, second].map((run) => run.next().value);
    for (const run of [first, second]) run.return();
    const { rows } = execute(python.sampling, sampled(2));
    expect(points).toEqual([rows[0], rows[0], rows[1], rows[1]]);
  });
});

const withDefault = (momentum) => `
def create(hyper):
    v = 0
    def step(x, g, rate):
        nonlocal v
        v = hyper.get("momentum", ${momentum}) * v + g
        x -= rate * v
    return step
subject = dict(name="mine", like="momentum", create=create)
`;

pythonTest("the gate sees a changed default, and passes a baseline from before it looked", async () => {
  const { ratecheck, path } = project({ "a.py": withDefault(0.9) });
  const gate = (...flags) => ratecheck("gate", "a.py", "--only", "baseline", ...flags);
  await gate("--update");
  const whole = readFileSync(path("a.baseline.json"), "utf8");
  const older = JSON.parse(whole, (key, value) => (key === "its own defaults" ? undefined : value));
  writeFileSync(path("a.baseline.json"), JSON.stringify(older));
  expect(await gate()).toMatchObject({ status: 0, stdout: expect.stringContaining("--update would add 1 new run") });
  await gate("--update");
  expect(JSON.parse(readFileSync(path("a.baseline.json"), "utf8"))).toEqual(JSON.parse(whole));
  writeFileSync(path("a.py"), withDefault(0.5));
  expect(await gate()).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("differ: the run with its own defaults"),
  });
});
