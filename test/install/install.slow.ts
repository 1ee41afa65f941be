import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { batchFiles } from "../cifar/sample-data.js";
import { descentSource, ROOT } from "../cli/project.js";
import { emptyProject, type Installation } from "./user.js";

const installation: Installation = inject("installation");

describe("the package", () => {
  const { packed, alone, modules } = installation;

  test("holds the build, the types and the Python client, and nothing else", () => {
    const expected =
      /^(dist\/.*\.(js|d\.ts|txt|ttf|wasm)|python\/(?!tests).*\.(py|toml)|package\.json|LICENSE|[A-Z]+\.md)$/;
    expect(packed.filter((path) => !expected.test(path))).toEqual([]);
  });

  test("runs no install script, so it compiles and downloads nothing, and stays under 100 MB", () => {
    expect(Object.keys(alone.packages)).toContain("node_modules/@napi-rs/canvas");
    expect(Object.entries(alone.packages).filter(([, { hasInstallScript }]) => hasInstallScript)).toEqual([]);
    // npm warns of a tarball's `prepare`. It runs `postprepare` too in a clone and for a git URL, so that builds instead.
    expect(
      JSON.parse(readFileSync(join(modules, "ratecheck", "package.json"), "utf8")).scripts.prepare,
    ).toBeUndefined();
    expect(alone.bytes).toBeLessThan(100e6);
  });

  test("keeps the licence and notice of what it bundles", () => {
    const notices = readFileSync(join(modules, "ratecheck", "dist", "THIRD-PARTY-LICENSES.txt"), "utf8");
    expect(notices).toMatch(/^mathjs .*Apache-2\.0[^=]*TERMS AND CONDITIONS[^=]*Jos de Jong/m);
    expect(notices).toMatch(/^zod .*MIT[^=]*Permission is hereby granted/m);
    expect(notices).toMatch(/^@tensorflow\/tfjs-core .*?Google LLC.*?TERMS AND CONDITIONS/ms);
    expect(notices).toMatch(/^dejavu-fonts-ttf .*?Bitstream/ms);
  });
});

const FILES = {
  "right.ts": `import type { Subject } from "ratecheck";\nexport default ${descentSource("right")} satisfies Subject;`,
  "wrong.mjs": `export default ${descentSource("wrong", 2.5)};`,
  "formula.mjs": `export default { ...${descentSource("formula")},
    problems: [{ name: "bowl", class: "smooth-convex", expression: "a^2", L: 2, x0: [1], minimizer: [0] }] };`,
  ...batchFiles(),
  "library.mts": `
    import { check, exitStatus, type Finding, merge, worstCase } from "ratecheck";
    import { planCifar } from "ratecheck/cifar";
    const parts = [1, 2].map((index) => check("wrong.mjs", { only: ["bound"], workers: 1, shard: { index, count: 2 } }));
    const results = await merge(await Promise.all(parts));
    const first: Finding = results.findings[0];
    const { upper } = await worstCase("gd", { class: "smooth-convex", steps: 2 });
    // @ts-expect-error: the types are not all any
    const unused: string = upper;
    console.log(JSON.stringify([first.verdict, exitStatus(results), upper.toFixed(4), (await planCifar()).length > 0]));`,
  "mine.test.mts": `
    import "ratecheck/vitest";
    import { expect, test } from "vitest";
    test.concurrent("another", () => {});
    test.concurrent("matchers", async () => {
      await expect("right.ts").toPassChecks({ only: ["bound"], steps: 16, workers: 1 });
      await expect("wrong.mjs").not.toMeetBound({ class: "smooth-convex", bound: "L R^2 / t" });
      await expect("gd").toConvergeAtRate({ class: "smooth-convex", rate: -1 });
      await expect("gd").toHaveWorstCaseAtMost(0.1, { class: "smooth-convex", steps: 2 });
      await expect(Array.from({ length: 300 }, (_, t) => 1 / (t + 1))).toDecayAs({ law: "power" });
      // @ts-expect-error: a claim needs a bound
      () => expect("gd").toMeetBound({ class: "smooth-convex" });
    }, 120_000);`,
  "test_mine.py": `
import pytest
import ratecheck

def too_long(x, f, known):
    while True:
        x = x - 2.5 * f.gradient(x) / known.L
        yield x

subject = ratecheck.Subject(name="too-long", like="gd", method=too_long)

def test_refuted():
    assert "site-packages" in ratecheck.__file__
    with pytest.raises(ratecheck.Refuted, match="Broken at step"):
        ratecheck.check(subject, only=["bound"], steps=8)
`,
  "mine.py": "from test_mine import subject\nsubjects = [subject]\n",
};

const { RATECHECK_NEWEST } = process.env;
const NEWEST = "clone, by the README, with the newest Node, npm and vitest";

describe.each(["tarball", "git URL", ...(RATECHECK_NEWEST ? [NEWEST] : [])])("installed from a %s", (source) => {
  const { sh, write, folder } = emptyProject(
    source,
    { ...installation, modules: source === "tarball" ? installation.modules : "" },
    source === NEWEST ? RATECHECK_NEWEST : undefined,
  );
  beforeAll(async () => {
    for (const [name, text] of Object.entries(FILES)) write(name, text);
    if (source === "tarball") return;
    const { devDependencies } = JSON.parse(readFileSync(join(installation.modules, "..", "package.json"), "utf8"));
    const url = pathToFileURL(installation.repository).href;
    const own =
      source === NEWEST
        ? { ratecheck: undefined, vitest: "latest", "@types/node": "latest" }
        : { ratecheck: `git+${url}` };
    write("package.json", JSON.stringify({ name: "mine", devDependencies: { ...devDependencies, ...own } }));
    const [readme] = /^git clone.*?\.tgz$/ms.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
    for (const line of source === NEWEST ? readme.split("\n") : ["npm install"]) await sh(line.replace(/<.*>/, url));
  });

  test("training and symbolic gradients need nothing more", async () => {
    const train = "cifar --optimizer sgd --rate 0.1 --epochs 1 --images 2 --data . --json";
    expect(JSON.parse(await sh(`npx ratecheck ${train}`)).runs).toHaveLength(1);
    await sh("npx ratecheck check formula.mjs --only bound --steps 4 --shard 1/1");
  });

  test("the command refutes, replays and reports", async () => {
    const { findings } = JSON.parse(await sh("npx ratecheck check wrong.mjs --only bound --json", 1));
    await sh(`npx ratecheck replay ${findings[0].file} wrong.mjs`, 1);
    await sh("npx ratecheck worst-case right.ts --class smooth-convex --steps 1..2 --report out");
    const heads = readdirSync(join(folder, "out")).map((file) =>
      readFileSync(join(folder, "out", file), "latin1").slice(0, 4),
    );
    expect(new Set(heads)).toEqual(new Set(["%PDF", "\x89PNG", expect.stringMatching(/^<!do/i)]));
  });

  test("the library", async () => {
    expect(JSON.parse(await sh("npx jiti library.mts"))).toEqual(["refuted", 1, "0.1000", true]);
  });

  test("the types, under strict settings that also check the package's declarations", async () => {
    const options = "--noEmit --strict --target esnext --module nodenext --types node";
    await sh(`npx tsc ${options} library.mts right.ts`);
    // Whether vitest's own declarations pass is not ours to test.
    await sh(`npx tsc ${options} --skipLibCheck mine.test.mts`);
  });

  test("the matchers", async () => {
    expect(await sh("npx vitest run")).toContain("2 passed");
  });

  test("the Python client", async ({ skip }) => {
    skip(!installation.pythonBin, "RATECHECK_PYTHON is not set");
    expect(await sh("npx ratecheck check mine.py --only bound --steps 8", 1)).toContain("Broken at step");
    expect(await sh("python -m pytest -q test_mine.py")).toContain("1 passed");
  });
});
