import { describe, expect, test } from "vitest";
import { MeanTest } from "../../src/math/mean-test.js";
import { createRandom } from "../../src/math/random.js";
import { plainSpec } from "../../src/problems/spec.js";
import { buildRandomProblem } from "../../src/problems/stochastic/build.js";

const build = (name, sampling = {}) =>
  buildRandomProblem({
    ...plainSpec(name, "quadratic"),
    sampling: { noise: 1, law: "gaussian", terms: 10, ...sampling },
  });
const ORIGIN = new Float64Array(1);
const draws = (count, draw) => Array.from({ length: count }, draw);
const meanSquare = (values) => values.reduce((sum, value) => sum + value * value, 0) / values.length;

describe("oracles", () => {
  test("a sample holds its noise fixed, with values that match its gradients", () => {
    const oracle = build("stochastic-smooth-convex").oracle(createRandom(1));
    const batch = oracle.sample();
    const at = (u) => Float64Array.of(u);
    expect(batch.gradient(at(2))[0] - batch.gradient(ORIGIN)[0]).toBeCloseTo(2, 12);
    expect((batch.value(at(3)) - batch.value(at(1))) / 2).toBeCloseTo(batch.gradient(at(2))[0], 12);
    expect(oracle.gradient(ORIGIN)).not.toEqual(oracle.gradient(ORIGIN));
  });

  test.each([
    ["stochastic-smooth-convex", false, 4, 1 / 4],
    ["stochastic-smooth-convex", false, 1000, 1 / 1000],
    ["finite-sum-smooth-convex", false, 5, 1 / 5],
    ["finite-sum-smooth-convex", true, 5, (1 / 5) * (5 / 9)],
  ])("minibatch-variance: %s, reshuffled %s, batches of %d", (name, reshuffle, size, variance) => {
    const oracle = build(name).oracle(createRandom(1), reshuffle);
    expect(meanSquare(draws(20_000, () => oracle.sample(size).gradient(ORIGIN)[0])) / variance).toBeCloseTo(1, 1);
  });

  test("rule-sgd: reshuffling visits each example once an epoch, in a new order", () => {
    const oracle = build("finite-sum-smooth-convex").oracle(createRandom(1), true);
    const terms = draws(10, (_, i) => oracle.term(i).gradient(ORIGIN)[0]);
    const epoch = () => draws(10, () => terms.indexOf(oracle.sample().gradient(ORIGIN)[0]));
    const [first, second] = [epoch(), epoch()];
    for (const order of [first, second]) expect(order.toSorted()).toEqual([...terms.keys()]);
    expect(first).not.toEqual(second);
  });

  test("rule-minibatch: an epoch is split into batches, the last of them short", () => {
    const oracle = build("finite-sum-smooth-convex").oracle(createRandom(1), true);
    for (let epoch = 0; epoch < 3; epoch++) {
      expect([4, 4, 2].reduce((sum, size) => sum + size * oracle.sample(4).gradient(ORIGIN)[0], 0)).toBeCloseTo(0, 12);
    }
  });

  test("a batch size or an index that makes no sense is refused", () => {
    const oracle = build("finite-sum-smooth-convex").oracle(createRandom(1));
    for (const size of [0, 2.5, Number.NaN, 1e9]) expect(() => oracle.sample(size)).toThrow(/batch size must be/);
    for (const index of [-1, 10, 0.5]) expect(() => oracle.term(index)).toThrow(/numbered from 0 to 9/);
  });
});

describe("the sequential test", () => {
  const rejections = (alpha, sample, trials = 1000) => {
    const random = createRandom(1);
    return draws(trials, () => {
      const meanTest = new MeanTest(alpha);
      while (meanTest.count < 300 && !meanTest.rejected) meanTest.add(sample(random));
      return meanTest.rejected;
    }).filter(Boolean).length;
  };

  test.each([
    ["chi-square", (random) => random.normal() ** 2],
    ["log-normal", (random) => Math.exp(2 * random.normal() - 2)],
    ["a rare spike", (random) => (random.uniform() < 0.01 ? 100 : 0)],
    ["a rare zero, which makes a t-test confident and wrong", (random) => (random.uniform() < 0.02 ? 0 : 1 / 0.98)],
  ])("with mean 1 it errs at most α of the time over 300 looks: %s", (_, sample) => {
    expect(rejections(0.05, sample)).toBeLessThanOrEqual(50);
  });

  test("it rejects a mean of 3, and a sample that is not finite", () => {
    expect(rejections(1e-9, (random) => 3 * random.normal() ** 2, 100)).toBe(100);
    for (const sample of [Number.NaN, Infinity]) expect(rejections(1e-9, () => sample, 1)).toBe(1);
  });
});
