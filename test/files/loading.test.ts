import { expect, test } from "vitest";
import { descentSource, project } from "../cli/project.js";

const QUICK = ["--only", "bound", "--steps", "4", "--runs", "2", "--workers", "1"];
const COMPILED = `"use strict"; Object.defineProperty(exports, "__esModule", { value: true });
  exports.default = ${descentSource("mine")};`;

test.each([
  [
    "tsconfig's paths",
    {
      "test/a.ts": 'export { default } from "@/gd";',
      "src/gd.ts": `export default ${descentSource("mine")};`,
      "tsconfig.json": '{ "extends": "./base.json", /* As tsc --init writes it. */ }',
      "base.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
    },
  ],
  [
    "the paths of the referenced tsconfig that includes it",
    {
      "src/a.ts": 'export { default } from "@/lib/b.js";',
      "src/lib/b.ts": 'export { default } from "descent";',
      "src/gd.ts": `export default ${descentSource("mine")};`,
      "tsconfig.json":
        '{ "files": [], "references": [{ "path": "none" }, { "path": "tools" }, { "path": "app.json" }] }',
      "tools/tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./*"] } } }',
      "app.json":
        '{ "compilerOptions": { "paths": { "@/*": ["./src/*"], "descent": ["./src/gd"] } }, "include": ["src"] }',
    },
  ],
  [
    "a tsconfig that extends a package which is not installed",
    { "a.ts": `export default ${descentSource("mine")};`, "tsconfig.json": '{ "extends": "@none/tsconfig" }' },
  ],
  ["tsc's CommonJS output", { "a.js": COMPILED }],
  ["tsc's .cjs output", { "a.cjs": COMPILED }],
])("a subject loads with %s", async (_, files) => {
  const { status, stderr } = await project(files).ratecheck("check", Object.keys(files)[0], ...QUICK);
  expect([status, stderr]).toEqual([0, ""]);
});

const method = (imports: string) => `import ratecheck
${imports}
def method(x, f, known):
    while True:
        x = x - k * f.gradient(x) / known.L
        yield x
subject = ratecheck.Subject(name="mine", like="gd", method=method)
`;

test.skipIf(!process.env.RATECHECK_PYTHON).each([
  [
    "a package under src",
    {
      "src/lib/optim/a.py": method("from .. import k, steps\nimport lib.steps\nassert steps is lib.steps"),
      "src/lib/optim/__init__.py": "",
      "src/lib/__init__.py": "k = 1",
      "src/lib/steps.py": "",
    },
  ],
  ["folders with no __init__.py", { "v1.0/my tests/a.py": method("from ..steps import k"), "v1.0/steps.py": "k = 1" }],
  ["a package that has its module's name", { "gd/gd.py": method("from . import k"), "gd/__init__.py": "k = 1" }],
])("a Python subject loads with relative imports in %s", async (_, files) => {
  const { status, stderr } = await project(files).ratecheck("check", Object.keys(files)[0], ...QUICK);
  expect([status, stderr]).toEqual([0, ""]);
});

test("an invalid subject spoils neither replay nor identify for the others in its file", async () => {
  const { ratecheck } = project({
    "a.mjs": `export default [{ name: "invalid", like: "nothing" }, ${descentSource("wrong", 2.5)}];`,
  });
  const { findings } = (await ratecheck("check", "a.mjs", ...QUICK, "--json")).json();
  const { file } = findings.find(({ verdict }) => verdict === "refuted");
  expect((await ratecheck("replay", file, "a.mjs", "--json")).json()).toMatchObject({ verdict: "refuted" });
  expect((await ratecheck("identify", "a.mjs", "--subject", "wrong", "--json")).json().subject).toBe("wrong");
  const all = await ratecheck("identify", "a.mjs");
  expect(all).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/^wrong: /),
    stderr: expect.stringContaining("invalid"),
  });
});
