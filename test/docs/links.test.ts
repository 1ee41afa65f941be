import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../cli/project.js";

const pages = ["README.md", "CHANGELOG.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)];
const proseOf = (page) => readFileSync(join(ROOT, page), "utf8").replace(/^ *```[\s\S]*?^ *```/gm, "");

/** The anchors that GitHub gives to a page's headings. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

function resolves(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

test("every link leads to a file, and to a heading in it", () => {
  const links = pages.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map(([, link]) => [page, link]),
  );
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(([page, link]) => !resolves(page, link))).toEqual([]);
  expect([resolves("README.md", "docs/none.md"), resolves("README.md", "#none")]).toEqual([false, false]);
});

test("every file and folder that the architecture page names is there", () => {
  const named = [
    ...proseOf("docs/architecture.md").matchAll(/`((?:src|test|run|checks|execute|compare|identify)\/[\w./-]*)`/g),
  ].map(([, path]) => path);
  const missing = named.filter(
    (path) => !path.includes("downhill") && !existsSync(join(ROOT, path)) && !existsSync(join(ROOT, "src", path)),
  );
  expect([named.length > 10, missing]).toEqual([true, []]);
});
