import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { ROOT } from "../cli/project.js";
import { emptyProject } from "../install/user.js";
import { needsPython, stepsOf } from "./snippets.js";

const installation = inject("installation");
const docs = readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`);
const pages = [...readdirSync(ROOT), ...docs].filter((name) => /^(README|docs\/.*)\.md$/.test(name));

async function follow(page, steps) {
  const { sh, write, folder } = emptyProject(page.replace("/", " "), installation);
  // The README's reader has a TensorBoard run of their own.
  cpSync(join(ROOT, "test/fixtures/loss-logs/tensorboard/pytorch"), join(folder, "runs/first"), { recursive: true });
  for (const step of steps) {
    if ("file" in step) write(step.file, step.text);
    else {
      await sh(step.command, step.status).catch(({ message }) => {
        throw new Error(`${page}:${step.line}: ${message}`);
      });
    }
  }
}

test.concurrent.for(pages)("%s", async (page, { skip }) => {
  const steps = stepsOf(readFileSync(join(ROOT, page), "utf8"));
  skip(needsPython(steps) && !installation.pythonBin, "RATECHECK_PYTHON is not set");
  await follow(page, steps);
});

test("a page fails on a wrong exit status, on a broken file that it never runs, and on code that has no name", async () => {
  const block = (info, text) => `\`\`\`${info}\n${text}\n\`\`\`\n`;
  const exit = block('js title="a.mjs"', "process.exit(1);");
  await follow("right", stepsOf(exit + block("sh", "node \\\n  a.mjs  # exits 1") + block("sh skip", "node a.mjs")));
  await expect(follow("wrong", stepsOf(exit + block("sh", "node a.mjs")))).rejects.toThrow("wrong:5: node a.mjs");
  await expect(follow("unused", stepsOf(exit))).rejects.toThrow("exited 1");
  expect(() => stepsOf(block("ts", "let a;"))).toThrow("Line 1");
});
