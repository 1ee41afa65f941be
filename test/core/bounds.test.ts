import fc from "fast-check";
import { boundProperty, buildProblem, builtIn, check, exitStatus, problemSpecs, replay } from "ratecheck";
import "ratecheck/vitest";
import { describe, expect, test } from "vitest";
import { ACCELERATED, accelerated, descent, TIGHT } from "./subjects.js";

const only = async (target, claim, options) => (await check(target, { claim, ...options })).findings[0];
const passes = (finding) => expect(finding.verdict, finding.details.join("\n")).toMatch(/^(holds|certified)$/);
const schedule = (t) => t / (t + 3);

describe("false bounds", () => {
  test.each([
    ["gd", { ...TIGHT }],
    ["gd", { class: "smooth-strongly-convex", bound: "(L / 2) * ((kappa - 1) / (kappa + 1))^(2 t) * R^2" }],
    ["subgradient", { class: "lipschitz-convex", iterate: "average", bound: "G R / sqrt(T)" }],
    ["nesterov", { class: "smooth-convex", bound: "2 L R^2 / (t^2 + 5 t + 6)" }],
    ["ogm", { class: "smooth-convex", bound: "2 L R^2 / (1 + sqrt(1 + 8 theta(T - 1)^2))^2" }],
    [
      "triple-momentum",
      { class: "smooth-strongly-convex", bound: "(L kappa / 2) * (1 - 1 / sqrt(kappa))^(2 t) * R^2" },
    ],
    ["projected-gradient", { class: "constrained-smooth-convex", bound: "L R^2 / (4 t)" }],
  ])("%s attains its tight bound, and breaks one that is 0.98 of it (%#)", async (name, claim) => {
    const tight = await only(name, claim);
    passes(tight);
    expect(tight.ratio).toBeGreaterThanOrEqual(0.999);
    await expect(name).not.toMeetBound({ ...claim, bound: `0.98 * ${claim.bound}` });
  });

  test("a bound that fails only after step 3,000", () =>
    expect("gd").not.toMeetBound({ ...TIGHT, bound: `0.98 * ${TIGHT.bound}`, from: 3000 }));

  test("a bound that fails only at one end of a range", () =>
    expect("gd").not.toMeetBound({
      ...TIGHT,
      hyper: { learningRate: { min: "1 / L", max: "1.52 / L" } },
      bound: "L R^2 / (4 L learningRate t + 2)",
    }));

  test("a bound of zero", () => expect("gd").not.toMeetBound({ ...TIGHT, bound: "0" }));

  test("a missing L shrinks to a one-dimensional problem with round numbers, and replays", async () => {
    const finding = await only(descent(), { class: "smooth-convex", bound: "R^2 / (t - 1)" });
    expect(finding.details[1]).toMatch(/^Smallest problem found: 1-dimensional .*, L = 10+, R = 1, x₀ = 1\.$/);
    expect(await replay(finding, descent())).toMatchObject({ verdict: "refuted", details: finding.details });
  });

  test("a replay holds once the code is mended", async () => {
    const finding = await only(
      accelerated(() => 0.9),
      ACCELERATED,
    );
    expect(finding.verdict).toBe("refuted");
    expect((await replay(finding, accelerated(schedule))).verdict).toBe("holds");
  });

  test.each([Number.NaN, Number.POSITIVE_INFINITY])(
    "an iterate of %d refutes even a bound on the best one",
    async (poison) => {
      const subject = descent(1, (x) => (Math.abs(x) < 1e-3 ? poison : x));
      const finding = await only(subject, { ...TIGHT, iterate: "best" });
      expect(finding).toMatchObject({
        verdict: "refuted",
        details: expect.arrayContaining([expect.stringMatching(/NaN or infinity/)]),
      });
    },
  );

  test("inner loops buy nothing, unless the claim counts iterations", async () => {
    const tenAtOnce = {
      name: "ten-at-once",
      *method(x0, f, known) {
        let count = 0;
        for (const x of descent().method(x0, f, known)) if (++count % 10 === 0) yield x;
      },
    };
    const claim = { ...TIGHT, bound: "L R^2 / (40 t + 2)" };
    await expect(tenAtOnce).not.toMeetBound(claim);
    await expect(tenAtOnce).toMeetBound({ ...claim, count: "iterations" }, { steps: 64 });
  });

  test("standing still without asking for a gradient is refuted", () => {
    const idle = {
      name: "idle",
      *method(x0) {
        for (;;) yield x0;
      },
    };
    return expect(idle).not.toMeetBound(TIGHT);
  });

  test("an infeasible iterate is refuted", () =>
    expect(descent()).not.toMeetBound({ ...TIGHT, class: "constrained-smooth-convex", bound: "L R^2 / t" }));

  test("a lower bound that is too high is refuted, and one on a method that leaves the span is skipped", async () => {
    const claim = { class: "smooth-convex", lowerBound: { instance: "chain", bound: "L R^2 / (4 (T + 1)^2)" } };
    const finding = await only("nesterov", claim);
    expect(finding.verdict).toBe("refuted");
    expect((await replay(finding, "nesterov")).verdict).toBe("refuted");
    expect(
      (
        await only(
          descent(1, (x) => x + 1e-9),
          claim,
        )
      ).verdict,
    ).toBe("skipped");
  });
});

describe("rounding alone refutes nothing", () => {
  test.each([
    ["iterates", descent(1, Math.fround), TIGHT],
    [
      "accelerated iterates",
      accelerated(schedule, Math.fround),
      { ...ACCELERATED, bound: "2 L R^2 / (t^2 + 5 t + 6)" },
    ],
    [
      "step size alone",
      { name: "step", method: (x, f, { L }) => descent().method(x, f, { L: 1 / Math.fround(1 / L) }) },
      TIGHT,
    ],
  ])("undeclared float32 %s", async (_, subject, claim) => {
    const finding = await only(subject, claim, { seeds: 3 });
    passes(finding);
    expect(finding.details.join()).toMatch("float32");
  });

  test("the heavy ball's double root magnifies the rounding of its tuning", () => {
    const [spec] = fc.sample(problemSpecs("quadratic", { dimension: 1, maxShift: 0 }), { seed: 1, numRuns: 1 });
    const terms = [{ family: "quadratic", strength: 1, spread: 1, width: 1 }];
    const problem = buildProblem({ ...spec, terms, radius: 1, scale: 288.40315031266056, kappa: 645654.2290346549 });
    const claim = builtIn("heavy-ball").claims.find(({ id }) => id === "heavy-ball-quadratic/distance");
    const { verdict, ratio } = boundProperty("heavy-ball", claim)(problem);
    expect([verdict, ratio > 1 + 1e-9]).toEqual(["holds", true]);
  });

  test("but float32 code that is 1% off is refuted", () => expect(descent(0.99, Math.fround)).not.toMeetBound(TIGHT));
  test("and float64 code that is 1e-6 off", () => expect(descent(1 - 1e-6)).not.toMeetBound(TIGHT));
});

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

describe("inherited claims", () => {
  const verdicts = async (subject) => {
    const { findings } = await check(subject, { only: ["bound"] });
    return Object.fromEntries(findings.map(({ id, verdict }) => [id, verdict.replace("certified", "holds")]));
  };
  const q = (_, { L, mu }) => (Math.sqrt(L / mu) - 1) / (Math.sqrt(L / mu) + 1);

  test("code with 1/L built in owes the theorems about 1/L, and no others", async () => {
    expect(await verdicts({ ...descent(), like: "gd" })).toMatchObject({
      "gd-smooth": "holds",
      "gd-strongly-convex": "skipped",
      "gd-lipschitz": "skipped",
    });
    expect(await verdicts({ ...descent(0.9), like: "gd" })).toMatchObject({ "gd-smooth": "refuted" });
  });

  test("each form of Nesterov's method owes its own theorems", async () => {
    const like = "nesterov";
    expect(await verdicts({ ...accelerated(schedule), like })).toMatchObject({
      "nesterov-convex": "holds",
      "nesterov-strongly-convex": "skipped",
    });
    expect(await verdicts({ ...accelerated(q), like })).toMatchObject({
      "nesterov-convex": "skipped",
      "nesterov-strongly-convex": "holds",
    });
    expect(await verdicts({ ...accelerated(() => 0.9), like })).toMatchObject({ "nesterov-convex": "refuted" });
  });

  test("a tuning of the user's replaces the textbook one", async () => {
    const create = () => ({ step: (x, g, rate) => x.set(x.map((xi, i) => xi - rate * g[i])) });
    expect(await verdicts({ name: "long", like: "gd", hyper: { learningRate: "2.5 / L" }, create })).toMatchObject({
      "gd-smooth": "refuted",
    });
  });
});

describe("problems of the user's own", () => {
  const softplus = {
    name: "softplus",
    class: "smooth-convex",
    expression: "log(exp(a - 1) + exp(1 - a)) + (b - 2)^2",
    L: 2,
    x0: [3, -1],
    minimizer: [1, 2],
  };

  test("an expression is differentiated and tried", () =>
    expect({ ...descent(), problems: [softplus] }).toMeetBound(TIGHT));

  test("a fault that only the user's problem shows is found, and replays", async () => {
    const subject = {
      name: "picky",
      problems: [softplus],
      method: (x, f, known) => descent(x[0] === 3 ? 3 : 1).method(x, f, known),
    };
    const finding = await only(subject, TIGHT);
    expect(finding.details[1]).toMatch('your problem "softplus"');
    expect((await replay(finding, subject)).verdict).toBe("refuted");
  });

  test.each([
    [{ L: 1.9 }, "L = 1.9 is too small"],
    [{ minimizer: [1, 2.1] }, "the minimizer is wrong"],
    [{ class: "smooth-strongly-convex", mu: 1 }, "mu = 1"],
    [{ L: undefined }, "must declare L"],
    [{ x0: [1], minimizer: [0] }, "2 variables"],
    [
      { expression: undefined, value: ([a, b]) => (a - 1) ** 2 + (b - 2) ** 2, gradient: ([a, b]) => [a - 1, b - 2] },
      "values and gradients",
    ],
  ])("a wrong declaration is not blamed on the optimizer: %#", async (change, cause) => {
    const results = await check({ ...descent(), problems: [{ ...softplus, ...change }] }, { claim: TIGHT });
    expect(results.findings[0].details[0]).toMatch(new RegExp(`descent: The problem "softplus" is at fault.*${cause}`));
    expect(exitStatus(results)).toBe(2);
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

describe("a bound with too good an exponent", () => {
  test("is refuted far past the usual horizon", async () => {
    const { verdict, details } = await only("gd", { ...TIGHT, bound: "30 L R^2 / t^1.5" });
    expect([verdict, details[0]]).toEqual(["refuted", expect.stringMatching(/^Broken at step \d{5}/)]);
  });

  test("is not certified when its counterexample is out of reach", async () => {
    const { verdict, details } = await only("gd", { ...TIGHT, bound: "100 L R^2 / t^1.1" });
    expect([verdict, details.at(-1)]).toEqual(["holds", expect.stringMatching(/still growing as t\^0.1/)]);
  });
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

test("NaN from a constant that the class does not grant says so", async () => {
  const subject = { name: "needs-mu", method: (x, f, { L, mu }) => descent().method(x, f, { L: (L + mu) / 2 }) };
  expect((await only(subject, TIGHT)).details.at(-1)).toBe("It reads known.mu, which smooth-convex does not grant.");
});

test.each([
  ["nesterov", "beta"],
  ["gd", "momentum"],
  ["ogm", "learningRate"],
])("%s refuses the setting %s, which it would ignore", async (name, key) => {
  expect(await only(name, { ...ACCELERATED, hyper: { [key]: 0.9 } })).toMatchObject({
    error: true,
    details: [expect.stringContaining(`no hyperparameter "${key}"`)],
  });
});

test.each([
  ["momentum", { damped: true }],
  ["momentum", { nesterov: true }],
  ["sgd", { weightDecay: 1e-4 }],
  ["heavy-ball", { weightDecay: 1e-4 }],
  ["adam", { amsgrad: true }],
])("%s with %j pinned owes none of the plain method's theorems", async (like, hyper) => {
  const create = (given, ...rest) => builtIn(like).create({ ...given, ...hyper }, ...rest);
  const { findings } = await check({ name: "variant", like, hyper, create }, { only: ["bound", "rate", "phenomenon"] });
  expect(findings.filter(({ verdict }) => verdict === "refuted")).toEqual([]);
  expect(findings.some(({ details }) => details[0].startsWith("It pins"))).toBe(true);
});
