import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { fitDecay, fitLog } from "../../src/fit/index.js";
import { createRandom } from "../../src/math/random.js";
import { describeDecay } from "../../src/report/decay-text.js";

function noisy(rows, law, size = 0.005) {
  const { normal } = createRandom(3);
  return Array.from({ length: rows }, (_, i) => law(i + 1) * (1 + size * normal()));
}
const table = (header, losses, rate) =>
  Readable.from([`${header}\n${losses.map((loss, i) => `${i + 1},${loss},${rate?.(i + 1) ?? ""}`).join("\n")}\n`]);
const staged = noisy(600, (t) => (t <= 400 ? 1 + 3 / Math.sqrt(t) : 0.8 + 0.2 * 0.97 ** (t - 400)));

test.each([
  ["the learning rate goes from 0.1 to 0.01", (t) => (t <= 400 ? 0.1 : 0.01)],
  ["the loss steps down", undefined],
])("each stretch is fitted where %s", async (cause, rate) => {
  const fit = await fitLog(table("step,loss,lr", staged, rate), { target: 0.5 });
  expect(fit.stretches).toMatchObject([
    { law: "power", steps: [1, 400], exponent: expect.closeTo(-0.5, 1), floor: expect.closeTo(1, 1) },
    { law: "linear", steps: [401, 600], factor: expect.closeTo(0.97, 2), cause },
  ]);
  expect(fit).toMatchObject({ law: "linear", floor: expect.closeTo(0.8, 2), points: 600, steps: [1, 600] });
  expect(describeDecay(fit)).toMatch(new RegExp(`2 stretches.*Steps 1 to 400.*Steps 401 to 600.*${cause}`, "s"));
  const [{ x }, ...curves] = fit.plots[0].series;
  expect([x[0], Math.round(x.at(-1)), curves.length]).toEqual([1, 600, 2]);
});

test("a drop that the noise half hides is found by the learning rate, and one that changes nothing is passed over", async () => {
  const rate = (t) => (t <= 400 ? 0.1 : 0.01);
  const dropping = (drop) =>
    fitLog(
      table(
        "step,loss,lr",
        noisy(600, (t) => 1 + 3 / Math.sqrt(t) - (t > 400 ? drop : 0), 0.02),
        rate,
      ),
    );
  expect((await dropping(0.04)).stretches).toHaveLength(2);
  expect((await dropping(0)).stretches).toBeUndefined();
});

test("a cosine schedule is fitted in stages, unless one law holds throughout", async () => {
  const rate = (t) => 0.05 * (1 + Math.cos((Math.PI * t) / 600));
  const annealed = await fitLog(
    table(
      "step,loss,lr",
      noisy(600, (t) => 1 + 3 / Math.sqrt(t) + 5 * rate(t), 0.001),
      rate,
    ),
  );
  expect(annealed.stretches.map(({ steps }) => steps[0])).toEqual([1, 301, 478]);
  const lawful = await fitLog(
    table(
      "step,loss,lr",
      noisy(600, (t) => 1 + 3 / Math.sqrt(t)),
      rate,
    ),
  );
  expect([lawful.law, lawful.stretches]).toEqual(["power", undefined]);
});

test.each([
  ["a logarithm", (t) => 7 - 0.5 * Math.log(t)],
  ["a straight line", (t) => 7 - 0.002 * t],
  ["a fall that quickens", (t) => 7 - 1e-6 * t * t],
])("no floor below zero is offered for %s", (_, law) => {
  const fit = fitDecay(noisy(1000, law));
  expect(fit.law).toBe("undecided");
  for (const { floor, intervals } of fit.candidates ?? []) expect(Math.min(floor, ...intervals.floor)).toBe(0);
});

test("a floor of zero has an interval that stops there, and an objective's floor may be negative", async () => {
  const fit = fitDecay(noisy(500, (t) => 3 / Math.sqrt(t), 0.02));
  expect([fit.law, fit.intervals.floor[0]]).toEqual(["power", 0]);
  const objective = await fitLog(
    table(
      "iter,objective,note",
      noisy(200, (t) => -1 + 9 * t ** -0.3, 0),
    ),
  );
  expect(objective.floor).toBeCloseTo(-1, 2);
});
