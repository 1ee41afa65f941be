import { readFileSync, writeFileSync } from "node:fs";
import { fc } from "@fast-check/vitest";
import { exitStatus, gate, InputError } from "ratecheck";
import "ratecheck/vitest";
import { describe, expect, test } from "vitest";
import { lion, sam, scheduleFree } from "../../examples/gate/optimizers.js";
import { descentSource, project, ROOT } from "../cli/project.js";
import { descent, TIGHT } from "../core/subjects.js";
import { altered, quick, scaledRate } from "./changes.js";
import recorded from "./version-1-subjects.js";

describe("the baseline file", () => {
  test("a version 1 baseline still matches the code that made it", async () => {
    const baseline = `${ROOT}test/fixtures/formats/v1.baseline.json`;
    const { findings } = await gate(recorded, { ...quick, baseline });
    expect(findings.map(({ change }) => change)).toEqual(recorded.map(() => "unchanged"));
  });

  test("is not compared with the default target when the matcher is given none", async () => {
    const gating = expect(undefined).toPassGate({ baseline: project().path("b.json") });
    await expect(gating).rejects.toThrow("toPassGate needs a subject");
  });

  test("new and vanished subjects fail until accepted, and unchanged records keep their text", async () => {
    const baseline = project().path("b.json");
    await gate([lion, sam], { ...quick, baseline, update: true });
    const lionRecord = /"name": "lion".*?"scores".*?\n/s.exec(readFileSync(baseline, "utf8"))[0];
    const next = [lion, scheduleFree];
    const changes = async (options) =>
      (await gate(next, { ...quick, baseline, ...options })).findings.map((f) => `${f.change} ${f.verdict}`);
    expect(await changes()).toEqual(["unchanged holds", "new inconclusive", "vanished inconclusive"]);
    expect(await changes({ update: true, subject: "schedule-free" })).toEqual(["new holds"]);
    expect(await changes({ update: true })).toEqual(["unchanged holds", "unchanged holds", "vanished holds"]);
    expect(readFileSync(baseline, "utf8")).toContain(lionRecord);
    await expect(next).toPassGate({ baseline });
    await expect(expect([lion]).toPassGate({ baseline })).rejects.toThrow("Vanished");
  });

  test("a subject that throws exits 2 and keeps its record, while the others are updated", async () => {
    const baseline = project().path("b.json");
    await gate([sam, scheduleFree], { ...quick, baseline, update: true });
    const records = () => JSON.parse(readFileSync(baseline, "utf8")).subjects;
    const before = records();
    const broken = altered(sam, () => {
      throw new Error("no kernel");
    });
    const results = await gate([broken, scaledRate(scheduleFree, 2)], { ...quick, baseline, update: true });
    expect([exitStatus(results), records()[0]]).toEqual([2, before[0]]);
    expect(records()[1]).not.toEqual(before[1]);
  });

  test("an interrupted run neither passes nor updates", async () => {
    const baseline = project().path("b.json");
    const controller = new AbortController();
    const results = await gate([lion, sam], {
      ...quick,
      baseline,
      update: true,
      signal: controller.signal,
      onProgress: () => controller.abort(),
    });
    expect([results.partial, exitStatus(results)]).toEqual([true, 1]);
    expect(() => readFileSync(baseline)).toThrow();
  });

  test("damage gives an InputError or a verdict, and never an update", async () => {
    const baseline = project().path("b.json");
    await gate(descent(), { ...quick, baseline, update: true });
    const text = readFileSync(baseline, "utf8");
    const damage = fc.tuple(fc.nat(text.length), fc.nat(30), fc.constantFrom("", "null", "[]", "-1", '"', "1e999"));
    const property = fc.asyncProperty(damage, async ([at, length, insert]) => {
      const damaged = text.slice(0, at) + insert + text.slice(at + length);
      writeFileSync(baseline, damaged);
      const outcome = await gate(descent(), { ...quick, baseline }).catch((error) => error);
      expect(outcome instanceof InputError || outcome.findings.every(({ error }) => !error)).toBe(true);
      expect(readFileSync(baseline, "utf8")).toBe(damaged);
    });
    await fc.assert(property, { seed: 3, numRuns: 60 });
  });
});

describe("the command", () => {
  test("--update never accepts a refuted claim, and the reports keep names as text", async () => {
    const name = "a|b <img> `@all` ]]>";
    const { ratecheck, path } = project({ "opt.js": `export default ${descentSource(name)};` });
    expect(await ratecheck("gate", "opt.js")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no baseline opt.baseline.json"),
    });
    expect((await ratecheck("gate", "opt.js", "--update")).status).toBe(0);
    const recorded = readFileSync(path("opt.baseline.json"), "utf8");

    writeFileSync(path("opt.js"), `export default ${descentSource(name, 0.9)};`);
    const { status, json } = await ratecheck(
      "gate",
      "opt.js",
      "--update",
      "--json",
      "--junit",
      "j.xml",
      "--markdown",
      "m.md",
    );
    expect([status, json().findings.at(-1).change]).toEqual([1, "regressed"]);
    expect(readFileSync(path("opt.baseline.json"), "utf8")).toBe(recorded);
    expect(readFileSync(path("j.xml"), "utf8")).toMatch(
      /failures="2" errors="0".*classname="a\|b &#60;img&#62; `@all` \]\]&#62;"/s,
    );
    expect(readFileSync(path("m.md"), "utf8")).toContain("| `` a\\|b <img> `@all` ]]> `` | **regressed** |");
  });

  test.each([
    ["--junit", "opt.baseline.json"],
    ["--markdown", "./opt.js"],
    ["--results", "opt.baseline.json"],
  ])("%s may not name %s", async (flag, file) => {
    const files = { "opt.js": `export default ${descentSource("opt")};`, "opt.baseline.json": "{}" };
    const { ratecheck, path } = project(files);
    expect(await ratecheck("gate", "opt.js", flag, file)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`would overwrite ${file}`),
    });
    for (const [name, text] of Object.entries(files)) expect(readFileSync(path(name), "utf8")).toBe(text);
  });

  test.each([
    ['{"format": "ratecheck-baseline", "version": 2, "subjects": []}', "format version 2"],
    ["<<<<<<< HEAD\n{", "damaged"],
  ])("a newer or damaged baseline exits 2 and is left untouched (%#)", async (text, cause) => {
    const { ratecheck, path } = project({ "gd.baseline.json": text });
    expect(await ratecheck("gate", "gd", "--update")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
    expect(readFileSync(path("gd.baseline.json"), "utf8")).toBe(text);
  });
});

test("--only does not hide a refuted claim from --update", async () => {
  const baseline = project().path("b.json");
  const results = await gate({ ...descent(0.9), claims: [TIGHT] }, { ...quick, baseline, update: true });
  expect(results.findings.map(({ verdict }) => verdict)).toEqual(["inconclusive", "refuted"]);
  expect(() => readFileSync(baseline)).toThrow();
});

test("a change is called a change, at the steps where it was seen", async () => {
  const schedule = (least) =>
    `export default { name: "decay", hyper: { learningRate: 0.01 },
      schedule: ({ learningRate }) => (t) => learningRate * Math.max(${least}, 1 / (t + 1)) };`;
  const { ratecheck } = project({ "before.mjs": schedule(0), "after.mjs": schedule(1e-4) });
  const flags = ["--only", "baseline", "--baseline", "b.json"];
  await ratecheck("gate", "before.mjs", ...flags, "--update");
  const { status, stdout } = await ratecheck("gate", "after.mjs", ...flags);
  expect(status).toBe(1);
  expect(stdout).toMatch(/differs from its baseline.*distant steps \(in steps 3162 to 1000000\).*1 changed\./s);
  expect(stdout).not.toMatch(/inconclusive|behaves as/);
});

test("the command that repeats a gate keeps its options", async () => {
  const { ratecheck } = project({ "a.mjs": 'export default { name: "a", equations: "x = x - learningRate * g" };' });
  const flags = ["--seed", "3", "--subject", "a", "--only", "state,baseline", "--runs", "2", "--baseline", "b.json"];
  const { json } = await ratecheck("gate", "a.mjs", ...flags, "--update", "--json");
  expect(json().command).toEqual(["gate", "a.mjs", ...flags]);
});
