import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PAGE_OPENING } from "../../src/report/own-files.js";
import { CLI, project, ROOT, run } from "../cli/project.js";

const SHARDS = join(ROOT, "test", "fixtures", "formats", "shards-v1");
const COUNTEREXAMPLE = ".ratecheck/gd-bound-claim.json";
const FALSE_BOUND = ["check", "gd", "--class", "smooth-convex", "--bound", "0"];

const contentsOf = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), "utf8")]);

/** A flag replaces only a file of its own kind. */
const REPORT = { "out/report.pdf": "/Creator (ratecheck)", "out/report.html": PAGE_OPENING };
const earlierText = (name) =>
  REPORT[name] ?? `{"format": "ratecheck-${name === "c" ? "certificate" : "results"}", "run": "earlier"}`;

// A limit on the size of files fails a write part-way, as a full disk does, and binds root too.
test.skipIf(process.platform === "win32").each([
  ["a counterexample and results", [...FALSE_BOUND, "--results", "r.json"], [COUNTEREXAMPLE, "r.json"]],
  ["a certificate and results", ["merge", SHARDS, "--certificate", "c", "--results", "r.json"], ["c", "r.json"]],
  ["a report", ["report", join(SHARDS, "1.json"), "--out", "out"], ["out/report.pdf", "out/report.html"]],
])("with no room for %s, the earlier files stay whole and no other is left", async (_, args, earlier) => {
  const { folder, ratecheck } = project(Object.fromEntries(earlier.map((name) => [name, earlierText(name)])));
  const before = contentsOf(folder);
  const limited = ["-c", 'ulimit -f 0 && exec "$@"', "sh", process.execPath, CLI, ...args];
  const { status, stderr } = await run("sh", limited, { cwd: folder });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: Cannot write .*EFBIG.*\n$/)]);
  expect(contentsOf(folder)).toEqual(before);
  if (args[0] === "report") return;
  await ratecheck(...args);
  expect(
    contentsOf(folder)
      .map(([, text]) => text)
      .join(),
  ).not.toContain("earlier");
});
