import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, ROOT, run } from "../cli/project.js";
import { PYTHON, pythonTest } from "../python/interpreter.js";

test("the config and the vitest file work as written", async () => {
  const { ratecheck, folder, path } = project({ "package.json": "{}" });
  mkdirSync(path("node_modules"));
  symlinkSync(ROOT, path("node_modules/ratecheck"), "junction");
  symlinkSync(join(ROOT, "node_modules", "vitest"), path("node_modules/vitest"), "junction");
  expect((await ratecheck("init", "--json")).json().written).toEqual(["ratecheck.config.ts", "ratecheck.test.ts"]);
  const vitest = await run(process.execPath, [path("node_modules/vitest/vitest.mjs"), "run"], { cwd: folder });
  expect([vitest.status, vitest.stdout]).toEqual([0, expect.stringContaining("1 passed")]);
});

test("nothing is overwritten", async () => {
  const { ratecheck, path } = project({ "ratecheck.config.ts": "mine", "test_ratecheck.py": "mine" });
  expect((await ratecheck("init")).stdout).toContain("Wrote ratecheck.test.ts.\nratecheck.config.ts is already there");
  expect((await ratecheck("init", "--python", "--json")).json().written).toEqual([]);
  expect(["ratecheck.config.ts", "test_ratecheck.py"].map((name) => readFileSync(path(name), "utf8"))).toEqual([
    "mine",
    "mine",
  ]);
});

pythonTest("after pip install alone, the pytest file works in a folder with no package.json", async () => {
  const [site, { folder }] = [project().folder, project()];
  const python = (...args) => run(PYTHON, ["-m", ...args], { cwd: folder, env: { ...process.env, PYTHONPATH: site } });
  const pip = await python("pip", "install", "--no-index", "--no-deps", "--target", site, join(ROOT, "python"));
  expect(pip.status, pip.stderr).toBe(0);
  const info = readdirSync(site).find((name) => name.endsWith(".dist-info"));
  expect(readFileSync(join(site, info, "THIRD-PARTY-LICENSES.txt"), "utf8")).toMatch(/^commander .*^mathjs .*^zod /ms);
  expect((await python("ratecheck", "init", "--python")).status).toBe(0);
  expect(readdirSync(folder)).toEqual(["test_ratecheck.py"]);
  expect((await python("pytest", "-q")).stdout).toContain("1 passed");
  expect((await python("ratecheck", "identify", "test_ratecheck.py", "--json")).json().like).toBe("adam");
});
