import { describe, expect, test } from "vitest";
import { fitDecay } from "../../src/fit/index.js";
import { createRandom } from "../../src/math/random.js";
import { correlatedNoise, judgeFit, simulateLog } from "./simulate.js";

function log(rows, law, size = 0, rho = 0, seed = 7) {
  const noise = correlatedNoise(createRandom(seed), rho);
  return Array.from({ length: rows }, (_, i) => law(i + 1) * (1 + size * noise()));
}

describe.each([0, 0.01])("with noise %d", (size) => {
  test.each([
    ["negative values", 300, (t) => -5 + 30 / t, -1, -5],
    ["a flat warm-up", 1000, (t) => (t <= 50 ? 3 : 0.05 + 3 / t ** 0.5), -0.5, 0.05],
    ["a clock that starts after the warm-up", 1000, (t) => (t <= 100 ? 3 : 0.1 + 3 / (t - 100)), -1, 0.1],
    ["a shifted clock", 1000, (t) => 0.05 + 20 * (t + 30) ** -0.7, -0.7, 0.05],
    ["spikes", 1000, (t) => (0.5 + 3 * t ** -0.5) * (t % 217 === 0 ? 30 : 1), -0.5, 0.5],
    ["three decimal places", 2000, (t) => Number((0.3 + 2 / t).toFixed(3)), -1, 0.3],
    ["huge values", 200, (t) => 1e200 / t, -1, undefined],
  ])("a power law with %s", (_, rows, law, exponent, floor) => {
    const fit = fitDecay(log(rows, law, size));
    expect(fit.law).toBe("power");
    expect(fit.exponent).toBeCloseTo(exponent, 1);
    if (floor !== undefined) expect(Math.abs(fit.floor - floor)).toBeLessThan(0.02);
  });

  test.each([
    ["a rising warm-up", 1000, (t) => (t <= 100 ? 2 + t / 100 : 0.5 + 2.5 * 0.99 ** (t - 100)), 0.99],
    ["underflow to zero", 1500, (t) => 0.5 ** t, 0.5],
    ["a long stay on its floor", 2000, (t) => Number((0.3 + 2 * 0.98 ** t).toFixed(4)), 0.98],
  ])("a linear law with %s", (_, rows, law, factor) => {
    const fit = fitDecay(log(rows, law, size));
    expect(fit.law).toBe("linear");
    expect(Math.log(fit.factor) / Math.log(factor)).toBeCloseTo(1, 1);
  });

  test.each([
    ["faster", "Newton's method", 9, (t) => 0.9 ** (2 ** t)],
    ["faster", "exp(−t²)", 200, (t) => 0.3 + Math.exp(-3e-4 * t * t)],
    ["stalled", "a constant", 300, () => 2.3],
    ["stalled", "a fall that stops dead", 300, (t) => Math.max(0.05, 1 / t)],
    ["diverging", "growth", 200, (t) => 1.05 ** t],
    ["diverging", "overfitting", 300, (t) => 1 / t + 0.002 * t],
    ["diverging", "a late explosion", 300, (t) => (t < 296 ? 1 / t : 10 ** (t - 295))],
    ["diverging", "NaN to the end", 300, (t) => (t < 200 ? 1 / t : Number.NaN)],
    ["undecided", "a cliff to exactly zero", 600, (t) => (t > 400 ? 0 : 0.5 + 3 * t ** -0.4)],
    ["undecided", "a straight line", 300, (t) => 10 - 0.01 * t],
    ["undecided", "1/log t", 3000, (t) => 3 / Math.log(t + 1)],
    ["undecided", "1/log² t", 500, (t) => 0.2 + 5 / Math.log(t + 3) ** 2],
    ["undecided", "exp(−√t)", 1000, (t) => 0.1 + Math.exp(-0.2 * Math.sqrt(t))],
  ])("%s: %s", (expected, _, rows, law) => {
    const fit = fitDecay(log(rows, law, size));
    expect(fit.law).toBe(expected);
    expect(fit.exponent ?? fit.factor).toBeUndefined();
  });
});

test("a late drop to a level is not said to be still falling", () => {
  const fit = fitDecay(log(3000, (t) => 0.1 + 2 / (1 + Math.exp((t - 2000) / 100)), 0.02));
  expect(fit).toMatchObject({ law: "undecided", notes: [expect.stringMatching(/levels off near 0\.1/)] });
  expect(fitDecay(log(300, (t) => 10 - 0.01 * t, 0.01)).notes[0]).toMatch(/no sign of levelling off/);
});

test("a jump is a spike only if the loss comes back", () => {
  const jumping = (from, to) => fitDecay(log(3000, (t) => 0.5 + 3 * t ** -0.4 + (t > from && t <= to ? 0.6 : 0), 0.02));
  expect(jumping(2970, 3000)).toMatchObject({
    law: "undecided",
    notes: [expect.stringMatching(/jumps at step 2,?971/)],
  });
  for (const from of [2995, 2900, 2700]) expect(jumping(from, 3000).law).toMatch(/undecided|diverging/);
  expect(jumping(2960, 2980).law).toBe("power");
});

test("a late, narrow window cannot tell the two laws apart, and gives both", () => {
  const steps = Array.from({ length: 100 }, (_, i) => 100 + i);
  const fit = fitDecay(
    log(100, (t) => 1 + 100 / (t + 99), 0.005),
    { steps },
  );
  expect(fit.law).toBe("undecided");
  expect(fit.candidates.map(({ law }) => law).sort()).toEqual(["linear", "power"]);
});

test("correlated noise widens the interval", () => {
  const width = (rho) =>
    [1, 2, 3, 4].reduce((sum, seed) => {
      const losses = log(1000, (t) => 0.5 + 2 * 0.995 ** t, 0.01, rho, seed);
      const [low, high] = fitDecay(losses).intervals.factor;
      return sum + high - low;
    }, 0);
  // In theory by √((1 + ρ)/(1 − ρ)), which is 4.4, but an interval under white noise allows for correlation too.
  expect(width(0.9)).toBeGreaterThan(2 * width(0));
});

test("95% intervals hold the truth on nine simulated logs in ten", () => {
  const judged = Array.from({ length: 100 }, (_, i) => {
    const truth = simulateLog(5000 + i);
    return judgeFit(truth, fitDecay(truth.losses, { steps: truth.steps, target: truth.target }));
  });
  for (const key of ["rate", "floor", "target"])
    expect(judged.filter((each) => each[key]).length).toBeGreaterThanOrEqual(90);
});

test("a target is forecast, already reached, or out of reach", () => {
  const losses = log(100, (t) => 0.3 + 2 / t);
  expect(fitDecay(losses, { target: 0.303 }).target).toMatchObject({ step: 667, extrapolated: true });
  expect(fitDecay(losses, { target: 0.51 })).toMatchObject({ reachedAt: 10, target: { extrapolated: false } });
  expect(fitDecay(losses, { target: 0.2 }).target.step).toBe(Infinity);
});

test("bad arguments are named, and good ones are not changed", () => {
  expect(() => fitDecay([3, 2, 1])).toThrow(/Too few points.*3 finite values/);
  expect(() => fitDecay([3, 2, 1], { steps: [1] })).toThrow(/one finite step/);
  const losses = Float64Array.from(log(20, (t) => (t === 5 ? Number.NaN : 1 / t)));
  const before = losses.slice();
  fitDecay(losses);
  expect(losses).toEqual(before);
});

test("an undecided log still says what the loss did", () => {
  const { law, progress } = fitDecay(Array.from({ length: 100 }, (_, i) => 5 - i / 100));
  expect(law).toBe("undecided");
  expect(progress).toMatch(/starts at 5 and averages 4.055 .* step 91. That is 0.1 below .* still falling/);
});
