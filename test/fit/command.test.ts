import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const SAMPLES = "test/fixtures/loss-logs";
const run = (args, input) => spawnSync(process.execPath, ["dist/cli.js", "fit", ...args], { encoding: "utf8", input });

test("it reads standard input, and prints one JSON object", () => {
  const { stdout, status } = run(["-", "--json"], readFileSync(join(SAMPLES, "keras_csvlogger_appended.csv")));
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    law: "linear",
    factor: expect.closeTo(0.98, 5),
    floor: expect.closeTo(0.2, 5),
    leftOut: { "repeated header": 1 },
  });
});

test("it marks a forecast as an extrapolation, and draws the plot", () => {
  const folder = mkdtempSync(join(tmpdir(), "ratecheck-fit-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { stdout } = run([
    join(SAMPLES, "keras_csvlogger.csv"),
    "--target",
    "0.303",
    "--plot",
    join(folder, "loss.png"),
  ]);
  expect(stdout).toMatch(/0\.303 at step 666.*extrapolation/);
  expect(readFileSync(join(folder, "loss.png"), "latin1").slice(1, 4)).toBe("PNG");
});

test("it asks which loss is meant", () => {
  const { stderr, status } = run([join(SAMPLES, "wandb_export.csv")]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/--column.*nesterov.*baseline/s)]);
});
