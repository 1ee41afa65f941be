import { expect, test } from "vitest";
import { geometricHeading } from "../../src/checks/sampling/trend.js";

const headingOf = (errorAt, boundAt) =>
  geometricHeading(
    [8, 16, 32, 64, 128].map((t) => ({ t, value: errorAt(t), bound: boundAt(t) })),
    boundAt,
  );

test.each([
  ["a smaller factor", (t) => 5 * 0.799 ** t],
  ["a smaller factor, which wins only past underflow", (t) => 1e9 * 0.7999 ** t],
  ["a smaller factor with a power of t in front", (t) => 5 * t ** 0.1 * 0.79 ** t],
])("an error of 0.8^t is heading past a bound with %s", (_, boundAt) => {
  expect(headingOf((t) => 0.8 ** t, boundAt).logFactor).toBeCloseTo(Math.log(0.8), 5);
});

test.each([
  ["the same factor", (t) => 0.8 ** t, (t) => 2 * 0.8 ** t],
  ["the same power of t in front", (t) => t ** 2 * 0.8 ** t, (t) => (t + 50) ** 2 * 0.8 ** t],
  ["a floor", (t) => 0.8 ** t, (t) => 1e9 * 0.79 ** t + 1e-9],
  ["a slower term that is still hidden", (t) => 0.8 ** t, (t) => 1e9 * 0.79 ** t + 0.8 ** t],
])("and not past one with %s", (_, errorAt, boundAt) => {
  expect(headingOf(errorAt, boundAt)).toBeUndefined();
});
