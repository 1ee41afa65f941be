import { expect, test } from "vitest";
import { expectationCheck } from "../../src/checks/stochastic/expectation.js";
import { deriveSeed } from "../../src/math/random.js";
import { resolveClaim } from "../../src/subjects/plain-claims.js";
import { builtIn, resolveSubject } from "../../src/subjects/resolve.js";

const sgd = resolveSubject(builtIn("sgd"));

test("a search that misses the worst problem at an early horizon does not make a true bound look too fast", async () => {
  const id = "sgd-strongly-convex";
  // With this seed, one noisy run at 128 steps ranks an easy problem first.
  const seed = deriveSeed(130, "expectation", id, 0);
  const task = expectationCheck.plan(sgd).find((each) => each.id === id);
  expect((await task.run({ seed })).verdict).toBe("holds");
});

test("too fast a bound behind a large constant is heading past its limit", async () => {
  const claim = { class: "stochastic-smooth-convex", iterate: "average", bound: "1e4 (L R^2 + sigma R) / T" } as const;
  const [task] = expectationCheck.plan({ ...sgd, claims: [resolveClaim(sgd, claim)] });
  const { verdict, details } = await task.run({ seed: 1 });
  expect([verdict, details[0]]).toEqual(["inconclusive", expect.stringContaining("heading past the bound")]);
});
