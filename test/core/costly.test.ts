import { describe, expect, test } from "vitest";
import { CLAIM_CHECKS } from "../../src/checks/index.js";
import { builtIn, resolveSubject } from "../../src/subjects/resolve.js";

const NAMES = [
  "gd",
  "subgradient",
  "heavy-ball",
  "nesterov",
  "nesterov-momentum",
  "ogm",
  "triple-momentum",
  "fista",
  "projected-gradient",
];

/** The built-in as a user's subject, with its iterates rounded to float32. */
function inFloat32(name) {
  const { method, create } = builtIn(name);
  const round = (x) => x.set(x.map(Math.fround));
  if (method) {
    return {
      *method(...args) {
        for (const x of method(...args)) yield x.map(Math.fround);
      },
    };
  }
  return {
    create(...args) {
      const rule = create(...args);
      return { step: (x, ...rest) => round(rule.step(x, ...rest) ?? x) };
    },
  };
}

describe.each([
  ["float32", {}],
  ["float32 through a pipe", { remote: true }],
])("the small budget of %s raises no false alarm", (_, kind) => {
  test.each(NAMES)("%s", async (like) => {
    const subject = Object.assign(resolveSubject({ name: "mine", like, ...inFloat32(like) }), kind);
    const tasks = CLAIM_CHECKS.flatMap((check) => check.plan(subject));
    const outcomes = await Promise.all(tasks.map((task) => task.run({ seed: 3 })));
    expect(
      outcomes
        .filter(({ verdict }) => verdict !== "holds" && verdict !== "skipped")
        .map(({ statement, details }) => [statement, ...details].join(" ")),
    ).toEqual([]);
    expect(outcomes.some(({ verdict }) => verdict === "holds")).toBe(true);
  });
});
