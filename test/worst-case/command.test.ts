import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { descentSource, project } from "../cli/project.js";

const convex = ["--class", "smooth-convex"];

test("a file's worst case is proved, saved and replayed, until the code changes", async () => {
  const { ratecheck, path } = project({ "mine.mjs": `export default ${descentSource("mine")}` });
  const run = await ratecheck("worst-case", "mine.mjs", ...convex, "--steps", "10", "--json");
  const { upper, lower, certificate } = run.json();
  expect([run.status, upper, lower]).toEqual([0, expect.closeTo(1 / 42, 9), expect.closeTo(1 / 42, 9)]);
  const other = await ratecheck("worst-case", "mine.mjs", ...convex, "--steps", "10", "--iterate", "best", "--json");
  expect(other.json().certificate).not.toBe(certificate);
  expect((await ratecheck("replay", certificate, "--json")).json().verdict).toBe("certified");
  writeFileSync(path("mine.mjs"), `export default ${descentSource("mine", 0.999)}`);
  expect(await ratecheck("replay", certificate, "mine.mjs")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("other coefficients"),
  });
});

test("a solve that stays open says so and fails, and bad input changes no file", async () => {
  const source = `export default ${descentSource("mine")}`;
  const { ratecheck, path } = project({ "mine.mjs": source });
  // With κ = 1e4 the start may lie so far out that the solver's rounding stops it early.
  const hard = "--class composite-smooth-strongly-convex --mu 1e-4 --steps 5 --start gap --hyper learningRate=0.01";
  const open = await ratecheck("worst-case", "proximal-gradient", ...hard.split(" "));
  expect([open.status, open.stdout]).toEqual([1, expect.stringMatching(/did not close its gap: .* from \d.* to \d/)]);
  expect(
    (await ratecheck("worst-case", "mine.mjs", ...convex, "--steps", "2", "--certificate", "mine.mjs")).status,
  ).toBe(2);
  expect(readFileSync(path("mine.mjs"), "utf8")).toBe(source);
});
