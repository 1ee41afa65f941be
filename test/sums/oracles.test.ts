import { describe, expect, test } from "vitest";
import { bregmanProximalPoint, differenceOfConvex, noLips } from "../../examples/pepit/bregman.mjs";
import { cyclicBlocks, randomBlocks } from "../../examples/pepit/coordinates.mjs";
import { gradientDescent } from "../../examples/pepit/gradient.mjs";
import { halpern } from "../../examples/pepit/operators.mjs";
import { combine } from "../../examples/pepit/vectors.mjs";
import { createRandom, normalVector } from "../../src/math/random.js";
import { copyOf, dot } from "../../src/math/vector.js";
import { drawInstance } from "../../src/problems/parts/instance.js";
import { oracleOfSum } from "../../src/problems/parts/oracles.js";
import { Unanswerable } from "../../src/problems/parts/part-class.js";
import { questionFrom } from "../../src/problems/parts/question.js";
import { RealSum } from "../../src/problems/parts/real-sum.js";
import { settingOf } from "../../src/problems/parts/setting.js";
import { check } from "../../src/run/check.js";
import { verifyCertificate, worstCase } from "../../src/run/worst-case.js";

const ROUNDING = 1e-8;

/** Calls `inspect` with the oracles of drawn problems and a source of random points. Most must be able to answer. */
function onDrawn(name, inspect) {
  const setting = settingOf(questionFrom({ class: name, hyper: { R: 2 } }, 3));
  const random = createRandom(19);
  let answered = 0;
  for (let draw = 0; draw < 30; draw++) {
    const instance = { ...drawInstance(setting, random), level: 0 };
    const problem = new RealSum(setting, instance);
    let calls = 0;
    const answer = (call) => problem.answer(call, `${calls++}`);
    const f = oracleOfSum(setting, { answer, value: (term, x) => problem.value(term, x) });
    try {
      inspect(f, () => combine(1, problem.solution, 1, normalVector(random, problem.solution.length)), problem);
      answered++;
    } catch (error) {
      if (!(error instanceof Unanswerable)) throw error;
    }
  }
  expect(answered).toBeGreaterThan(20);
}

const divergence = (f, x, y) => f.value(x) - f.value(y) - dot(f.gradient(y), combine(1, x, -1, y));

describe("a real problem", () => {
  test("has no point of its set that beats what minimize gives", () => {
    onDrawn("f: lipschitz-convex(G=3) + C: convex-set with h: kernel", (f, point) => {
      const linear = point();
      const total = (x) => 0.5 * f.part("f").value(x) + 2 * f.part("h").value(x) - dot(linear, x) + 0.15 * dot(x, x);
      const x = f.minimize({ f: 0.5, h: 2, C: 1 }, linear, 0.3);
      for (const share of [0, 1e-3, 0.1, 1]) {
        const other = f.project(combine(1 - share, x, share, point()));
        expect(total(x) - total(other)).toBeLessThan(ROUNDING * (1 + Math.abs(total(x))));
      }
    });
  });

  test.each([
    ["relatively-smooth-convex(L=3)", 0],
    ["relatively-smooth(L=3)", -3],
  ])("of %s has a divergence from %d to 3 times its kernel's, and is stationary at x*", (name, least) => {
    onDrawn(name, (f, point, { solution }) => {
      const [x, y] = [point(), point()];
      const ratio = divergence(f, x, y) / divergence(f.part("h"), x, y);
      expect([ratio > least - ROUNDING, ratio < 3 + ROUNDING]).toEqual([true, true]);
      expect(Math.hypot(...f.gradient(solution))).toBeLessThan(ROUNDING);
    });
  });

  test("gives ε-subgradients, some of which are no subgradients", () => {
    let deepest = 0;
    onDrawn("lipschitz-convex(G=3, subgradientError=0.5)", (f, point) => {
      const x = point();
      const g = f.gradient(x);
      for (const y of [point(), point(), combine(1, x, 0.3, g)]) {
        deepest = Math.max(deepest, f.value(x) + dot(g, combine(1, y, -1, x)) - f.value(y));
      }
    });
    expect([deepest > 0.005, deepest <= 0.5]).toEqual([true, true]);
  });

  test("has partial gradients that are orthogonal and add up to the gradient", () => {
    onDrawn("smooth-convex(blocks=2)", (f, point) => {
      const x = point();
      const [a, b] = [0, 1].map((block) => f.partialGradient(x, block));
      expect([combine(1, a, 1, b, -1, f.gradient(x)).some(Boolean), dot(a, b) === 0]).toEqual([false, true]);
    });
  });

  test("subtracts a part from its gradient and its value", () => {
    onDrawn("f: smooth-convex - g: smooth-convex(L=2)", (F, point, { solution }) => {
      const [x, f, g] = [point(), F.part("f"), F.part("g")];
      expect(F.value(x)).toBe(f.value(x) - g.value(x));
      expect(F.gradient(x)).toEqual(combine(1, f.gradient(x), -1, g.gradient(x)));
      expect(Math.hypot(...F.gradient(solution))).toBeLessThan(ROUNDING);
    });
  });
});

describe.each([
  {
    subject: noLips,
    claim: { class: "relatively-smooth-convex + convex-set", hyper: { gamma: "1 / L" } },
    bounds: ["L R^2 / t", "L R^2 / (4 t)"],
  },
  {
    subject: bregmanProximalPoint,
    claim: { class: "f: convex with h: kernel", hyper: { gamma: 2 } },
    bounds: ["R^2 / (gamma t)", "R^2 / (3 gamma t)"],
  },
  {
    subject: differenceOfConvex,
    claim: {
      class: "f: smooth-strongly-convex(L=1, mu=0.5) - g: smooth-convex(L=0.25)",
      start: "distance",
      metric: "distance-squared",
    },
    bounds: ["R^2 / 4^t", "R^2 / 5^t"],
  },
  {
    subject: gradientDescent,
    claim: { class: "lipschitz-convex(subgradientError=0.1 G R)", iterate: "best", hyper: { gamma: "0.3 R / G" } },
    bounds: ["G R * (1 / (0.6 (t + 1)) + 0.15 + 0.1)", "G R * (1 / (0.6 (t + 1)) + 0.15)"],
  },
  {
    subject: randomBlocks,
    claim: { class: "smooth-strongly-convex(blocks=2)", start: "gap", hyper: { gamma: "1 / L" } },
    bounds: ["R^2 * (1 - mu / (2 L))^t", "R^2 * (1 - mu / L)^t"],
  },
  {
    subject: cyclicBlocks,
    claim: { class: "block-smooth-convex(L0=1, L1=3)", start: "gap" },
    bounds: ["R^2", "R^2 / 2"],
  },
  {
    subject: halpern,
    claim: { class: "inconsistent-nonexpansive" },
    bounds: ["R^2 * ((sqrt(log(t) + 5) + 1) / (t + 1))^2 * 4", "4 R^2 / (t + 1)^2"],
  },
])("on $claim.class", ({ subject, claim, bounds }) => {
  test(`${bounds[0]} passes and ${bounds[1]} is refuted`, async () => {
    const claims = bounds.map((bound, i) => ({ ...claim, bound, id: `claim-${i}` }));
    const { findings } = await check({ ...subject, claims }, { only: ["bound"], workers: 1, steps: 3, runs: 2 });
    expect(findings.map(({ verdict }) => verdict)).toEqual([expect.stringMatching(/certified|holds/), "refuted"]);
  });
});

test("gradients that cancel in a mirror step do not make it non-linear", async () => {
  const options = { class: "relatively-smooth-convex + convex-set", steps: 5, hyper: { gamma: 1 } };
  expect((await worstCase(noLips, options)).upper).toBeCloseTo(1 / 5, 5);
});

test("a certificate is of the weights that the code gave", async () => {
  const options = { class: "f: smooth-strongly-convex(mu=0.5) - g: smooth-convex(L=0.25)", steps: 1 };
  const { certificate } = await worstCase(differenceOfConvex, options);
  const halved = {
    name: differenceOfConvex.name,
    *method(x, f) {
      yield f.minimize({ f: 2 }, f.part("g").gradient(x));
    },
  };
  expect((await verifyCertificate(certificate, differenceOfConvex)).verdict).toBe("certified");
  expect((await verifyCertificate(certificate, halved)).verdict).toBe("refuted");
});

test.each([
  ["convex with kernel", (f, x) => f.minimize({ H: 1 }, x), /knows no part H.*"?h"?/],
  ["convex with kernel", (f, x) => f.minimize({ h: -1 }, x), /positive weights/],
  ["convex with kernel", (f, x) => f.minimize({}, x), /positive weights/],
  ["relatively-smooth", (f, x) => f.minimize({ f: 1 }, x), /positive weights on convex/],
  ["monotone + convex", (f, x) => f.minimize({ A: 1 }, x), /convex functions and sets/],
  ["smooth-convex(blocks=2)", (f, x) => f.partialGradient(x, 2), /lacks.*partialGradient/],
  ["f: smooth-convex", (f, x) => f.partialGradient(x, 0), /lacks.*partialGradient/],
  ["smooth-convex(blocks=1.5)", copyOf, /blocks must be a whole number/],
  ["block-smooth-convex(L1=2)", copyOf, /constants in turn/],
  ["smooth-convex - convex", copyOf, /convex cannot be subtracted/],
  ["smooth-convex with convex-set", copyOf, /cannot follow "with"/],
  ["relatively-smooth + h: convex", copyOf, /two parts have the name h/],
])("bad input on %s names its cause", async (name, step, message) => {
  const subject = {
    name: "mistaken",
    *method(x, f) {
      yield step(f, x);
    },
  };
  await expect(worstCase(subject, { class: name, steps: 1, metric: "distance-squared" })).rejects.toThrow(message);
});
