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

const outcomesOf = (subject) =>
  Promise.all(CLAIM_CHECKS.flatMap((check) => check.plan(subject)).map((task) => task.run({ seed: 3 })));

test.each(NAMES)("%s in float32 raises no false alarm, and its rounding is not taken for a departure", async (like) => {
  const outcomes = await outcomesOf(resolveSubject({ name: "mine", like, ...inFloat32(like) }));
  const tried = outcomes.filter(({ verdict }) => verdict !== "skipped");
  expect(tried).not.toEqual([]);
  for (const { verdict, details } of tried) {
    expect(["holds", "certified"], details.join(" ")).toContain(verdict);
    expect(details.join()).toContain(`the built-in ${like}`);
  }
});

/** x ← y − step·∇f(y), y ← x + momentum·(x − previous), checked as plain JavaScript and as if through a pipe. */
async function bothWays(declared, { step = (_) => 1, momentum = (_) => 0 }) {
  const results = [];
  for (const kind of [{}, { remote: true }]) {
    let steps = 0;
    function* method(x, f, known) {
      for (let t = 0, y = x; ; t++, steps++) {
        const g = (f.sample?.() ?? f).gradient(y);
        const [size, b] = [step({ t, g, ...known }) / known.L, momentum(t)];
        const moved = y.map((yi, i) => yi - size * g[i]);
        y = moved.map((mi, i) => mi + b * (mi - x[i]));
        x = moved;
        yield x;
      }
    }
    const outcomes = await outcomesOf(Object.assign(resolveSubject({ name: "mine", ...declared, method }), kind));
    results.push({ outcomes: outcomes.filter(({ verdict }) => verdict !== "skipped"), steps });
  }
  const [plain, remote] = results;
  const summary = ({ outcomes }) =>
    outcomes.map(({ verdict, details }) => [verdict, details[0].match(/^Broken at step \d+/)?.[0]]);
  expect(summary(remote)).toEqual(summary(plain));
  return { plain, remote, verdicts: plain.outcomes.map(({ verdict }) => verdict) };
}

const claiming = (claim) => ({ claims: [claim] });
const DESCENT = claiming({ class: "smooth-convex", bound: "L R^2 / (4 t + 2)" });
const NOISY = "stochastic-smooth-strongly-convex";
const inverseTime = (gain) => ({ step: ({ t, L, mu }) => gain / (2 + ((t + 1) * mu) / L) });

describe("code behind a pipe gets the verdict that it gets in JavaScript", () => {
  test.each([
    ["the built-in nesterov", { like: "nesterov" }, { momentum: (t) => t / (t + 3) }],
    ["the code's coefficients", claiming({ class: "smooth-convex", rate: -2 }), { momentum: (t) => t / (t + 4) }],
    ["the code's coefficients", claiming({ class: NOISY, rate: -1 }), inverseTime(2)],
  ])("a true claim holds, mostly on %s", async (model, declared, code) => {
    const { plain, remote, verdicts } = await bothWays(declared, code);
    for (const verdict of verdicts) expect(["holds", "certified"]).toContain(verdict);
    for (const { details } of remote.outcomes) expect(details.join()).toContain(`The search ran on ${model}.`);
    expect(remote.steps).toBeLessThan(plain.steps / 2);
  });

  test.each([
    ["a long step from t = 1,000", DESCENT, { step: ({ t }) => (t < 1000 ? 1 : 2.5) }],
    ["a momentum capped at 0.99", { like: "nesterov" }, { momentum: (t) => Math.min(0.99, t / (t + 3)) }],
    ["a long step in many dimensions", DESCENT, { step: ({ g }) => (g.length > 100 ? 2.5 : 1) }],
    ["a late long step in several", DESCENT, { step: ({ t, g }) => (t > 200 && g.length > 2 ? 5 : 1) }],
    ["a step cut short where L is small", DESCENT, { step: ({ L }) => Math.min(1, 100 * L) }],
    ["clipped gradients", DESCENT, { step: ({ g }) => Math.min(1, 1e3 / Math.hypot(...g)) }],
    ["0/0 at the minimiser", { like: "gd" }, { step: ({ g }) => Math.hypot(...g) / Math.hypot(...g) }],
    [
      "a stall at a small gradient",
      claiming({ class: "smooth-strongly-convex", rate: "linear" }),
      { step: ({ g }) => Number(Math.hypot(...g) > 1e-4) },
    ],
    ["too short a step under noise", claiming({ class: NOISY, rate: -1 }), inverseTime(0.1)],
    ["a bound that ignores the noise", claiming({ class: NOISY, bound: "L R^2 / t" }), inverseTime(2)],
  ])("%s is refuted", async (_, declared, code) => {
    expect((await bothWays(declared, code)).verdicts).toContain("refuted");
  });

  test("a counterexample too long to record is run on the code only once", async () => {
    const { remote, verdicts } = await bothWays(claiming({ class: "smooth-convex", bound: "2.5 L R^2 / t^1.2" }), {});
    expect(verdicts).toEqual(["refuted"]);
    expect(remote.steps).toBeLessThan(2 * remote.outcomes[0].counterexample.trial.steps);
  });

  test("a method that is not fixed-step is run itself", async () => {
    const adaptive = { step: ({ g }) => 1 - 0.1 / (1 + Math.hypot(...g)) };
    const { plain, remote } = await bothWays(claiming({ class: "smooth-convex", bound: "L R^2 / t" }), adaptive);
    expect(remote.outcomes).toEqual(plain.outcomes);
  });
});

describe("the repetitions of a stochastic experiment", () => {
  const claims = [
    {
      class: "stochastic-smooth-convex",
      iterate: "average",
      hyper: { learningRate: "0.5 / L" },
      bound: "(L R^2 + sigma R) / sqrt(T)",
      rate: -0.4,
    },
  ];

  /** AdaGrad, with one sum of squares for each group of coordinates. */
  async function adagradBothWays(groupOf) {
    const results = [];
    for (const kind of [{}, { remote: true }]) {
      let steps = 0;
      function* method(x, f, { radius }) {
        for (const sums = x.map(() => 0); ; steps++) {
          const g = f.sample().gradient(x);
          for (let i = 0; i < x.length; i++) sums[groupOf(i)] += g[i] * g[i];
          for (let i = 0; i < x.length; i++) x[i] -= (0.3 * radius * g[i]) / (Math.sqrt(sums[groupOf(i)]) || 1);
          yield x;
        }
      }
      const outcomes = await outcomesOf(Object.assign(resolveSubject({ name: "mine", claims, method }), kind));
      results.push({ outcomes, steps });
    }
    expect(results[1].outcomes).toEqual(results[0].outcomes);
    return results[1].steps / results[0].steps;
  }

  test("share a run where the code treats coordinates alike, with the same findings", async () =>
    expect(await adagradBothWays((i) => i)).toBeLessThan(0.5));

  test("are made one by one where it does not", async () =>
    expect(await adagradBothWays(() => 0)).toBeGreaterThanOrEqual(1));
});
