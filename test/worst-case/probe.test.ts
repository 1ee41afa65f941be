import { describe, expect, test } from "vitest";
import tfjsMomentum from "../../examples/worst-case/tfjs-momentum.mjs";
import { certifyBound } from "../../src/checks/certify/bound.js";
import { worstCase } from "../../src/run/worst-case.js";
import { resolveSubject } from "../../src/subjects/resolve.js";
import { accelerated, descent, heavyBall } from "./methods.js";

const convex = { class: "smooth-convex", steps: 3 };
const length = (x) => Math.hypot(...x);
const along = (x, g, step) => x.map((xi, i) => xi - step * g[i]);

/** Gradient descent, with `change` applied to each gradient. */
const changed = (change) => ({
  name: "changed",
  claims: [{ class: "smooth-convex", bound: "L R^2 / (4 t + 2)" }],
  *method(x, f, { L }) {
    for (let t = 0, state = {}; ; t++) {
      x = along(x, change(f.gradient(x), t, state, f, x), 1 / L);
      yield x;
    }
  },
});

function certify(input) {
  const subject = resolveSubject(input);
  return certifyBound(subject, subject.claims[0]);
}

describe("code that is not linear is never certified", () => {
  const stopping = (isSmall) => (g, _, state) => {
    state.first ??= length(g);
    state.stopped ||= isSmall(length(g), state.first);
    return state.stopped ? g.fill(0) : g;
  };
  const CHANGES = {
    "clipping by norm": (g) => g.map((gi) => gi * Math.min(1, 1e6 / length(g))),
    "clipping by value": (g) => g.map((gi) => Math.max(-1e9, Math.min(1e9, gi))),
    "an absolute stopping test": stopping((norm) => norm < 1e-12),
    "a relative stopping test": stopping((norm, first) => norm < 1e-9 * first),
    "a late halving when gradients disagree": (g, t, state) => {
      const turned = t > 100 && g.reduce((sum, gi, i) => sum + gi * state.last[i], 0) < 0;
      state.last = g;
      return turned ? g.map((gi) => gi / 2) : g;
    },
    "a late switch to signs": (g, t) => (t > 60 ? g.map((gi) => gi / Math.abs(gi)) : g),
    "a slight bend": (g) => g.map((gi) => gi * (1 + 1e-9 * Math.tanh(gi))),
    "another rule in high dimension": (g) => (g.length > 100 ? g.map((gi) => gi / 2) : g),
    "a step for each coordinate": (g) => g.map((gi, i) => gi / (1 + (i % 2))),
    "a test on the value": (g, _t, _state, f, x) => (f.value(x) < 1e-300 ? g.fill(0) : g),
    "swallowing the refusal to give a value": (g, _t, _state, f, x) => {
      try {
        f.value(x);
      } catch {}
      return g;
    },
    noise: (g) => g.map((gi) => gi * (1 + 1e-6 * Math.random())),
  };

  test("while the unchanged code is", () => {
    expect(certify(changed((g) => g)).verdict).toBe("certified");
  });

  test.each(Object.keys(CHANGES))("%s", (name) => {
    expect(certify(changed(CHANGES[name]))).toMatchObject({
      verdict: "holds",
      reason: expect.stringMatching(/the code/),
    });
  });

  test("a late restart gets a search, labelled as a lower bound", async () => {
    const restarted = {
      name: "restarted",
      *method(x, f, { L }) {
        for (let t = 0, k = 0, y = x; ; t++, k++) {
          const g = f.gradient(y);
          const move = along(along(y, g, 1 / L), x, 1);
          if (t > 50 && g.reduce((sum, gi, i) => sum + gi * move[i], 0) > 0) k = 0;
          x = along(x, move, -1);
          y = along(x, move, -k / (k + 3));
          yield x;
        }
      },
    };
    const worst = await worstCase(restarted, convex);
    expect(worst).toMatchObject({ status: "lower-bound", upper: Infinity, certificate: undefined });
    expect(worst.lower).toBeCloseTo(2 / (9 + 15 + 6), 6);
  });
});

describe("code of every shape is probed", () => {
  const solving = {
    name: "solving",
    solve(x, f, { L }) {
      for (let t = 0; t < 1000; t++) x = along(x, f.gradient(x), 1 / L);
      return x;
    },
  };
  const twice = changed((_g, _t, _state, f, x) => f.gradient(x));

  test.each([
    ["solve", solving, {}],
    ["create", heavyBall(1, 0), {}],
    ["a repeated gradient", twice, { count: "iterations" }],
    ["a table of steps that ends with the horizon", accelerated("table", { step: (t) => [1, 1, 1][t] }), {}],
  ])("%s", async (_, subject, options) => {
    const { status, upper } = await worstCase(subject, { ...convex, ...options });
    expect([status, upper]).toEqual(["exact", expect.closeTo(1 / 14, 8)]);
  });

  test("gradient calls are what is counted", async () => {
    expect((await worstCase(twice, { ...convex, steps: 4 })).upper).toBeCloseTo(1 / 10, 8);
  });

  test("TensorFlow.js's momentum, in float32", async () => {
    const { status, upper, lower, certificate } = await worstCase(tfjsMomentum, { ...convex, steps: 10 });
    expect([status, certificate.cases[0].coverage.precision]).toEqual(["exact", "float32"]);
    for (const bound of [upper, lower]) expect(bound).toBeCloseTo(0.1833238091, 6);
  });
});

test.each([
  ["gd", { ...convex }, "gradient descent", { α: [1, 1, 1] }],
  ["nesterov", { ...convex, steps: 4 }, "Nesterov momentum", { α: [1, 1, 1, 1], β: [Number.NaN, 0, 0.25, 0.4] }],
  ["fista", { class: "composite-smooth-convex", steps: 3 }, "Nesterov momentum", { β: [Number.NaN, 0, 0.25] }],
  ["heavy-ball", { class: "smooth-strongly-convex", mu: 0.04, steps: 2 }, "heavy ball", { α: [25 / 9, 25 / 9] }],
])("%s is recognised", async (subject, options, name, expected) => {
  const { method } = await worstCase(subject, options);
  expect(method.name).toBe(name);
  for (const [symbol, values] of Object.entries(expected)) {
    expect(method.coefficients[symbol].map((value) => value.toFixed(9))).toEqual(
      values.map((value) => value.toFixed(9)),
    );
  }
});

describe("a worst case with no bound is reported so", () => {
  const ignoring = { ...changed((g) => g), claims: undefined };
  const lookAhead = accelerated("look-ahead", { momentum: () => 0.5, scoreLookAhead: true });

  test.each([
    ["weight decay", "sgd", { ...convex, hyper: { weightDecay: 0.01 } }],
    ["the distance, from a bound on the gap", descent, { ...convex, metric: "distance-squared", start: "gap" }],
    ["code that ignores the non-smooth term", ignoring, { ...convex, class: "composite-smooth-convex" }],
    ["code that ignores the constraint", ignoring, { ...convex, class: "constrained-smooth-convex" }],
    ["a point that may be infeasible", lookAhead, { ...convex, class: "constrained-smooth-convex" }],
  ])("%s", async (_, subject, options) => {
    expect(await worstCase(subject, options)).toMatchObject({ status: "unbounded", upper: Infinity });
  });

  test("but not one that merely grows", async () => {
    const { status, upper } = await worstCase("gd", { ...convex, steps: 10, hyper: { learningRate: 3 } });
    expect([status, upper / (4 ** 10 / 2)]).toEqual(["exact", expect.closeTo(1, 7)]);
  });
});

test.each([
  [{ ...convex, steps: 251 }, "the longest horizon is 250"],
  [{ ...convex, steps: 0 }, "steps"],
  [{ ...convex, mu: 0.1 }, "smooth-convex has no mu"],
  [{ ...convex, class: "smooth-strongly-convex" }, "needs mu"],
  [{ ...convex, class: "smooth-strongly-convex", mu: 1 }, "needs mu"],
  [{ ...convex, class: "smooth-convx" }, 'Did you mean "smooth-convex"'],
  [{ ...convex, class: "lipschitz-convex", metric: "gradient-squared" }, "no measure of progress"],
  [{ ...convex, hyper: { learningrate: 1 } }, 'Did you mean "learningRate"'],
])("%j is refused", async (options, message) => {
  await expect(worstCase("gd", options)).rejects.toThrow(message);
});

test("a stochastic class has a worst case, which noise makes no smaller", async () => {
  const options = { steps: 3, hyper: { learningRate: 1 } };
  const { upper } = await worstCase("gd", { ...options, class: "stochastic-smooth-convex" });
  expect(upper).toBeGreaterThanOrEqual((1 - 1e-6) / 14);
  expect(upper).toBeLessThan(10);
});
