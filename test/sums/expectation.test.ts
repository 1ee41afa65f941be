import { expect, test } from "vitest";
import { withExactExpectations } from "../../src/checks/sums/expectation.js";
import { resolveSubject } from "../../src/subjects/resolve.js";
import { iteration, mix } from "./methods.js";

/** It stands for sampling that has missed a breach inside its margin. */
const sampled = {
  name: "expectation",
  plan: ({ claims }) => claims.map(({ id }) => ({ id, run: () => ({ verdict: "holds", statement: "", details: [] }) })),
};
const check = withExactExpectations(sampled);

const sgdClaiming = (share) =>
  resolveSubject({
    ...iteration(({ x, f, L }) => mix(1, x, -1 / L, f.sample().gradient(x))),
    claims: [
      {
        class: "stochastic-smooth-strongly-convex",
        metric: "distance-squared",
        bound: `${share} (R^2 (1 - mu / L)^(2 t) + t sigma^2 / L^2)`,
      },
    ],
  });

test("an exact expectation proves a true bound, and refutes one that is 1% too low", async () => {
  const [right, wrong] = [1, 0.99].map(sgdClaiming);
  const [held, refuted] = await Promise.all([right, wrong].map((subject) => check.plan(subject)[0].run({ seed: 1 })));
  expect([held.verdict, held.proved.horizons[0], refuted.verdict]).toEqual(["holds", 1, "refuted"]);
  expect(held.details[0]).toMatch(/^Proved/);
  expect((await check.replay(wrong, refuted.counterexample)).verdict).toBe("refuted");
});
