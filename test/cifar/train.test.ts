import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { type Backend, outputSizes } from "../../src/cifar/backends/backend.js";
import { openBackend } from "../../src/cifar/backends/choose.js";
import { AGREEMENT, disagreement } from "../../src/cifar/backends/compare.js";
import { batches, split } from "../../src/cifar/batches.js";
import { type CifarOptions, planCifar, runCifar } from "../../src/cifar/experiment.js";
import { MODELS, PIXELS, sum } from "../../src/cifar/models.js";
import { CIFAR_FORMAT, mergeCifarResults } from "../../src/cifar/results.js";
import { rateAfter, train } from "../../src/cifar/train.js";
import { readStored } from "../../src/contract/stored.js";
import type { Subject } from "../../src/contract/subject.js";
import { createRandom } from "../../src/math/random.js";
import { builtIn } from "../../src/subjects/resolve.js";
import { batchFiles, resumed, sampleDataset, sampleImages, scratch, spec, untimed } from "./sample-data.js";

let backend: Backend;
beforeAll(async () => {
  backend = await openBackend("wasm");
});

const descent = (sign = 1): Subject => ({
  name: "mine",
  create: () => ({
    step(x, g, rate) {
      for (let i = 0; i < x.length; i++) x[i] -= sign * rate * g[i];
    },
    save: () => null,
    load() {},
  }),
});

function experiment(own: CifarOptions = {}): CifarOptions {
  return { data: scratch(batchFiles()), folder: scratch(), backend: "wasm", epochs: 1, images: 2, ...own };
}

test("validation images come out of the training set, and only training images are standardised exactly", () => {
  const data = sampleDataset(30);
  const parts = split(data, { seed: 1, standardize: true });
  expect([...parts.train.indices, ...parts.validation.indices].sort((a, b) => a - b)).toEqual([
    ...data.train.labels.keys(),
  ]);
  expect(parts.validation.indices).toHaveLength(3);
  const [{ pixels }] = batches(parts.train);
  const green = [...pixels].filter((_, i) => i % 3 === 1);
  expect(sum(green) / green.length).toBeCloseTo(0, 5);
  expect(sum(green.map((value) => value ** 2)) / green.length).toBeCloseTo(1, 5);
});

test("augmentation shifts by up to four pixels, mirrors, and keeps each label with its image", () => {
  const data = sampleDataset(60);
  data.train.pixels.forEach((_, i, pixels) => {
    pixels[i] = 1 + [Math.floor(i / PIXELS) % 10, Math.floor(i / 96) % 32, Math.floor(i / 3) % 32][i % 3];
  });
  const [{ pixels, labels }] = batches(split(data, { seed: 1, standardize: false }).train, {
    random: createRandom(1),
    augment: true,
  });
  const moves = [...labels].map((label, n) => {
    const at = (row: number, column: number, c: number) =>
      Math.round(255 * pixels[n * PIXELS + 96 * row + 3 * column + c]) - 1;
    expect(at(16, 16, 0)).toBe(label);
    const direction = at(16, 17, 2) - at(16, 16, 2);
    const [down, right] = [16 - at(16, 16, 1), 16 - (direction > 0 ? at(16, 16, 2) : 31 - at(16, 16, 2))];
    const filled = pixels.subarray(n * PIXELS, (n + 1) * PIXELS).filter((value) => value > 0).length;
    expect(filled).toBe(3 * (32 - Math.abs(down)) * (32 - Math.abs(right)));
    return [down, right, direction];
  });
  const range = (k: number) => [Math.min, Math.max].map((pick) => pick(...moves.map((move) => move[k])));
  expect([0, 1, 2].flatMap(range)).toEqual([-4, 4, -4, 4, -1, 1]);
});

test("an epoch ends on a full batch, unless the short one is asked for or is all there is", async () => {
  const sizes = async (images: number, shortBatch?: boolean) => {
    const seen: number[] = [];
    const compile: Backend["compile"] = (pass) => {
      if (pass.training) seen.push(pass.images);
      return { ...backend.compile(pass), run: () => new Float32Array(sum(outputSizes(pass))) };
    };
    const [run] = await planCifar({ optimizer: "sgd", epochs: 1, shortBatch });
    const { history } = await train(run, {
      subject: descent(),
      data: sampleDataset(images),
      backend: { ...backend, compile },
    });
    expect(history[0].loss).toBeCloseTo(Math.log(10), 12);
    return seen;
  };
  expect([await sizes(80), await sizes(80, true), await sizes(10)]).toEqual([[64], [64, 8], [9]]);
});

test("the rate halves on the fourth epoch without a lower validation loss, down to 1e-5", () => {
  const after = (losses: number[], own = {}) =>
    rateAfter(
      spec(own),
      losses.map((validationLoss) => ({ validationLoss })),
    );
  expect(after([2, 1, 1, 1, 1])).toBe(0.001);
  expect(after([2, 1, 1, 1, 1, 1])).toBe(0.0005);
  expect(after([2, 1, 1, 1, 1, 1], { plateau: false })).toBe(0.001);
  expect(after(new Array(40).fill(1))).toBe(1e-5);
  expect(after(new Array(40).fill(1), { learningRate: 1e-6 })).toBe(1e-6);
});

test("training stops six epochs after the best, whose weights are tested, and the test set decides nothing", async () => {
  const data = sampleDataset(2);
  const run = spec({ epochs: 30, learningRate: 0.01 });
  const result = await train(run, { subject: descent(), data, backend });
  expect(result).toMatchObject({ ending: "stopped-early", bestEpoch: 1, parameters: 131_466 });
  expect(result.history.map(({ learningRate }) => learningRate)).toEqual([0.01, 0.01, 0.01, 0.01, 0.01, 0.005, 0.005]);
  expect(result.history[6].loss).toBeLessThan(result.history[0].loss);
  const first = await train({ ...run, epochs: 1 }, { subject: descent(), data, backend });
  expect(result.testLoss).toBe(first.testLoss);
  const other = await train(run, { subject: descent(), data: { ...data, test: sampleImages(3, 9) }, backend });
  expect(untimed(other.history)).toEqual(untimed(result.history));
});

test.each(["a", "b"] as const)("an interrupted run of model %s loses one epoch and ends the same", async (model) => {
  const [run, training] = [spec({ model, epochs: 2 }), { subject: builtIn("adam"), data: sampleDataset(3), backend }];
  const { result, trained } = await resumed(run, training, 1);
  expect(trained).toEqual([2]);
  expect(untimed(result)).toEqual(untimed(await train(run, training)));
});

test("a rule with no save is warned of, and starts again instead of resuming with lost state", async () => {
  const subject: Subject = {
    name: "forgetful",
    create: (...given) => ({ step: builtIn("adam").create?.(...given).step as never }),
  };
  const warnings: string[] = [];
  const training = { subject, data: sampleDataset(2), backend, warn: (message: string) => warnings.push(message) };
  expect((await resumed(spec({ epochs: 2 }), training, 1)).trained).toEqual([1, 2]);
  expect(warnings[0]).toContain("forgetful has no save and load");
});

test("a subject gets float64 vectors to keep, its ranks, and an oracle on the same batch", async () => {
  const kept: Float64Array[] = [];
  const subject: Subject = {
    name: "curious",
    ranks: [2],
    create(_, sizes, shapes) {
      expect([sum([...sizes]), ...shapes.slice(0, 2)]).toEqual([131_466, [27, 32], [32, 1]]);
      return {
        step(x, g, _rate, f) {
          kept.push(g);
          expect(x).toBeInstanceOf(Float64Array);
          expect(f.gradient(x).every((value, i) => value === g[i])).toBe(true);
          const squared = g.reduce((total, value) => total + value ** 2, 0);
          expect((f.value(x) - f.value(x.map((value, i) => value - 1e-3 * g[i]))) / (1e-3 * squared)).toBeCloseTo(1, 1);
        },
        output: (x) => x.map(() => 0),
      };
    },
  };
  const { testLoss } = await train(spec({ epochs: 2 }), { subject, data: sampleDataset(2), backend });
  expect(kept[0] === kept[1]).toBe(false);
  expect(testLoss).toBeCloseTo(Math.log(10), 12);
});

test("the plan has eight optimizers at two rates, and one run without the schedule", async () => {
  const runs = await planCifar({ models: ["a", "b"] });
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

/** The wasm back end, with `alter` applied to each output. */
const altered = (alter: (output: Float32Array) => void): Backend => ({
  ...backend,
  compile(pass) {
    const { input, run } = backend.compile(pass);
    return {
      input,
      run() {
        const output = run();
        alter(output);
        return output;
      },
    };
  },
});

test("a back end's fault under f.gradient is not blamed on the rule", async () => {
  const fault = new Error("The device is gone.");
  let calls = 0;
  const failing = altered(() => {
    if (++calls === 2) throw fault;
  });
  const subject = { name: "mine", create: () => ({ step: (x, _g, _rate, f) => void f.gradient(x) }) };
  await expect(train(spec(), { subject, data: sampleDataset(2), backend: failing })).rejects.toBe(fault);
});

test("a back end that gets one row of the first filter's gradient wrong fails the comparison", () => {
  const wrong = altered((output) => output.fill(0, 20, 52));
  expect(disagreement(wrong, backend, MODELS.a, 2)).toBeGreaterThan(AGREEMENT);
  expect(
    disagreement(
      altered(() => {}),
      backend,
      MODELS.a,
      2,
    ),
  ).toBe(0);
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
