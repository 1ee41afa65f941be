import { expect, test } from "vitest";
import { CLAIM_CHECKS } from "../../src/checks/index.js";
import { formatSlope } from "../../src/math/format.js";
import { dot } from "../../src/math/vector.js";
import { resolveSubject } from "../../src/subjects/resolve.js";

async function outcomeOf(claim, code, effort = {}) {
  const subject = resolveSubject({ name: "mine", claims: [{ class: "smooth-convex", ...claim }], ...code });
  const check = CLAIM_CHECKS.find((each) => each.plan(subject).length > 0);
  const outcome = await check.plan(subject)[0].run({ seed: 1, ...effort });
  return { ...outcome, replay: () => check.replay(subject, JSON.parse(JSON.stringify(outcome.counterexample))) };
}

/** Backtracking from a step of 1000/L: at every step, or with momentum only at the first. */
const backtracking = (accelerated) => ({
  *method(x, f, { L }) {
    for (let [t, y, a] = [0, x, 1000 / L]; ; t++) {
      const [g, value] = [f.gradient(y), f.value(y)];
      const at = (step) => y.map((yi, i) => yi - step * g[i]);
      if (!accelerated) a = 1000 / L;
      while (a > 0.1 / L && f.value(at(a)) > value - (a * dot(g, g)) / 2) a /= 2;
      const next = at(a);
      y = accelerated ? next.map((ni, i) => ni + (t / (t + 3)) * (ni - x[i])) : next;
      x = next;
      yield x;
    }
  },
});

test.each([
  [false, -2, "refuted"],
  [false, -1, "holds"],
  [true, -2, "holds"],
])("a long first step does not pass for acceleration: momentum %s, rate %d", async (accelerated, rate, verdict) => {
  expect((await outcomeOf({ rate }, backtracking(accelerated))).verdict).toBe(verdict);
});

test("a slope that misses by 0.1, and only where L is large, is refuted", async () => {
  function* method(x, f, { L }) {
    for (let t = 1; ; t++) {
      const [g, step] = [f.gradient(x), (L > 10 ? t ** -0.1 : 1) / L];
      x = x.map((xi, i) => xi - step * g[i]);
      yield x;
    }
  }
  const { verdict, details } = await outcomeOf({ rate: -1 }, { method });
  expect([verdict, details.join()]).toEqual(["refuted", expect.stringMatching(/t\^-0\.(9|89).*L = 37/)]);
});

test("a slope that is 0 but for rounding is printed as 0", () => {
  expect([-3e-31, -0.0123].map((slope) => formatSlope(slope))).toEqual(["0", "-0.0123"]);
});

/** Gradient descent, with its step multiplied by `gain` on a matrix whose sides both reach `side`. */
const onMatrices = (gain, side) => ({
  create: (_hyper, _sizes, [shape]) => ({
    step(x, g, rate) {
      const size = shape.length === 2 && Math.min(...shape) >= side ? gain * rate : rate;
      for (let i = 0; i < x.length; i++) x[i] -= size * g[i];
    },
  }),
});
const BOUND = { bound: "L R^2 / t" };
const BRIEF = { runs: 10, steps: 16 };

test.each([
  ["a bound, on small matrices", BOUND, 4],
  ["a bound, on large ones", BOUND, 128],
  ["a rate", { rate: -1 }, 4],
  ["a bound on an expectation", { class: "stochastic-smooth-convex", bound: "L R^2 / t + sigma^2 / L" }, 4],
])("a rule that goes uphill on matrices breaks %s", async (_, claim, side) => {
  const { verdict, details, replay } = await outcomeOf(claim, onMatrices(-1, side), BRIEF);
  expect([verdict, details.at(-1)]).toEqual(["refuted", expect.stringContaining("other steps on a matrix")]);
  expect((await replay()).verdict).toBe("refuted");
});

test("a rule that takes other valid steps on matrices holds, but a proof on vectors does not certify it", async () => {
  const { verdict, details, proved } = await outcomeOf(BOUND, onMatrices(0.9, 4), BRIEF);
  expect([verdict, proved, details.join()]).toEqual(["holds", undefined, expect.stringContaining("tried on both")]);
});
