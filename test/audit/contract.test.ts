import { expect, test } from "vitest";
import { CONTRACT_CHECKS } from "../../src/checks/contract/index.js";
import { builtIn, resolveSubject } from "../../src/subjects/resolve.js";
import { linearDecay, momentumWith } from "./wrong.js";

function outcomes(declared, seed = 1) {
  const subject = resolveSubject(declared);
  return CONTRACT_CHECKS.flatMap((check) =>
    check.plan(subject).map((task) => ({ key: `${check.name}/${task.id}`, check, subject, ...task.run({ seed }) })),
  );
}

test.each([1, 2, 3])("a right optimizer and a right schedule meet every clause, with seed %i", (seed) => {
  const found = [...outcomes(momentumWith(), seed), ...outcomes(linearDecay("right", 1), seed)];
  expect(found.filter(({ verdict }) => verdict !== "holds")).toEqual([]);
  expect(found.map(({ key }) => key)).toEqual(
    expect.arrayContaining(["descent/descends", "setting/foreach", "group/weightDecay", "schedule/never-negative"]),
  );
});

test.each([
  [momentumWith("ascends-on-matrices"), "descent/descends", "shape 6×4 it goes uphill"],
  [
    { ...momentumWith("only-decays"), hyper: { learningRate: 0.01, momentum: 0.9, weightDecay: 0.1 } },
    "descent/descends",
    "uphill",
  ],
  [{ name: "idle", create: () => ({ step() {} }) }, "descent/descends", "does not move"],
  [momentumWith("fixed-momentum"), "setting/momentum", "gives just the run"],
  [momentumWith("foreach-differs"), "setting/foreach", "foreach = true changes the run"],
  [momentumWith("masks-state"), "setting/cautious-state", "applied to the state"],
  [momentumWith("shared-decay"), "group/weightDecay", "does not act as the constructor's"],
  [momentumWith("first-decay"), "group/weightDecay", "beside a group with another"],
  [linearDecay("overshoots", 2), "schedule/never-negative", "the rate is -"],
])("$name is refuted, and its counterexample replays", (declared, wanted, words) => {
  const { verdict, details, counterexample, check, subject } = outcomes(declared).find(({ key }) => key === wanted);
  expect([verdict, details.join(" ")]).toEqual(["refuted", expect.stringContaining(words)]);
  expect(check.replay(subject, JSON.parse(JSON.stringify(counterexample))).verdict).toBe("refuted");
});

test("a setting of unknown meaning that shows in no run is not refuted", () => {
  const rare = {
    ...momentumWith(),
    hyper: { learningRate: 0.01, momentum: 0.9, restartAfter: { min: 1e4, max: 1e5 } },
  };
  expect(outcomes(rare).find(({ key }) => key === "setting/restartAfter").verdict).toBe("skipped");
});

test("a built-in, and code that is like one, owe the contract nothing more", () => {
  expect(outcomes(builtIn("adam"))).toEqual([]);
  expect(outcomes({ ...momentumWith(), like: "momentum" })).toEqual([]);
});
