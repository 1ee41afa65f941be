import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type CifarOptions, planCifar, runCifar } from "../../src/cifar/experiment.js";
import { CIFAR_FORMAT, mergeCifarResults } from "../../src/cifar/results.js";
import { readStored } from "../../src/contract/stored.js";
import { batchFiles, descent, scratch, untimed } from "./sample-data.js";

function experiment(own: CifarOptions = {}): CifarOptions {
  return { data: scratch(batchFiles()), folder: scratch(), backend: "wasm", epochs: 1, images: 2, workers: 1, ...own };
}

test("the plan has eight optimizers at two rates, and one run without the schedule", async () => {
  const runs = await planCifar({ models: ["a", "b"], seeds: [1] });
  expect(runs).toHaveLength(33);
  expect(runs.filter(({ plateau }) => !plateau)).toMatchObject([{ model: "a", epochs: 30 }]);
  expect(runs.filter(({ model }) => model === "b").map(({ epochs }) => epochs)).toEqual(new Array(16).fill(100));
  expect(await planCifar({ quick: true, seeds: [1, 2] })).toHaveLength(16);
});

test("a subject's constants and --hyper override the experiment's settings, and its ranges do not", async () => {
  const hyper = { beta1: 0.8, beta2: { min: 0.1, max: 0.2 }, learningRate: "1 / L", reach: { min: 1, max: 3 } };
  const runs = await planCifar({ optimizer: { ...descent(), like: "adam", hyper }, hyper: { epsilon: 0.1 } });
  expect(runs.map(({ learningRate }) => learningRate)).toEqual([0.001, 0.0001]);
  expect(runs[0].hyper).toMatchObject({ beta1: 0.8, beta2: 0.999, epsilon: 0.1, reach: 2 });
});

test.each<[CifarOptions, string]>([
  [{ optimizer: "bfgs" }, "only an update rule can train"],
  [{ optimizer: "adma" }, 'Did you mean "adam"'],
  [{ optimizer: { ...descent(), hyper: { reach: "1 / L" } } }, "--hyper"],
  [{ optimizer: { name: "odd", create: () => ({ step: () => JSON.parse("{") }) } }, "odd threw in step"],
  [{ optimizer: "adam", hyper: { beta1: 2 } }, "beta1 must be"],
  [{ optimizer: "adam", hyper: { beta: 0.5 } }, 'Did you mean "beta1"'],
  [{ epochs: 0.5 }, "epochs must be a whole number"],
  [{ workers: 0 }, "workers must be a whole number"],
  [{ rates: [-1] }, "must be a number above 0"],
  [{ shard: { index: 0, count: 2 } }, "no shard 0/2"],
  [{ data: join(import.meta.filename, "x") }, "There is no file or folder"],
  [{ folder: import.meta.filename }, "Cannot write"],
  [{ results: import.meta.filename }, "is not a file of cifar results"],
])("bad option %# is named", async (options, message) => {
  await expect(runCifar(experiment(options))).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringContaining(message),
  });
});

test("a run that diverges is recorded, and the rest go on", async () => {
  const options = { optimizer: "sgd", rates: [1e30, 1e3, 0.01], epochs: 2, data: scratch(batchFiles(4)), images: 5 };
  const { runs } = await runCifar(experiment(options));
  expect(runs.map(({ ending }) => ending)).toEqual(["diverged", "diverged", "completed"]);
  expect(runs[0].testAccuracy).toBeNull();
});

test("a rule that throws once its weights overflow has diverged", async () => {
  const step = (x, g, rate) => {
    x.set(x.map((value, i) => value - rate * g[i]));
    if (x.some((value) => Math.abs(value) > 1e39)) throw new Error("overflow");
  };
  const optimizer = { name: "careful", create: () => ({ step }) };
  const { runs } = await runCifar(experiment({ optimizer, rates: [1e60, 0.01] }));
  expect(runs.map(({ ending }) => ending)).toEqual(["diverged", "completed"]);
});

/** Runs an experiment, or only its first run, and lists the runs of which an epoch was trained. */
async function runsTrained(options: CifarOptions, stopAfterOne = false) {
  const [stop, trained] = [new AbortController(), [] as number[]];
  await runCifar({
    ...options,
    signal: stop.signal,
    onEvent(event) {
      if (event.kind === "epoch") trained.push(event.run);
      if (event.kind === "run" && stopAfterOne) stop.abort();
    },
  }).catch((error) => expect(error.name).toBe("AbortError"));
  return trained;
}

test("an experiment that ends leaves an interrupted one its checkpoints", async () => {
  const options = experiment({ optimizer: "sgd", rates: [0.1, 0.01] });
  expect(await runsTrained(options, true)).toEqual([0]);
  await runCifar({ ...options, rates: [0.1] });
  expect(await runsTrained(options)).toEqual([1]);
});

test("a change to the optimizer's file that its first steps do not show starts its runs afresh", async () => {
  const source = (late: number) => `const LATE = ${late};
    export default { name: "mine", create: (_, __, ___, t = 0) => ({ step(x) { if (++t > LATE) x.fill(0); } }) };`;
  const optimizer = join(scratch({ "mine.mjs": source(1000) }), "mine.mjs");
  const options = experiment({ optimizer, rates: [0.1, 0.01] });
  expect(await runsTrained(options, true)).toEqual([0]);
  expect(await runsTrained(options, true)).toEqual([]);
  writeFileSync(optimizer, source(5000));
  expect(await runsTrained(options)).toEqual([0, 1]);
});

test("an experiment resumes its finished runs, unless the code has changed", async () => {
  const options = experiment({ rates: [0.1, 0.01] });
  const epochsTrained = (sign: number, stopAfterOne: boolean) =>
    runsTrained({ ...options, optimizer: descent(sign) }, stopAfterOne);
  expect(await epochsTrained(1, true)).toEqual([0]);
  expect(await epochsTrained(0.5, false)).toEqual([0, 1]);
  expect(await epochsTrained(1, true)).toEqual([]);
  const [checkpoint] = readdirSync(options.folder as string).filter((name) => name.startsWith("checkpoint"));
  const path = join(options.folder as string, checkpoint);
  writeFileSync(path, readFileSync(path).subarray(0, 99));
  await expect(runCifar({ ...options, optimizer: descent() })).rejects.toThrow(
    "Delete the file to start that run again",
  );
});

test("shards merge into the results of one command, and no others do", async () => {
  const options = experiment({ optimizer: "sgd", rates: [0.1, 0.01, 0.001] });
  const part = async (index: number, own: CifarOptions = {}) => {
    const path = join(scratch(), `${index}.json`);
    await runCifar({ ...options, shard: { index, count: 2 }, results: path, ...own });
    return { path, results: await readStored(path, CIFAR_FORMAT) };
  };
  const [first, second, foreign, whole] = [
    await part(1),
    await part(2),
    await part(2, { seeds: [2] }),
    await runCifar(options),
  ];
  expect(untimed(mergeCifarResults([second, first]))).toEqual(untimed(whole));
  expect(() => mergeCifarResults([first])).toThrow("Missing shards: 2/2");
  expect(() => mergeCifarResults([first, second, first])).toThrow("are both shard 1/2");
  expect(() => mergeCifarResults([first, foreign])).toThrow("from another run");
  expect(() => mergeCifarResults([first, { path: "whole.json", results: whole }])).toThrow("whole.json is not a shard");
  expect(() => mergeCifarResults([first, { ...second, results: { ...second.results, runs: [] } }])).toThrow(
    "is damaged",
  );
});
