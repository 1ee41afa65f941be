import "ratecheck/vitest";
import { describe, expect, test } from "vitest";
import { only, passes, TIGHT } from "./subjects.js";

describe("shapes", () => {
  const rule = (sign) => ({
    name: "rule",
    create: () => ({
      step(x, g, rate) {
        for (let i = 0; i < x.length; i++) x[i] -= sign * rate * g[i];
      },
    }),
  });
  const solver = (share, tolerance = 0) => ({
    name: "solver",
    solve(x, f, { L }) {
      for (let g = f.gradient(x); Math.hypot(...g) > tolerance; g = f.gradient(x))
        x = x.map((xi, i) => xi - (share * g[i]) / L);
      return { x, converged: true };
    },
  });

  test("create", async () => {
    await expect(rule(1)).toMeetBound(TIGHT);
    await expect(rule(-1)).not.toMeetBound(TIGHT);
  });

  test("a gradient is the method's to keep, whatever else it passes to the oracle", async () => {
    const keeping = {
      name: "keeping",
      *method(x, f, { L }) {
        for (;;) {
          const [g] = [x, x.map((xi) => xi + 1)].map(f.gradient);
          const before = x.slice();
          f.gradient(g, before);
          x = before.map((xi, i) => xi - g[i] / L);
          yield x;
        }
      },
    };
    await expect(keeping).toMeetBound({ ...TIGHT, count: "iterations" }, { runs: 5, steps: 20 });
  });

  test("solve, also when it stops at a tolerance of its own", async () => {
    await expect(solver(1, 1e-6)).toMeetBound({ ...TIGHT, rate: -1, tight: true });
    await expect(solver(0.9)).not.toMeetBound(TIGHT);
  });

  test("a subject that changes the arrays it is given does not spoil the problem", () => {
    const vandal = {
      name: "vandal",
      *method(x0, f, known) {
        const [x, { L }] = [Array.from(x0), known];
        x0.fill(Number.NaN);
        known.L = 0;
        for (;;) {
          const g = f.gradient(x);
          for (let i = 0; i < x.length; i++) x[i] -= g[i] / L;
          g.fill(Number.NaN);
          yield x;
        }
      },
    };
    return expect(vandal).toMeetBound(TIGHT);
  });
});

describe("a solver's answer is judged, however long it runs", () => {
  const solver = (iterations, answer = (x) => x) => ({
    name: "solver",
    solve(x0, f, { L }) {
      let x = x0;
      for (let k = 0; k < iterations; k++) x = f.gradient(x).map((gi, i) => x[i] - gi / L);
      return answer(x, x0);
    },
  });

  test("the right answer", async () => passes(await only(solver(10_000), TIGHT)));
  test("NaN", () => expect(solver(10_000, (x) => x.fill(Number.NaN))).not.toMeetBound(TIGHT));
  test("the start", () => expect(solver(10_000, (_, x0) => x0)).not.toMeetBound(TIGHT));

  test.each([
    [Number.POSITIVE_INFINITY, TIGHT, /never seen to return/],
    [20, TIGHT, /always returned within 20 steps/],
    [5, { ...TIGHT, bound: "L R^2 / (4 T + 2)" }, /always returned within 5 steps/],
  ])("a limit of %d iterations holds as far as it goes, and is not certified", async (iterations, claim, reason) => {
    expect(await only(solver(iterations), claim)).toMatchObject({
      verdict: "holds",
      details: expect.arrayContaining([expect.stringMatching(reason)]),
    });
  });

  test("a rate is fitted up to the limit", () =>
    expect(solver(1000)).toConvergeAtRate({ class: "smooth-convex", rate: -1 }));
});

test("a gradient taken at the iterate, before it is yielded, belongs to the next step", () => {
  const eager = {
    name: "eager",
    *method(x, f, { L }) {
      for (let g = f.gradient(x); ; yield x) {
        x = x.map((xi, i) => xi - g[i] / L);
        g = f.gradient(x);
      }
    },
  };
  return expect(eager).toMeetBound(TIGHT);
});

test("an instance of a class is a subject, and a list may hold formulas", () => {
  class Descent {
    name = "instance";
    hyper = { learningRate: { oneOf: ["1 / L", "1.2 / L"] } };
    #sign = -1;
    create() {
      return { step: (x, g, rate) => x.set(x.map((xi, i) => xi + this.#sign * rate * g[i])) };
    }
  }
  return expect(new Descent()).toMeetBound(TIGHT);
});
