import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { fitMatchers } from "../../src/vitest/fit-matchers.js";

expect.extend(fitMatchers);
const losses = Array.from({ length: 50 }, (_, i) => 0.3 + 2 / (i + 1));

test("the true law passes, from an array or a file", async () => {
  await expect(losses).toDecayAs({ law: "power", exponent: -1, floor: { max: 0.31 } });
  await expect(losses).not.toDecayAs({ law: "linear" });
  const path = fileURLToPath(new URL("../fixtures/loss-logs/train_log.jsonl", import.meta.url));
  await expect(path).toDecayAs({ law: "linear", factor: 0.96 });
});

test("a wrong law or figure fails, showing the fit", async () => {
  await expect(expect(losses).toDecayAs({ law: "linear" })).rejects.toThrow(/power law/);
  await expect(expect(losses).toDecayAs({ law: "power", exponent: -2 })).rejects.toThrow(/exponent +-1/);
  await expect(expect(losses).toDecayAs({ law: "power", exponet: -2 })).rejects.toThrow('Did you mean "exponent"?');
});

test.each([[[-3, -2]], ["-2"], [{}], [{ mx: -2 }], [{ min: 0, max: -2 }], [Number.NaN], [null]])(
  "%j is no range, and fails either way",
  async (exponent) => {
    await expect(expect(losses).toDecayAs({ law: "power", exponent })).rejects.toThrow("{ min, max }");
    await expect(expect(losses).not.toDecayAs({ law: "power", exponent })).rejects.toThrow("{ min, max }");
  },
);

test("an undecided log fails either way", async () => {
  const line = losses.map((_, i) => 10 - i / 100);
  await expect(expect(line).toDecayAs({ law: "linear" })).rejects.toThrow(/to tell/);
  await expect(expect(line).not.toDecayAs({ law: "linear" })).rejects.toThrow(/to tell/);
});
