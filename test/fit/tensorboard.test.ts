import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { fitLog } from "../../src/fit/index.js";

const FOLDER = "test/fixtures/loss-logs/tensorboard";
const FILE = `${FOLDER}/pytorch/events.out.tfevents.1700000000.host`;

test.each([
  [FILE, undefined, "Loss/train", 40, 0.5],
  [`${FOLDER}/pytorch`, "Loss/test", "Loss/test", 10, 1.5],
  [`${FOLDER}/keras`, undefined, "train/epoch_loss", 40, 0.5],
  [FOLDER, "keras - validation/epoch_loss", "keras - validation/epoch_loss", 40, 1.5],
])("%s %s", async (path, wanted, column, points, floor) => {
  const fit = await fitLog(path, { column: wanted });
  expect(fit).toMatchObject({ column, points, stepColumn: "step", law: "power", floor: expect.closeTo(floor, 3) });
});

test("a folder of several runs lists them, and one with none says so", async () => {
  await expect(fitLog(FOLDER)).rejects.toThrow(/"keras - train\/epoch_loss".*"pytorch - Loss\/train"/s);
  await expect(fitLog("test/fit")).rejects.toThrow("no TensorBoard event files");
});

test.each(["/", "_"])("add_scalars under a title that names both phases, joined by %s", async (joint) => {
  const folder = mkdtempSync(join(tmpdir(), "ratecheck-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const phase of ["train", "validation"])
    cpSync(`${FOLDER}/keras/${phase}`, join(folder, `Training vs. Validation Loss${joint}${phase}`), {
      recursive: true,
    });
  expect((await fitLog(folder)).floor).toBeCloseTo(0.5, 3);
});

test("a last record that is half written is left out, and damage is named", async () => {
  const bytes = readFileSync(FILE);
  const fit = await fitLog(Readable.from([bytes.subarray(0, -7)]));
  expect([fit.points, fit.leftOut]).toEqual([40, { "cut short": 1 }]);
  await expect(fitLog(Readable.from([Buffer.from(bytes).fill(255, 900, 1000)]))).rejects.toThrow("damaged");
});
