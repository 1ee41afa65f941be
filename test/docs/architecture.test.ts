import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { ROOT } from "../cli/project.js";

const page = readFileSync(join(ROOT, "docs/architecture.md"), "utf8");
const files = [...page.matchAll(/```ts title="(.*?)" skip\n([\s\S]*?)```/g)].map(([, path, text]) => ({ path, text }));
const folder = mkdtempSync(join(tmpdir(), "ratecheck-"));
afterAll(() => rmSync(folder, { recursive: true }));

// The page's check and its test are written outside the tree, so their imports are pointed back into it.
for (const { path, text } of files) {
  const resolved = text.replace(/"(\.[^"]*)\.js"/g, (_, relative) => {
    const target = join(dirname(path), `${relative}.ts`);
    const isOnPage = files.some((file) => join(file.path) === target);
    return JSON.stringify(isOnPage ? join(folder, basename(target)) : join(ROOT, target));
  });
  writeFileSync(join(folder, basename(path)), resolved);
}
await import(join(folder, "downhill.test.ts"));

test("every file and folder that the page names is there", () => {
  const named = [...page.matchAll(/`((?:src|test|run|checks|execute|compare|identify)\/[\w./-]*)`/g)].map(
    ([, path]) => path,
  );
  const missing = named.filter(
    (path) => !path.includes("downhill") && !existsSync(join(ROOT, path)) && !existsSync(join(ROOT, "src", path)),
  );
  expect([named.length > 10, missing]).toEqual([true, []]);
});
