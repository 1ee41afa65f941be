import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { drive } from "../../src/execute/drive.js";
import { execute } from "../../src/execute/execute.js";
import { probeRun } from "../../src/subjects/probe.js";
import { builtIn } from "../../src/subjects/resolve.js";
import { settingsFor } from "../../src/subjects/settings.js";
import { type OpenTarget, openTarget } from "../../src/subjects/target.js";
import { ROOT } from "../cli/project.js";

const NAMES = [
  "adam",
  "sgd",
  "fista",
  "projected-gradient",
  "newton",
  "solve",
  "reduce-on-plateau",
  "clip-by-value",
  "wolfe",
];
const command = [process.execPath, join(ROOT, "test", "command", "program.mjs"), ...NAMES];
const local = { name: "local", like: { name: "adam", command }, create: builtIn("adam").create };
const remote = {};
let target: OpenTarget;

beforeAll(async () => {
  target = await openTarget([...NAMES.map((name) => ({ name, command })), local]);
  for (const entry of target.entries) remote[entry.name] = entry.subject ?? expect.fail(entry.error);
});
afterAll(() => target.close());

test("a command becomes an ordinary remote subject, also where it is only a reference", () => {
  expect(remote.adam).toMatchObject({ remote: true, create: expect.any(Function) });
  expect(remote.adam.command).toBeUndefined();
  expect([remote.local.remote, remote.local.reference.remote]).toEqual([undefined, true]);
});

test.each([
  ["adam", "stochastic-smooth-convex"],
  ["fista", "composite-smooth-convex"],
  ["projected-gradient", "constrained-smooth-convex"],
  ["newton", "quadratic"],
])("%s takes exactly the same path through the pipe", (name, className) => {
  const run = () => probeRun(className, settingsFor(builtIn(name), className), 5);
  const path = execute(remote[name], run()).rows;
  expect(path.length).toBeGreaterThan(1);
  expect(path).toEqual(execute(builtIn(name), run()).rows);
});

test("a solve that is cut off unwinds, and the program goes on", () => {
  const run = probeRun("quadratic", {}, 5);
  expect(drive(remote.solve, run, () => false).ending).toBe("cut-off");
  expect(drive(remote.solve, { ...run, steps: 50 }, () => false)).toEqual({
    ending: "returned",
    steps: 50,
    converged: true,
  });
});

test("groups, missing gradients, saved state and 70,000 entries cross", () => {
  const sizes = [70_000, 2, 1];
  const tensors = [{}, { hyper: { learningRate: 0.3, beta1: 0.5 } }, { missing: true }];
  const g = Float64Array.from({ length: 70_003 }, (_, i) => Math.sin(i));
  const [theirs, ours] = [remote.adam, builtIn("adam")].map((subject) => {
    const x = new Float64Array(g.length);
    const [first, second] = [0, 1].map(() =>
      subject.create(
        {},
        sizes,
        sizes.map((size) => [size]),
      ),
    );
    first.step(x, g, 0.1, undefined, tensors);
    second.load(first.save());
    second.step(x, g.map(Math.cos), 0.1, undefined, tensors);
    return x;
  });
  expect(theirs.findIndex((value, i) => value !== ours[i])).toBe(-1);
  expect([theirs[70_001] === 0, theirs[70_002]]).toEqual([false, 0]);
});

test("NaN, the infinities and the last digit survive both ways", () => {
  const values = [Number.NaN, Infinity, -Infinity, 5e-324, 0.1 + 0.2, -Number.MAX_VALUE];
  expect([...remote.sgd.create({}, [6], [[6]]).output(Float64Array.from(values))]).toEqual(values);
});

test("schedules, transforms and line searches give what they give in this process", () => {
  const results = (pick) => {
    const schedule = pick("reduce-on-plateau").schedule({ learningRate: 1, patience: 1 });
    const phi = { value: (a) => (a - 0.01) ** 2, slope: (a) => 2 * (a - 0.01) };
    return [
      [3, 2, 2, 2].map((loss, t) => schedule(t, loss)),
      [...pick("clip-by-value").transform({ maxNorm: 2 }, [2], [[2]])(Float64Array.of(1, -5))],
      pick("wolfe").lineSearch({ c1: 1e-4, c2: 0.1 })(phi),
    ];
  };
  expect(results((name) => remote[name])).toEqual(results(builtIn));
});

test("what the program's code throws is an error of that call alone", () => {
  expect(() => remote.adam.create({ beta1: 2 }, [1], [[1]])).toThrow("beta1 must be");
  expect(target.failureOf("adam")).toBeUndefined();
});

test("thousands of runs leak no instance, and one in use is kept", () => {
  const create = () => remote.adam.create({}, [1], [[1]]);
  const [kept, forgotten] = [create(), create()];
  const x = Float64Array.of(0);
  for (let run = 0; run < 2000; run++) {
    create();
    if (run % 20 === 0) kept.step(x, Float64Array.of(1), 0.1);
  }
  expect([x[0], kept.save().slotsInUse]).toEqual([expect.closeTo(-10, 5), 32]);
  expect(() => forgotten.save()).toThrow("more than 32 live instances");
});
