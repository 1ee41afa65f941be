import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { conclude } from "../../src/run/conclude.js";
import { descentSource, project } from "../cli/project.js";

const convex = ["--class", "smooth-convex"];

test("a file's worst case is proved, saved and replayed, until the code changes", async () => {
  const { ratecheck, path } = project({ "mine.mjs": `export default ${descentSource("mine")}` });
  const run = await ratecheck("worst-case", "mine.mjs", ...convex, "--steps", "10", "--json");
  const { upper, lower, certificate } = run.json();
  expect([run.status, upper, lower]).toEqual([0, expect.closeTo(1 / 42, 9), expect.closeTo(1 / 42, 9)]);
  expect((await ratecheck("replay", certificate, "--json")).json().verdict).toBe("certified");
  writeFileSync(path("mine.mjs"), `export default ${descentSource("mine", 0.999)}`);
  expect(await ratecheck("replay", certificate, "mine.mjs")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("other coefficients"),
  });
});

test("the shards of a curve join into one plot", async () => {
  const { ratecheck, path } = project();
  const parts = [];
  for (const i of [1, 2]) {
    await ratecheck("worst-case", "gd", ...convex, "--steps", "1..4", "--shard", `${i}/2`, "--results", `${i}.json`);
    parts.push(JSON.parse(readFileSync(path(`${i}.json`), "utf8")));
  }
  expect(parts[0].shard.run).toBe(parts[1].shard.run);
  const ordered = [];
  for (const { shard, findings } of parts)
    for (const [k, position] of shard.order.entries()) ordered[position] = findings[k];
  const plots = conclude(ordered).flatMap(({ plots }) => plots ?? []);
  expect(plots).toHaveLength(1);
  expect(plots[0].series[0]).toMatchObject({
    x: [1, 2, 3, 4],
    y: [6, 10, 14, 18].map((d) => expect.closeTo(1 / d, 8)),
  });
});

test("a solve that stays open says so and fails, and bad input changes no file", async () => {
  const source = `export default ${descentSource("mine")}`;
  const { ratecheck, path } = project({ "mine.mjs": source });
  const open = await ratecheck(
    "worst-case",
    "fista",
    "--class",
    "composite-smooth-convex",
    "--steps",
    "2",
    "--start",
    "gap",
  );
  expect([open.status, open.stdout]).toEqual([1, expect.stringContaining("nothing is certified")]);
  expect(
    (await ratecheck("worst-case", "mine.mjs", ...convex, "--steps", "2", "--certificate", "mine.mjs")).status,
  ).toBe(2);
  expect(readFileSync(path("mine.mjs"), "utf8")).toBe(source);
});
