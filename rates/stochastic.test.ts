import { builtIn, check } from "ratecheck";
import { describe, expect, test } from "vitest";
import { createRandom } from "../src/math/random.js";
import { regress } from "../src/math/regression.js";

const sgd = builtIn("sgd");
const only = ["expectation", "expected-rate"];
const runs = {};
async function findingOf(name, kind, id) {
  runs[name] ??= check(builtIn(name), { only: [...only, "trap"] });
  return (await runs[name]).findings.find((finding) => finding.check === kind && finding.id === id);
}

describe("rate-tables: the rows for SGD", () => {
  test.each([
    ["sgd-lipschitz", -0.5],
    ["sgd-smooth", -0.5],
    ["sgd-strongly-convex", -1],
    ["sgd-inverse-time", -1],
  ])("%s has the exponent %d", async (id, exponent) => {
    const { verdict, rate, plots } = await findingOf("sgd", "expected-rate", id);
    expect(verdict).toBe("holds");
    expect(Math.abs(rate.estimate - exponent)).toBeLessThan(0.12);
    expect(plots).toHaveLength(1);
  });

  test.each([
    ["sgd", "sgd-smooth", 0.9],
    ["sgd", "sgd-lipschitz", 0.9],
    ["sgd", "sgd-strongly-convex", 0.1],
    ["sgd", "minibatch-linear/sgd", 0.9],
    ["mini-batch", "sgd-smooth/mini-batch", 0.9],
    ["mini-batch", "minibatch-linear", 0.9],
  ])("%s meets the bound of %s, and reaches %d of it", async (name, id, closeness) => {
    const { verdict, ratio } = await findingOf(name, "expectation", id);
    expect(verdict).toBe("holds");
    expect(ratio).toBeGreaterThan(closeness);
  });

  test.each([
    ["sgd", "sgd-smooth", /falls as t\^-0\.[45]/],
    ["sgd", "sgd-inverse-time", /falls as t\^-0\.(1[6-9]|2)/],
    ["mini-batch", "minibatch-linear", /no linear rate/],
  ])("%s: %s is false as printed", async (name, id, reason) => {
    const { verdict, details } = await findingOf(name, "trap", id);
    expect(verdict).toBe("holds");
    expect(details[1]).toMatch(reason);
  });

  test("on each of five seeds, 1/√T holds on smooth convex problems and 1/T is refuted", async () => {
    for (const [rate, expected] of [
      [-0.5, "holds"],
      [-1, "refuted"],
    ]) {
      const verdicts = [];
      const claim = { class: "stochastic-smooth-convex", iterate: "average", rate };
      await check(sgd, { claim, seeds: 5, onProgress: (_done, _total, { verdict }) => verdicts.push(verdict) });
      expect(verdicts).toEqual(new Array(5).fill(expected));
    }
  });
});

/**
 * The exact E[x_T²] and E[(mean of x_1…x_T)²] of the built-in on λx²/2, from x₀ with noise of variance 1. It is linear
 * there, so coordinate 0 follows the start, coordinate k follows a unit of noise at step k, and their squares add up.
 */
function moments(curvature, stepAt, steps, start = 1) {
  const [x, g, mean] = [0, 1, 2].map(() => new Float64Array(steps + 1));
  const rule = sgd.create({}, [steps + 1]);
  x[0] = start;
  for (let t = 1; t <= steps; t++) {
    for (let k = 0; k <= t; k++) g[k] = curvature * x[k] + Number(k === t);
    rule.step(x, g, stepAt(t));
    for (let k = 0; k <= t; k++) mean[k] += x[k] / steps;
  }
  return { last: Math.hypot(...x) ** 2, average: Math.hypot(...mean) ** 2 };
}

function slope(horizons, errorAt) {
  const columns = [horizons.map(() => 1), horizons.map(Math.log)];
  return regress(columns, horizons.map(errorAt).map(Math.log)).coefficients[1];
}

describe("exact values", () => {
  const horizons = [64, 128, 256, 512, 1024, 2048, 4096];
  const gap = (curvature, T) => (curvature * moments(curvature, () => 1 / (1 + Math.sqrt(T)), T).average) / 2;

  test("sgd-smooth: on the curvature 1/√T the gap is 0.2886/√T to 0.2846/√T, and a fixed curvature hides that", () => {
    const gaps = horizons.map((T) => gap(1 / Math.sqrt(T), T));
    expect(8 * gaps[0]).toBeCloseTo(0.2886, 4);
    expect(64 * gaps[6]).toBeCloseTo(0.2846, 4);
    // No method beats σR/(4√T) on this instance.
    for (const [i, T] of horizons.entries()) expect(gaps[i] * Math.sqrt(T)).toBeGreaterThan(1 / 4);
    expect(slope(horizons, (_, i) => gaps[i])).toBeCloseTo(-0.503, 3);
    expect(slope(horizons, (T) => gap(1, T))).toBeCloseTo(-0.98, 2);
  });

  test("sgd-inverse-time: c = 1 gives σ²/(2μt), c > 1/2 gives 1/t, c = 1/2 gives (ln t)/t and c = 0.1 gives t^−0.2", () => {
    const error = (c, T) => moments(1, (t) => c / t, T).last;
    for (const T of [1, 2, 10, 100]) expect(error(1, T) / 2).toBeCloseTo(1 / (2 * T), 12);
    expect(1000 * error(2, 1000)).toBeCloseTo(4 / 3, 2);
    expect((1000 * error(0.5, 1000) - 250 * error(0.5, 250)) / Math.log(4)).toBeCloseTo(1 / 4, 2);
    expect(slope([256, 512, 1024], (T) => error(0.1, T))).toBeCloseTo(-0.2, 3);
  });

  test("minibatch-linear: with no noise at the minimiser the rate is linear after all", () => {
    // Each example is u²/2 or v²/2, so all share the minimiser 0; μ = 1/2 and L = 1.
    const [random, x] = [createRandom(1), Float64Array.of(1, 1)];
    const rule = sgd.create({}, [2]);
    for (let t = 0; t < 200; t++) {
      const example = random.integer(0, 1);
      rule.step(
        x,
        x.map((xi, i) => (i === example ? xi : 0)),
        0.5,
      );
    }
    expect(Math.hypot(...x) ** 2).toBeLessThan(2 * (1 - 0.5 / 2) ** 200);
  });
});
