import { readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { check, merge } from "ratecheck";
import { describe, expect, test } from "vitest";
import { joinShards } from "../../src/contract/shards.js";
import { descentSource, project, ROOT } from "../cli/project.js";

const SUBJECTS = `export default [${descentSource("right")}, ${descentSource("wrong", 2.5)}];`;
const QUICK = { only: ["bound"], runs: 5, steps: 4, seeds: 3, workers: 1 };
const stored = (path) => JSON.parse(readFileSync(path, "utf8"));
const shardsOf = (target, count, options = {}) =>
  Promise.all(
    Array.from({ length: count }, (_, i) => check(target, { ...QUICK, ...options, shard: { index: i + 1, count } })),
  );

test("a campaign merged elsewhere equals a single run, and its counterexample replays", async () => {
  const [here, there] = [project({ "my opt.ts": SUBJECTS }), project({ "my opt.ts": SUBJECTS })];
  const args = ["check", "--only", "bound", "--runs", "1001", "--steps", "4", "--workers", "1", "my opt.ts"];
  const [whole, ...shards] = await Promise.all([
    here.ratecheck(...args, "--results", "whole.json"),
    ...[1, 2, 3].map((i) => here.ratecheck(...args, `--shard=${i}/3`, "--results", `parts/${i}/shard.json`)),
  ]);
  // The first shard has one random run of the wrong subject, which may or may not break it.
  expect(shards.slice(1).map(({ status }) => status)).toEqual([0, 1]);
  const merged = await there.ratecheck("merge", here.path("parts"), "--results", "merged.json");
  expect([merged.status, merged.stdout]).toEqual([1, whole.stdout]);
  expect(stored(there.path("merged.json"))).toEqual({ ...stored(here.path("whole.json")), command: args });
  const file = ".ratecheck/wrong-bound-claim-1.json";
  expect(merged.stdout).toContain(`replay ${file} 'my opt.ts'`);
  expect((await there.ratecheck("replay", file, "my opt.ts")).status).toBe(1);

  const clobbering = await here.ratecheck("merge", "parts", "--results", "parts/1/shard.json");
  expect([clobbering.status, clobbering.stderr]).toEqual([2, expect.stringContaining("is one of the shards")]);
});

test("a config's subject with a built-in's name is not replayed as the built-in", async () => {
  const [here, there] = [project({ "ratecheck.config.ts": `export default ${descentSource("gd", 2.5)};` }), project()];
  await here.ratecheck("check", "--only", "bound", "--steps", "4", "--shard", "1/1", "--results", "1.json");
  const { findings } = (await there.ratecheck("merge", here.path("1.json"), "--json")).json();
  expect(stored(there.path(findings[0].file)).builtIn).toBe(false);
});

test("a merged curve has the figures, the plot and the one certificate of a single run", async () => {
  const [here, there] = [project(), project()];
  const args = ["worst-case", "gd", "--class", "smooth-convex", "--steps", "1..3"];
  await Promise.all([
    here.ratecheck(...args, "--results", "whole.json"),
    ...[1, 2].map((i) => here.ratecheck(...args, "--shard", `${i}/2`, "--results", `${i}.json`)),
  ]);
  const merged = await there.ratecheck("merge", here.path("2.json"), here.path("1.json"), "--json", "--results", "m");
  expect(stored(there.path("m"))).toEqual(stored(here.path("whole.json")));
  expect(stored(there.path("m")).findings[2].plots[0].series[0].x).toEqual([1, 2, 3]);
  const { upper, certificate } = merged.json();
  expect(upper).toEqual([1 / 6, 1 / 10, 1 / 14].map((exact) => expect.closeTo(exact, 6)));
  expect(stored(there.path(certificate))).toEqual(stored(here.path(certificate)));
});

test("the library merges any number of shards, in any order, even more than there are jobs", async () => {
  const options = { claim: { class: "smooth-convex", bound: "L R^2 / (5 t + 2)" } };
  const whole = await check("gd", { ...QUICK, ...options });
  expect(whole.findings).toMatchObject([{ verdict: "refuted" }]);
  for (const count of [1, 2, 5]) expect(await merge((await shardsOf("gd", count, options)).reverse())).toEqual(whole);
});

describe("merge refuses, by name,", () => {
  const part = (index, own = {}) => ({
    path: `${index}.json`,
    shard: { index, count: 3, run: "a", total: 4, ...own },
    items: index === 1 ? [0, 3] : [index - 1],
  });
  test.each([
    ["Missing shards: 2/3.", [part(1), part(3)]],
    ["and 999999989 more", [part(1, { count: 1e9 })]],
    ["2.json and copy.json are both shard 2/3", [part(1), part(2), { ...part(2), path: "copy.json" }, part(3)]],
    ["1.json is from another run", [part(1, { run: "b" }), part(2), part(3)]],
    ["1.json is shard 1/2, but", [part(1, { count: 2 }), part(2), part(3)]],
    ["2.json is partial", [part(1), { ...part(2), partial: true }, part(3)]],
    ["3.json is damaged", [part(1), part(2), { ...part(3), items: [] }]],
    ["4.json is damaged", [part(1), part(2), part(4)]],
    ["whole.json is not a shard", [part(1), { path: "whole.json", items: [] }]],
    ["no results", []],
  ])("%s", (message, parts) => {
    expect(joinShards([part(3), part(1), part(2)])).toEqual([0, 1, 2, 3]);
    expect(() => joinShards(parts)).toThrow(message);
  });

  test("a shard with other options", async () => {
    const claim = { class: "smooth-convex", bound: "0" };
    const [[first], [, second]] = [await shardsOf("gd", 2, { claim }), await shardsOf("gd", 2, { claim, runs: 6 })];
    await expect(merge([first, second])).rejects.toThrow("shards[1] is from another run");
  });
});

const SAMPLES = `${ROOT}/test/fixtures/formats/shards-v1`;

test("shards of format version 1 merge", async () => {
  expect(await merge([SAMPLES])).toMatchObject({ findings: [{ id: "1-steps" }, { id: "2-steps" }] });
});

test("a damaged shard gives an InputError or a result", async () => {
  const { path } = project();
  const text = readFileSync(`${SAMPLES}/1.json`, "utf8");
  const values = [...text.matchAll(/(?<=":)(?:"[^"]*"|[\d.]+|true|\[[^[\]]*\])/g)];
  const replacement = fc.constantFrom("null", "-1", "0", "1e300", "2", '""', "[]", "{}", "[1,2]", "true", "");
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...values), replacement, async ({ index, 0: old }, value) => {
      writeFileSync(path("1.json"), text.slice(0, index) + value + text.slice(index + old.length));
      await merge([path("1.json"), `${SAMPLES}/2.json`]).catch(({ name }) => expect(name).toBe("InputError"));
    }),
    { seed: 1, numRuns: 200 },
  );
});
