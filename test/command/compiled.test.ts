import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, ROOT, run } from "../cli/project.js";

const example = (name) => readFileSync(join(ROOT, "examples", "compiled", name), "utf8");

async function checkBuilt(source, skip) {
  skip(Boolean(spawnSync("cc", ["--version"]).error), "there is no C compiler named cc");
  const { ratecheck, path } = project({ "c/adam.c": source, "c/subject.mjs": example("subject.mjs") });
  const built = await run("cc", ["-O2", "-Wall", "-Werror", "-o", "adam", "adam.c", "-lm"], { cwd: path("c") });
  expect([built.status, built.stderr]).toEqual([0, ""]);
  return ratecheck("check", "c/subject.mjs");
}

test("the C example passes", async ({ skip }) => {
  const { status, stdout } = await checkBuilt(example("adam.c"), skip);
  expect([status, stdout]).toEqual([0, expect.stringContaining("✓ c-adam   trajectory")]);
});

test("it is refuted once its load forgets the step count", async ({ skip }) => {
  const { status, stdout } = await checkBuilt(example("adam.c").replace('adam->t = number(line, "t");', ""), skip);
  expect([status, stdout]).toEqual([1, expect.stringContaining("some state is lost")]);
});
