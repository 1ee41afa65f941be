import { setTimeout as sleep } from "node:timers/promises";
import "ratecheck/vitest";
import { describe, expect, test } from "vitest";
import { awaited } from "../../src/vitest/awaited.js";

const LOSSES = Array.from({ length: 300 }, (_, t) => 1 / (t + 1));
const CLAIM = { class: "smooth-convex", bound: "L R^2 / t" };
const IN_WORKERS = { steps: 4, runs: 2, workers: 2 };

describe.concurrent("among concurrent tests, a matcher", () => {
  test("may outlast another test", async () => {
    await sleep(10);
    await expect("gd").toMeetBound(CLAIM, IN_WORKERS);
  });

  test("may be called after another test has ended", async ({ expect: own }) => {
    await sleep(100);
    await expect(LOSSES).toDecayAs({ law: "power" });
    await own(LOSSES).toDecayAs({ law: "power" });
  });

  test("spares the test that vitest takes for its caller", () => sleep(20));
});

test("a matcher that no concurrent test awaits fails the last of them to end", async () => {
  const file = { type: "suite", tasks: [] };
  const hooks = [];
  const context = { onTestFinished: (hook) => hooks.push(hook) };
  const [first, last] = ["a", "b"].map((id) => ({ id, file, context, result: { state: "run" } }));
  file.tasks.push(first, last);
  void awaited("toPassChecks", { task: first }, () => new Promise(() => {}));
  first.result.state = "pass";
  hooks.pop()({ task: first });
  expect(() => hooks.pop()({ task: last })).toThrow("toPassChecks was not awaited");
});
