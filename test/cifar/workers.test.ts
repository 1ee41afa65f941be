import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { inputSizes, outputSizes } from "../../src/cifar/backends/backend.js";
import { type CifarOptions, planCifar, runCifar } from "../../src/cifar/experiment.js";
import { trainAll } from "../../src/cifar/sweep.js";
import { estimator } from "../../src/cifar/time-left.js";
import { defaultWorkers, workersToFill } from "../../src/cifar/worker-count.js";
import { sum } from "../../src/math/statistics.js";
import { CLI, isRunning, run } from "../cli/project.js";
import { batchFiles, descent, sampleDataset, scratch, untimed } from "./sample-data.js";

function experiment(own: CifarOptions): CifarOptions {
  const small = { backend: "wasm", epochs: 2, images: 4, rates: [0.1, 0.01], workers: 2 } as const;
  return { data: scratch(batchFiles()), folder: scratch(), ...small, ...own };
}

/** Gradient descent, which at the rate 0.01 (the worker's run) notes its process and then does `more`. */
function subjectFile(more = "") {
  const folder = scratch({
    "mine.mjs": `import { writeFileSync } from "node:fs";
      export default { name: "mine", create: () => ({ save: () => null, load() {}, step(x, g, rate) {
        for (let i = 0; i < x.length; i++) x[i] -= rate * g[i];
        if (rate !== 0.01 || x.length < 1000) return;
        writeFileSync(new URL("pid", import.meta.url), String(process.pid));
        ${more}
      } }) };`,
  });
  const pid = () => existsSync(join(folder, "pid")) && Number(readFileSync(join(folder, "pid"), "utf8"));
  return { optimizer: join(folder, "mine.mjs"), pid };
}

const isGone = (pid) => expect(() => process.kill(pid, 0)).toThrow("ESRCH");

test("workers give the results and the epochs of one process, in the same order, and are gone afterwards", async () => {
  const { optimizer, pid } = subjectFile();
  const options = experiment({ optimizer, rates: [0.1, 0.01, 0.001] });
  const epochs: string[] = [];
  const onEvent = (event) => event.kind === "epoch" && epochs.push(`${event.run}:${event.history.length}`);
  const together = await runCifar({ ...options, onEvent });
  isGone(pid());
  expect(epochs.sort()).toEqual(["0:1", "0:2", "1:1", "1:2", "2:1", "2:2"]);
  expect(untimed(together)).toEqual(untimed(await runCifar({ ...options, workers: 1 })));
});

test("a subject that is given in code trains in this process", async () => {
  const { runs } = await runCifar(experiment({ optimizer: descent() }));
  expect(runs.map(({ ending }) => ending)).toEqual(["completed", "completed"]);
});

test.each([
  ['throw new Error("no luck");', /mine threw in step.*no luck/],
  ["process.kill(0, 'SIGKILL');", /mine brought down its process \(SIGKILL\).*--workers/],
])("a worker's fault is named: %s", async (more, message) => {
  const failing = runCifar(experiment(subjectFile(more)));
  await expect(failing).rejects.toMatchObject({ name: "InputError", message: expect.stringMatching(message) });
});

test("one optimizer's fault costs no other its results", async () => {
  const source = `const rule = (name, more) => ({ name, create: () => ({ step(x, g, rate) { if (x.length > 1000) more(); } }) });
    export default [rule("exits", () => process.kill(0, "SIGKILL")), rule("throws", () => null.x), rule("rests", () => {})];`;
  const optimizer = join(scratch({ "three.mjs": source }), "three.mjs");
  const { runs, findings } = await runCifar(experiment({ optimizer, epochs: 1, rates: [0.1], workers: 1 }));
  expect(runs).toMatchObject([{ optimizer: "rests", ending: "completed" }]);
  expect(findings.filter(({ error }) => error).map(({ details }) => details[0])).toEqual([
    expect.stringMatching(/^exits brought down/),
    expect.stringMatching(/^throws threw in step/),
  ]);
});

test("an abort ends a worker at once, and its run resumes from its last epoch", async () => {
  const hangsOnce = "if ((globalThis.steps = (globalThis.steps ?? 0) + 1) === 2) for (;;);";
  const { optimizer, pid } = subjectFile(hangsOnce);
  const options = experiment({ optimizer });
  const [stop, seen] = [new AbortController(), [] as number[]];
  const onEvent = (event) => {
    if (event.kind !== "epoch" || event.run !== 1) return;
    seen.push(event.history.length);
    stop.abort();
  };
  await expect(runCifar({ ...options, onEvent, signal: stop.signal })).rejects.toMatchObject({ name: "AbortError" });
  isGone(pid());
  await runCifar({ ...options, onEvent });
  expect(seen).toEqual([1, 2]);
});

function command(optimizer, ...more) {
  const { data, folder } = experiment({});
  const flags = ["--backend", "wasm", "--workers", "2", "--rate", "0.1", "0.01", "--epochs", "1", ...more];
  return run(process.execPath, [CLI, "cifar", "--optimizer", optimizer, "--data", data, ...flags], { cwd: folder });
}

test("a worker whose step hangs does not outlive a command that is killed", async () => {
  const { optimizer, pid } = subjectFile("for (;;);");
  const running = command(optimizer);
  expect(await vi.waitUntil(pid, 60_000)).not.toBe(running.child.pid);
  running.child.kill("SIGKILL");
  expect((await running).stderr).toContain("Training 2 runs at a time.");
  await vi.waitUntil(() => !isRunning(pid()), 30_000);
});

test("what a subject prints in a worker does not spoil --json", async () => {
  const { json, stderr } = await command(subjectFile('console.log("chatter");').optimizer, "--json");
  expect([json().runs.length, stderr]).toEqual([2, expect.stringContaining("chatter")]);
});

test("a worker that cannot start is left out, with a warning", async () => {
  // The first load is for the plan, and the second and third are the workers'.
  const source = `import { mkdirSync } from "node:fs";
    const isFirst = (name) => { try { return !mkdirSync(new URL(name, import.meta.url)); } catch { return false; } };
    if (!process.env.RATECHECK_READS && !isFirst("a") && !isFirst("b")) process.exit(3);
    export default { name: "mine", create: () => ({ step() {} }) };`;
  const warnings: string[] = [];
  const onEvent = (event) => event.kind === "warning" && warnings.push(event.message);
  const optimizer = join(scratch({ "mine.mjs": source }), "mine.mjs");
  expect((await runCifar(experiment({ optimizer, epochs: 1, onEvent }))).runs).toHaveLength(2);
  expect(warnings).toEqual([expect.stringMatching(/without a worker.*process.exit\(3\)/)]);
});

test("a worker that finds another device is refused", async () => {
  const sweep = { data: sampleDataset(2), backend: device("wasm", false), checkpoints: [], workers: 2, onEvent() {} };
  await expect(trainAll(await planCifar(), sweep)).rejects.toThrow("A worker found another device");
});

test.runIf(process.env.RATECHECK_PYTHON)("a Python subject resumes, but only under the key that saved it", async () => {
  const source = `
import os, time
class Momentum:
    v, saved = 0, False
    def step(self, x, g, rate):
        if self.saved and os.environ.get("PAUSE"):
            time.sleep(600)
        self.v = 0.9 * self.v + g
        x -= rate * self.v
    def save(self):
        self.saved = True
        return self.v
    def load(self, state):
        self.v = state
subjects = [dict(name="mine", create=lambda hyper: Momentum())]
`;
  onTestFinished(() => void vi.unstubAllEnvs());
  const [own, foreign] = [scratch(), scratch()];
  const options = experiment({ optimizer: join(scratch({ "mine.py": source }), "mine.py") });
  const stop = new AbortController();
  const onEvent = (event) => event.kind === "epoch" && stop.abort();
  vi.stubEnv("RATECHECK_CACHE", own);
  vi.stubEnv("PAUSE", "after the first epoch");
  await expect(runCifar({ ...options, workers: 1, onEvent, signal: stop.signal })).rejects.toThrow("aborted");
  vi.stubEnv("PAUSE", "");
  expect(statSync(join(own, "state-key")).mode & 0o077).toBe(0);
  vi.stubEnv("RATECHECK_CACHE", foreign);
  await expect(runCifar({ ...options, workers: 1 })).rejects.toThrow(/another key.*Delete .*checkpoint-/s);
  vi.stubEnv("RATECHECK_CACHE", own);
  expect(untimed(await runCifar(options))).toEqual(untimed(await runCifar({ ...options, workers: 1 })));
});

test("the time left allows for a last run that trains alone", () => {
  let clock = 0;
  const now = vi.spyOn(performance, "now").mockImplementation(() => clock);
  onTestFinished(() => now.mockRestore());
  const { secondsLeft } = estimator(new Array(3).fill({ model: "a", epochs: 10 }), 2);
  clock = 1000;
  secondsLeft(0, 1);
  expect(secondsLeft(1, 1)).toBe(19);
});

/** A device that takes `ms` over each step, and answers with zeros. */
function device(backend, gpu, ms = 0) {
  let waited = 0;
  const compile = (pass) => {
    const output = new Float32Array(sum(outputSizes(pass)));
    const run = () => {
      waited += ms / 1e3;
      return output;
    };
    return { input: new Float32Array(sum(inputSizes(pass))), run };
  };
  return { device: { backend, gpu, name: "" }, compile, waited: () => waited, close: async () => {} };
}

test("back ends that spread a step over all the cores get one process", () => {
  for (const name of ["native", "webgpu"]) expect(defaultWorkers(device(name, false), "a", sampleDataset(2))).toBe(1);
});

test("a Slurm task keeps to its cores", () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("SLURM_CPUS_ON_NODE", "1");
  expect(defaultWorkers(device("wasm", false), "a", sampleDataset(2))).toBe(1);
});

test("a GPU gets more workers the more of a step it is idle", () => {
  let clock = 0;
  const now = vi.spyOn(performance, "now").mockImplementation(() => (clock += 10)); // Each step takes 10 ms.
  onTestFinished(() => now.mockRestore());
  expect([10, 5, 1].map((ms) => workersToFill(device("webgpu", true, ms), "a"))).toEqual([4, 8, 40]);
});
