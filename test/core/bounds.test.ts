import fc from "fast-check";
import { boundProperty, buildProblem, builtIn, problemSpecs, replay } from "ratecheck";
import "ratecheck/vitest";
import { describe, expect, test } from "vitest";
import { ACCELERATED, accelerated, descent, only, passes, schedule, TIGHT } from "./subjects.js";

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

describe("a bound with too good an exponent", () => {
  test("is refuted far past the usual horizon", async () => {
    const { verdict, details } = await only("gd", { ...TIGHT, bound: "30 L R^2 / t^1.5" });
    expect([verdict, details[0]]).toEqual(["refuted", expect.stringMatching(/^Broken at step \d{5}/)]);
  });

  test("is inconclusive when its counterexample is out of reach", async () => {
    const { verdict, details } = await only("gd", { ...TIGHT, bound: "100 L R^2 / t^1.1" });
    expect([verdict, details[0]]).toEqual(["inconclusive", expect.stringMatching(/heading past the bound/)]);
  });

  test("does not pass when the exponent is that of a linear rate", async () => {
    const claim = { class: "smooth-strongly-convex", bound: "5 (1 - mu / L)^(2.01 t) gap0" };
    expect((await only(descent(), claim, { runs: 4 })).verdict).toMatch(/refuted|inconclusive/);
  });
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
