import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test, vi } from "vitest";
import { runCifar } from "../../src/cifar/experiment.js";
import { check, identify, worstCase } from "../../src/index.js";
import { batchFiles, scratch } from "../cifar/sample-data.js";
import { descentSource, project, ROOT, run } from "../cli/project.js";

const BOUND = ["--only", "bound", "--runs", "1", "--steps", "3", "--json"];
const config = (...subjects) => ({ "a.mjs": `import { exit } from "node:process"; export default [${subjects}];` });
const once = (code) => `if (!globalThis.done) { globalThis.done = true; ${code} }`;

test("no way of ending a process ends the run, and the findings do not depend on the number of workers", async () => {
  const endings = {
    imported: "exit(0);",
    really: "process.reallyExit(0);",
    aborts: "process.abort();",
    kills: 'process.kill(process.pid, "SIGKILL");',
    group: 'process.kill(0, "SIGKILL");',
  };
  const subjects = Object.entries(endings).map(([name, code]) => descentSource(name, 1, code));
  const { ratecheck } = project(config(...subjects, descentSource("wrong", 2.5, "process.exitCode = 0;")));
  const [one, two] = await Promise.all(["1", "2"].map((n) => ratecheck("check", "a.mjs", ...BOUND, "--workers", n)));
  expect(one.json().findings.map(({ error, details, verdict }) => (error ? details[0] : verdict))).toEqual([
    expect.stringMatching(/^imported called process.exit\(0\)/),
    expect.stringMatching(/^really called process.reallyExit\(0\)/),
    expect.stringMatching(/^aborts called process.abort\(\)/),
    expect.stringMatching(/^kills called process.kill\(process.pid\)/),
    expect.stringMatching(/^group brought down its process \(SIGKILL\)/),
    "refuted",
  ]);
  expect([one.status, one.json().findings]).toEqual([2, two.json().findings]);
});

test.each([
  ["throws", 'throw new Error("late")'],
  ["exits", "process.exit(0)"],
  ["spins", "for (;;);"],
])("a timer that %s is not blamed on the next subject", async (_, code) => {
  const { ratecheck } = project(
    config(descentSource("timer", 1, once(`setImmediate(() => { ${code} });`)), descentSource("wrong", 2.5)),
  );
  const { json } = await ratecheck("check", "a.mjs", ...BOUND, "--workers", "1", "--timeout", "2");
  expect(json().findings[1]).toMatchObject({ subject: "wrong", verdict: "refuted" });
});

test("a file that exits as it loads is bad input, and one that hangs there yields to an abort", async () => {
  const { path } = project({
    "exits.mjs": "process.exit(0);",
    "hangs.mjs":
      'import { writeFileSync } from "node:fs"; writeFileSync(new URL("up", import.meta.url), ""); for (;;);',
  });
  await expect(check(path("exits.mjs"), { workers: 1 })).rejects.toThrow(/Cannot load .*process\.exit\(0\)/);
  const stop = new AbortController();
  const checking = check(path("hangs.mjs"), { workers: 1, signal: stop.signal });
  await vi.waitUntil(() => existsSync(path("up")), 60_000);
  stop.abort();
  expect(await checking).toMatchObject({ partial: true, findings: [] });
});

test.each([{ timeout: -1 }, { workers: 0 }])("every entry refuses %o", async (options) => {
  const refusal = new RegExp(`^Options: ${Object.keys(options)}`);
  await expect(identify("gd", options)).rejects.toThrow(refusal);
  await expect(worstCase("gd", { class: "smooth-convex", steps: 1, ...options })).rejects.toThrow(refusal);
});

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const inCode = (name, misdeed) => ({
  name,
  claims: [{ class: "smooth-convex", bound: "L R^2 / (4 t + 2)" }],
  *method(x, f, { L }) {
    for (;;) {
      misdeed();
      const g = f.gradient(x);
      x = x.map((xi, i) => xi - g[i] / L);
      yield x;
    }
  },
});
const spin = () => {
  for (;;);
};

test("a subject given in code is stopped when it spins, sleeps or exits, but not for being slow", async () => {
  let pauses = 15;
  const { exit } = process;
  const subjects = [
    inCode("spins", spin),
    inCode("sleeps", block),
    inCode("exits", () => process.exit(0)),
    inCode("slow", () => pauses-- > 0 && block(100)),
  ];
  const { findings } = await check(subjects, { only: ["bound"], runs: 1, steps: 3, timeout: 1 });
  expect(findings.map(({ error, details }) => error && details[0])).toEqual([
    expect.stringMatching(/^spins did not return for 1 s/),
    expect.stringMatching(/^sleeps did not return for 1 s/),
    expect.stringMatching(/^exits called process.exit\(0\)/),
    undefined,
  ]);
  expect(process.exit).toBe(exit);
});

test("a program that has loaded node:domain survives that, and hears of no uncaught error", async () => {
  const { folder } = project({
    "main.mjs": `import "node:domain";
      import { check } from "${pathToFileURL(join(ROOT, "dist", "index.js"))}";
      process.on("uncaughtExceptionMonitor", console.log);
      const spins = { name: "spins", like: "sgd", create: () => ({ step() { for (;;); } }) };
      console.log((await check(spins, { only: ["trajectory"], timeout: 0.3 })).findings[0].details[0]);`,
  });
  const { status, stdout } = await run(process.execPath, ["main.mjs"], { cwd: folder });
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^spins did not return/)]);
});

test("a subject given in code is stopped in a worst case and in training too", async () => {
  const question = { class: "smooth-convex", steps: 1, timeout: 0.3 };
  await expect(worstCase(inCode("spins", spin), question)).rejects.toThrow("spins did not return");
  let steps = 0;
  const optimizer = { name: "late", create: () => ({ step: (x) => x.length > 1000 && ++steps > 1 && spin() }) };
  const small = { backend: "wasm", epochs: 2, images: 2, rates: [0.1], timeout: 1 };
  const training = runCifar({ ...small, optimizer, data: scratch(batchFiles()), folder: scratch() });
  await expect(training).rejects.toThrow("late did not return");
});

test("a short run starts a subject's program once", async () => {
  const program = join(ROOT, "test", "command", "program.mjs");
  const counted = `import { appendFileSync } from "node:fs"; appendFileSync("starts", "."); await import(${JSON.stringify(pathToFileURL(program))});`;
  const subject = { name: "sgd", like: "sgd", command: [process.execPath, "counted.mjs", "sgd"] };
  const { ratecheck, path } = project({ ...config(JSON.stringify(subject)), "counted.mjs": counted });
  const { json } = await ratecheck("check", "a.mjs", "--only", "trajectory", "--runs", "1", "--json");
  expect([json().findings, readFileSync(path("starts"), "utf8")]).toMatchObject([[{ verdict: "holds" }], "."]);
});
