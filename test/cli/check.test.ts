import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { descentSource, project } from "./project.js";

const bound = ["--only", "bound"];

test("a TypeScript subject is refuted, saved, replayed and mended", async () => {
  const source = (share) => `const unused: number = 1;\nexport default ${descentSource("mine", share)};`;
  const { ratecheck, path } = project({ "my opt.ts": source(2.5) });
  const { status, stdout } = await ratecheck("check", "my opt.ts", ...bound);
  expect(status).toBe(1);
  expect(stdout).toContain(`✗ mine   bound   f(x_t) − f* ≤ L * R^2 / (4 t + 2) on smooth-convex
  Broken at step 1: the gap is 6.75 times the bound (1.125 against 0.1667).
  Smallest problem found: 1-dimensional quadratic, curvature 1, L = 1, R = 1, x₀ = 1.`);
  const file = ".ratecheck/mine-bound-claim-1.json";
  expect(stdout).toContain(`Replay: npx ratecheck replay ${file} 'my opt.ts'`);

  const again = await ratecheck("replay", file, "my opt.ts", "--json");
  expect([again.status, again.json().verdict]).toEqual([1, "refuted"]);
  expect(await ratecheck("replay", file)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("<subject file>"),
  });
  writeFileSync(path("my opt.ts"), source(1));
  expect((await ratecheck("replay", file, "my opt.ts")).status).toBe(0);
});

test("a theorem is tested from the command line, and a built-in's counterexample replays alone", async () => {
  const { ratecheck } = project();
  const printed = await ratecheck("check", "gd", "--class", "smooth-convex", "--bound", "R^2 / (t - 1)", "--json");
  expect([printed.status, printed.json().findings]).toMatchObject([
    1,
    [{ subject: "gd", check: "bound", verdict: "refuted" }],
  ]);
  expect((await ratecheck("replay", printed.json().findings[0].file)).status).toBe(1);
  const ranged = ["--bound", "R^2 / (2 learningRate t)", "--hyper", "learningRate=0.1/L..1/L"];
  expect((await ratecheck("check", "gd", "--class", "smooth-convex", ...ranged)).status).toBe(0);
});

test("subjects that hang, exit or print spoil neither --json nor each other", async () => {
  const subjects = [
    descentSource("hangs", 1, "for (;;);"),
    descentSource("exits", 1, "process.exit(0);"),
    descentSource("prints", 1, "console.log('step');"),
  ];
  const { ratecheck } = project({ "ratecheck.config.ts": `console.log("loading"); export default [${subjects}];` });
  const { status, json, stderr } = await ratecheck("check", ...bound, "--json", "--timeout", "3", "--steps", "8");
  expect(json().findings).toMatchObject([
    { error: true, details: [expect.stringMatching(/^hangs did not return for 3 s/)] },
    { error: true, details: [expect.stringMatching(/^exits called process.exit\(0\)/)] },
    { subject: "prints", verdict: expect.stringMatching(/holds|certified/) },
  ]);
  expect(status).toBe(2);
  expect(stderr.split("\n").length).toBeLessThan(100);
});

test("findings do not depend on the number of workers", async () => {
  const { ratecheck } = project({
    "a.mjs": `export default [${descentSource("right")}, ${descentSource("wrong", 0.9)}];`,
  });
  const [one, three] = await Promise.all(
    ["1", "3"].map((workers) => ratecheck("check", "a.mjs", "--json", "--workers", workers)),
  );
  expect(one.json().findings).toEqual(three.json().findings);
});

test("a subject's name stays text, in file names and on the terminal", async () => {
  const { ratecheck, path } = project({ "a.js": `export default ${descentSource("../\u001b[31mCON/x", 2.5)};` });
  const { stdout } = await ratecheck("check", "a.js", ...bound);
  expect(stdout).not.toContain("\u001b");
  expect(readdirSync(path(".ratecheck"))).toEqual([expect.stringMatching(/^\w[\w.-]+\.json$/)]);
});

test("an unwritable folder loses no finding and no earlier file", async () => {
  const { ratecheck, path } = project({
    "a.js": `export default ${descentSource("mine", 2.5)};`,
    ".ratecheck": "mine",
  });
  const { status, stdout, stderr } = await ratecheck("check", "a.js", ...bound, "--results", "r.json");
  expect([status, stdout, stderr]).toEqual([
    2,
    expect.stringContaining("Broken at step 1"),
    expect.stringContaining("Cannot write"),
  ]);
  expect(readFileSync(path(".ratecheck"), "utf8")).toBe("mine");
  expect(JSON.parse(readFileSync(path("r.json"), "utf8")).findings[0].counterexample).toBeDefined();
});

test.each([
  [["check", "missing.ts"], "There is no file missing.ts"],
  [["check", "broken.ts"], "Cannot load broken.ts"],
  [["check", "named.js"], "named.js has no default export"],
  [["check", "gd", "--bound", "1"], "a claim needs --class"],
  [["check", "gd", "--runs", "many"], "must be a number"],
  [["check", "named.js", "--results", "named.js"], "--results would overwrite named.js"],
  [["check", "gd", "--subject", "a", "--subject", "gd"], "--subject may be given only once"],
  [["check", "gd", "--class", "convex", "--rate", "-3", "--rate", "-1"], "--rate may be given only once"],
  [["audit", "named.js", "--waive", "a/b/c", "--waive", "d/e/f"], "--waive may be given only once"],
  [["chekc"], "Did you mean check?"],
  [["replay", "named.js"], "damaged, or not JSON"],
  [["list", "adma"], 'Did you mean "adam"?'],
])("%j exits 2 with the cause", async (args, cause) => {
  const { ratecheck } = project({ "broken.ts": "export default {", "named.js": "export const a = 1;" });
  const { status, stderr } = await ratecheck(...args);
  expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test.each([
  ["--class", "smooth-convex", "--bound", "1/2t"],
  ["--hyper", "learningRate=1/2L"],
])("a fraction that may be misread is refused in %s", async (...flags) => {
  const { status, stdout } = await project().ratecheck("check", "gd", ...flags);
  expect([status, stdout]).toEqual([2, expect.stringContaining("unclear where the divisor ends")]);
});

test("certificates that cannot be saved cost neither the output nor the results file", async () => {
  const { path, ratecheck } = project({ taken: "mine" });
  const claim = ["check", "gd", "--class", "smooth-convex", "--bound", "L R^2 / t", "--runs", "2"];
  const { status, stdout, stderr } = await ratecheck(...claim, "--certificates", "taken", "--results", "r.json");
  expect([status, stdout, stderr]).toEqual([2, expect.stringContaining("certified"), expect.stringContaining("taken")]);
  expect(JSON.parse(readFileSync(path("r.json"), "utf8")).findings[0].certificate).toBeDefined();
});

test("list names the built-ins, with their claims", async () => {
  const { subjects } = (await project().ratecheck("list", "--json")).json();
  expect(subjects.find(({ name }) => name === "nesterov").claims[0]).toMatchObject({ id: "nesterov-convex", rate: -2 });
});
