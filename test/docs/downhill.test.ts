import { expect, test } from "vitest";
import { resolveSubject } from "../../src/subjects/resolve.js";
import { downhillCheck } from "./downhill.js";

const rule = (sign) =>
  resolveSubject({
    name: "mine",
    create: () => ({ step: (x, g, rate) => x.set(x.map((xi, i) => xi + sign * rate * g[i])) }),
  });
const run = (subject) => downhillCheck.plan(subject)[0].run({ seed: 1 });

test("ascent is refuted on one tensor, and descent holds", () => {
  const { verdict, counterexample } = run(rule(1));
  expect([verdict, counterexample.input.shapes]).toEqual(["refuted", [[7]]]);
  expect(downhillCheck.replay(rule(1), counterexample).verdict).toBe("refuted");
  expect(run(rule(-1)).verdict).toBe("holds");
});
