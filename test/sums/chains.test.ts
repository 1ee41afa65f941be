import { expect, test } from "vitest";
import { proveEveryStep } from "../../src/checks/sums/chains.js";
import { verifyCertificate } from "../../src/run/worst-case.js";
import { resolveSubject } from "../../src/subjects/resolve.js";
import { anchored, descending, iteration, mix, resolving } from "./methods.js";

const halpern = { class: "nonexpansive", bound: "4 R^2 / (t + 1)^2" };
const prove = (subject, claim, steps) => proveEveryStep(resolveSubject(subject), claim, steps);

test("a chain's certificate replays, and only for its own code and bound", async () => {
  const { certificate, proved } = prove(anchored(), halpern, 24);
  expect(proved).toEqual({ steps: 24, kappa: [] });
  const replayed = await verifyCertificate(certificate, anchored());
  expect([replayed.verdict, replayed.details.join(" ")]).toEqual(["holds", expect.stringContaining("needs 256 steps")]);
  expect(replayed.check).toBe("bound");
  expect((await verifyCertificate(certificate, anchored(3))).verdict).toBe("refuted");
  const [chain] = certificate.sumChains;
  for (const edit of [
    { claim: { ...halpern, bound: "3.9 R^2 / (t + 1)^2" } },
    { steps: 25 },
    { potentials: chain.potentials.toReversed() },
  ]) {
    expect((await verifyCertificate({ ...certificate, sumChains: [{ ...chain, ...edit }] })).verdict).toBe("refuted");
  }
});

test.each([
  ["a bound that is 1% too low", anchored(), { ...halpern, bound: "3.96 R^2 / (t + 1)^2" }],
  ["a bound that fails only after step 20", anchored(), { ...halpern, bound: "4 R^2 / (t + 1)^2 * min(1, 20 / t)" }],
  [
    "code that stops anchoring at step 20",
    iteration(({ x, x0, f, t }) => (t < 20 ? mix(1 / (t + 2), x0, 1 - 1 / (t + 2), f.operator(x)) : f.operator(x))),
    halpern,
  ],
  [
    "code that reads the horizon",
    iteration(({ x, f, horizon }) => f.resolvent(x, horizon)),
    { class: "convex", bound: "R^2 / t" },
  ],
])("there is no chain for %s", (_, subject, claim) => {
  expect(prove(subject, claim, 32)).toBeTypeOf("string");
});

test("a chain may start from a gap, whose value the code's first answer brings", () => {
  const claim = { class: "smooth-strongly-convex", hyper: { L: 1, mu: 0.1 }, start: "f(x0) - f*" };
  expect(prove(descending(1), { ...claim, bound: "R^2 * 0.9^t" }, 12).proved.steps).toBe(12);
  expect(prove(descending(1), { ...claim, bound: "R^2 * 0.8^t" }, 12)).toMatch(/^no potential/);
});

test("a bound whose ratio is still rising is proved, and not certified", () => {
  const { verdict, proved } = prove(resolving, { class: "convex", bound: "4 R^2 / (t log(t + 1))" });
  expect([verdict, proved.steps]).toEqual(["holds", 256]);
});
