import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { inputSizes, outputSizes } from "../../src/cifar/backends/backend.js";
import { type CifarOptions, runCifar } from "../../src/cifar/experiment.js";
import { sum } from "../../src/cifar/models.js";
import { defaultWorkers, workersToFill } from "../../src/cifar/worker-count.js";
import { CLI, run } from "../cli/project.js";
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
  ["process.exit(7);", /trained mine ended \(exit status 7\).*--workers/],
])("a worker's fault is named: %s", async (more, message) => {
  const failing = runCifar(experiment(subjectFile(more)));
  await expect(failing).rejects.toMatchObject({ name: "InputError", message: expect.stringMatching(message) });
});

test("an abort ends a worker at once, and its run resumes from its last epoch", async () => {
  const hangsOnce = "if (process.send && (globalThis.steps = (globalThis.steps ?? 0) + 1) === 2) for (;;);";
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

test("workers do not outlive a command that is killed", async () => {
  const { optimizer, pid } = subjectFile();
  const { data, folder } = experiment({});
  const flags = ["--backend", "wasm", "--workers", "2", "--rate", "0.1", "0.01", "--epochs", "1000", "--model", "b"];
  const running = run(process.execPath, [CLI, "cifar", "--optimizer", optimizer, "--data", data, ...flags], {
    cwd: folder,
  });
  const worker = await vi.waitUntil(pid, 60_000);
  expect(worker).not.toBe(running.child.pid);
  running.child.kill("SIGKILL");
  // The worker shares the command's output, which closes only when both have ended.
  expect((await running).stdout).toBe("");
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

test("a GPU gets more workers the more of a step it is idle", () => {
  let clock = 0;
  const now = vi.spyOn(performance, "now").mockImplementation(() => (clock += 10)); // Each step takes 10 ms.
  onTestFinished(() => now.mockRestore());
  expect([10, 5, 1].map((ms) => workersToFill(device("webgpu", true, ms), "a"))).toEqual([2, 4, 20]);
});
