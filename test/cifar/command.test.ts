import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { project } from "../cli/project.js";
import { batchFiles } from "./sample-data.js";

const SUBJECT = `export default {
  name: "mine",
  create: ({ gain }) => ({ step: (x, g, rate) => g.forEach((value, i) => (x[i] -= gain * rate * value)) }),
};`;
const SHORT = ["cifar", "--data", ".", "--backend", "wasm", "--epochs", "1"];

test("the command trains a subject file, and exits 1 when all its runs diverge", async () => {
  const { ratecheck, path } = project({ ...batchFiles(2), "mine.mjs": SUBJECT });
  const good = await ratecheck(
    ...SHORT,
    "--optimizer",
    "mine.mjs",
    "--hyper",
    "gain=1",
    "--rate",
    "0.1",
    "--results",
    "r.json",
    "--json",
  );
  expect(good.status).toBe(0);
  expect(good.json().runs).toMatchObject([
    { optimizer: "mine", parameters: 131_466, testAccuracy: expect.any(Number) },
  ]);
  expect(JSON.parse(readFileSync(path("r.json"), "utf8"))).toEqual(good.json());
  expect(good.stderr).toMatch(/Back end: wasm on .*\(CPU\)[\s\S]*epoch 1, loss .* left/);

  // The stored command reproduces the run.
  const bad = await ratecheck(...good.json().command, "--hyper", "gain=1e30");
  expect([bad.status, bad.stdout]).toEqual([1, expect.stringContaining("Every run diverged, at 0.1.")]);
});

test.each([
  [["--optimizer", "sgd", "--optimizer", "adam"], "--optimizer may be given only once"],
  [["--rate", "0.5", "higher"], "but not both"],
  [["--rate", "higher", "0.5"], "but not both"],
  [["--results", "mine.mjs/r.json"], "Cannot write"],
])("%j is refused", async (flags, message) => {
  const { status, stderr } = await project({ ...batchFiles(), "mine.mjs": SUBJECT }).ratecheck(...SHORT, ...flags);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});
