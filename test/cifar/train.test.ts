import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { type Backend, outputSizes } from "../../src/cifar/backends/backend.js";
import { openBackend } from "../../src/cifar/backends/choose.js";
import { AGREEMENT, disagreement } from "../../src/cifar/backends/compare.js";
import { deviceError } from "../../src/cifar/backends/webgpu/dawn.js";
import { planCifar } from "../../src/cifar/experiment.js";
import { MODELS } from "../../src/cifar/models.js";
import { rateAfter } from "../../src/cifar/progress.js";
import { trainAll } from "../../src/cifar/sweep.js";
import { train } from "../../src/cifar/train.js";
import type { Subject } from "../../src/contract/subject.js";
import { sum } from "../../src/math/statistics.js";
import { builtIn } from "../../src/subjects/resolve.js";
import {
  descent,
  expectVersion1ToResume,
  resumed,
  sampleDataset,
  sampleImages,
  scratch,
  spec,
  untimed,
} from "./sample-data.js";

let backend: Backend;
beforeAll(async () => {
  backend = await openBackend("wasm");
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

test("a checkpoint of version 0.1 resumes", () => expectVersion1ToResume(backend));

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

test("a rule that throws is left out of a sweep, but a lost device ends the sweep and is blamed on no rule", async () => {
  const sweep = async (first: Subject, compile: Backend["compile"]) => {
    const [optimizer, folder, warnings] = [[first, { ...descent(), name: "second" }], scratch(), []];
    const specs = await planCifar({ optimizer, rates: [0.01], epochs: 1 });
    const outcome = await trainAll(specs, {
      optimizer,
      data: sampleDataset(10),
      backend: { ...backend, compile },
      checkpoints: specs.map((_, k) => join(folder, `${k}.json`)),
      remote: false,
      equations: false,
      onEvent: (event) => event.kind === "warning" && warnings.push(event.message),
    }).then(
      ({ runs }) => runs.map((run) => run.optimizer),
      (error) => error.message,
    );
    return { outcome, warnings };
  };
  const throwing = { name: "first", create: () => ({ step: () => JSON.parse("{") }) };
  expect(await sweep(throwing, backend.compile)).toEqual({
    outcome: ["second"],
    warnings: [expect.stringContaining("Going on without first")],
  });
  const lost = () => {
    throw deviceError("was lost");
  };
  expect(await sweep({ ...descent(), name: "first" }, lost)).toEqual({
    outcome: expect.stringMatching(/^The WebGPU device was lost/),
    warnings: [],
  });
});
