import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { AUDIT_FORMAT } from "../../src/audit/baseline.js";
import { readStored } from "../../src/contract/stored.js";
import { auditTable } from "../../src/report/audit-table.js";
import { project, ROOT } from "../cli/project.js";

const rule = (name, factor) =>
  `{ name: "${name}", hyper: { learningRate: 0.1 }, create: () => ({ step: (x, g, rate) => x.set(x.map((xi, i) => xi - ${factor} * rate * g[i])) }) }`;
const file = (...rules) => `export default [${rules}];`;
const faults = ({ findings }) =>
  findings
    .filter(({ verdict, known }) => !known && /refuted|inconclusive/.test(verdict))
    .map(({ subject, check }) => `${subject} ${check}`);

test("a baseline lets known findings pass, fails on a change, and reports a waiver that is no longer needed", async () => {
  const { ratecheck, path } = project({ "all.mjs": file(rule("sound", 1), rule("climbs", -1)) });
  const audit = (...flags) => ratecheck("audit", "all.mjs", "--workers", "1", ...flags);
  const first = await audit("--json", "--junit", "junit.xml", "--markdown", "summary.md");
  expect([first.status, faults(first.json())]).toEqual([1, ["climbs descent"]]);
  expect(readFileSync(path("junit.xml"), "utf8")).toContain('failures="1"');
  expect(readFileSync(path("summary.md"), "utf8")).toMatch(/climbs ` \| .*✗/);

  const recorded = await audit("--update", "--waive", "climbs/descent/descends", "--reason", "It maximises.");
  expect([recorded.status, recorded.stdout]).toEqual([0, expect.stringContaining("0 new findings, 1 waived.")]);

  writeFileSync(path("all.mjs"), file(rule("sound", 1), rule("climbs", 1)));
  const mended = await audit();
  expect(mended.status).toBe(1);
  expect(mended.stdout).toMatch(/✗ climbs +baseline.*\n +Changed/);
  expect(mended.stdout).not.toContain("✗ sound");
  expect(mended.stdout).toContain('its waiver ("It maximises.") is not needed');

  writeFileSync(path("all.mjs"), file(rule("sound", 1)));
  const shard = await audit("--shard", "1/1", "--json");
  expect([shard.status, faults(shard.json())]).toEqual([1, ["climbs baseline"]]);
  expect((await audit("--update")).status).toBe(0);
  expect(readFileSync(path("all.audit.json"), "utf8")).not.toContain("climbs");
});

test.each([
  [["holds", "holds"], "✓"],
  [["holds", "skipped", "holds"], "2/3"],
  [["skipped"], "·"],
  [["refuted", "skipped"], "✗"],
])("a column of %j is marked %s", (verdicts, mark) => {
  const findings = verdicts.map((verdict, k) => ({ subject: "a", check: "setting", id: `${k}`, verdict, details: [] }));
  expect(auditTable(findings).rows[0].cells.at(-1)).toBe(mark);
});

test("bad input is refused by name", async () => {
  const { ratecheck } = project({ "all.mjs": file(rule("sound", 1)) });
  const cases = [
    [["missing.py"], "There is no file missing.py"],
    [["notes and more"], "is not a Python module"],
    [["all.mjs", "--baseline", "none.json"], "There is no baseline none.json"],
    [["all.mjs", "--waive", "sound/descent"], "--waive and --reason go together"],
    [["all.mjs", "--update", "--shard", "1/2"], "A shard cannot write the baseline"],
  ];
  for (const [args, words] of cases) {
    expect(await ratecheck("audit", ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
  }
});

test("the gate records a sound subject though another is refuted", async () => {
  const { ratecheck, path } = project({ "all.mjs": file(rule("sound", 1), rule("climbs", -1)) });
  expect((await ratecheck("gate", "all.mjs", "--update", "--workers", "1")).status).toBe(1);
  expect(JSON.parse(readFileSync(path("all.baseline.json"), "utf8")).subjects.map(({ name }) => name)).toEqual([
    "sound",
  ]);
});

test("a version 1 baseline opens", async () => {
  const { subjects } = await readStored(`${ROOT}test/fixtures/formats/audit-v1.json`, AUDIT_FORMAT);
  expect(subjects[0].findings["descent/descends"].waived).toBe("It maximises.");
});
