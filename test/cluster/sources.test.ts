import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { hashSources } from "../../src/run/sources/hash.js";
import { descentSource, project } from "../cli/project.js";

const subject = (head: string, inside = "") => `${head}\nexport default ${descentSource("mine", "k", inside)};`;
const python = (head: string, inside = "") => `import json, os, ratecheck
HERE = os.path.dirname(__file__)
${head}
def method(x, f, known):
    ${inside}
    while True:
        x = x - f.gradient(x) / known.L
        yield x
subject = ratecheck.Subject(name="mine", like="gd", method=method)
`;
const READ = 'import { readFileSync } from "node:fs"; const k = +readFileSync(new URL("k.txt", import.meta.url));';

async function expectToFollow(files: Record<string, string>, loaded: string) {
  const [target] = Object.keys(files);
  const { path } = project(files);
  mkdirSync(path("node_modules"), { recursive: true });
  symlinkSync(path("packages/steps"), path("node_modules/steps"), "junction");
  const before = await hashSources(path(target));
  writeFileSync(path(loaded), files[loaded].replace("1", "1.5"));
  expect(await hashSources(path(target))).not.toBe(before);
}

describe("a run's identity follows", () => {
  test.each([
    ["an imported JSON file", { "a.ts": subject('import { k } from "./k.json";'), "k.json": '{"k":1}' }, "k.json"],
    ["a file that is read", { "a.mjs": subject(READ), "k.txt": "1" }, "k.txt"],
    [
      "a workspace's ES module",
      {
        "a.mjs": subject('import k from "steps";'),
        "packages/steps/package.json": '{ "type": "module", "exports": { "import": "./k.js" } }',
        "packages/steps/k.js": "export default 1;",
      },
      "packages/steps/k.js",
    ],
    [
      "a module with a computed name, required in a step",
      {
        "a.cjs": `module.exports = ${descentSource("mine", "require('./k' + 2)")};`,
        "k2.js": "module.exports = 1;",
      },
      "k2.js",
    ],
    [
      "what the program of a command imports",
      {
        "a.mjs": 'export default { name: "mine", like: "gd", command: [process.execPath, "run.mjs"] };',
        "run.mjs": 'import "./k.mjs";',
        "k.mjs": "1;",
      },
      "k.mjs",
    ],
    ["the program of a command", { "a.mjs": 'export default { command: ["./opt"] };', opt: "1" }, "opt"],
  ])("%s", (_, files, loaded) => expectToFollow(files, loaded));

  test.skipIf(!process.env.RATECHECK_PYTHON).each([
    ["a JSON file", { "a.py": python('json.load(open(HERE + "/k.json"))'), "k.json": "1" }, "k.json"],
    ["a module imported in a step", { "a.py": python("", '__import__("k")'), "k.py": "1" }, "k.py"],
    [
      "an installed package",
      {
        "a.py": python('import sys; sys.path.append(HERE + "/site-packages"); import steps'),
        "site-packages/steps/__init__.py": "1",
      },
      "site-packages/steps/__init__.py",
    ],
  ])("in Python, %s", (_, files, loaded) => expectToFollow(files, loaded));
});

test("a run's identity ignores the folder, line endings, files that are not loaded, and the subject's own log", async () => {
  const head = `import fs from "node:fs";\nimport k from "./k.js";\nconst log = __dirname + "/log"; // import "./unused.js"
    fs.appendFileSync(log, fs.readFileSync(log, "utf8") + ".");`;
  const files = { "a.ts": subject(head), "k.ts": "export default 1;\n", "unused.js": "", log: "" };
  const windows = Object.entries(files).map(([name, text]) => [name, text.replaceAll("\n", "\r\n")]);
  const there = project({ ...Object.fromEntries(windows), "unused.js": "1", log: "earlier" });
  expect(await hashSources(there.path("a.ts"))).toBe(await hashSources(project(files).path("a.ts")));
});

test.skipIf(!process.env.RATECHECK_PYTHON)("Python's compiled modules do not change a run's identity", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("PYTHONDONTWRITEBYTECODE", "");
  const target = project({ "a.py": python("import k"), "k.py": "1" }).path("a.py");
  expect(await hashSources(target)).toBe(await hashSources(target));
});

test("merge refuses shards between which a JSON file changed", async () => {
  const { path, ratecheck } = project({ "a.ts": subject('import { k } from "./k.json";'), "k.json": '{"k":1}' });
  const shard = (i) =>
    ratecheck(...`check a.ts --steps 4 --workers 1 --shard ${i}/2 --results shards/${i}.json`.split(" "));
  await shard(1);
  writeFileSync(path("k.json"), '{"k":3}');
  await shard(2);
  expect(await ratecheck("merge", "shards")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("another run"),
  });
});
