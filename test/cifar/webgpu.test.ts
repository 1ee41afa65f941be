import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { planCifar, runCifar } from "ratecheck/cifar";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import type { Backend } from "../../src/cifar/backends/backend.js";
import { openWasm } from "../../src/cifar/backends/wasm.js";
import { entriesOf, gatherShaders, pagesOf, shuffleOf } from "../../src/cifar/backends/webgpu/batches.js";
import { type Dawn, openDawn } from "../../src/cifar/backends/webgpu/dawn.js";
import { networkMemory } from "../../src/cifar/backends/webgpu/network.js";
import { openWebGpu } from "../../src/cifar/backends/webgpu/open.js";
import { memoryOf } from "../../src/cifar/backends/webgpu/shader.js";
import { layOut, Workspace } from "../../src/cifar/backends/webgpu/workspace.js";
import { batches, split } from "../../src/cifar/batches.js";
import { readCheckpoint } from "../../src/cifar/checkpoint.js";
import { PIXELS } from "../../src/cifar/models.js";
import { train, trainOnHost } from "../../src/cifar/train.js";
import { trainTogether } from "../../src/cifar/train-together.js";
import { USAGE } from "../../src/equations/webgpu-flags.js";
import { createRandom, streamState } from "../../src/math/random.js";
import { sum } from "../../src/math/statistics.js";
import { builtIn, resolveSubject } from "../../src/subjects/resolve.js";
import { batchFiles, expectVersion1ToResume, resumed, sampleDataset, scratch, spec, untimed } from "./sample-data.js";

// Each size of batch has shaders of its own, which take seconds to compile, so these tests keep to 3 images and 64.

const jobOf = (optimizer, own = {}) => ({ subject: builtIn(optimizer), spec: spec({ optimizer, ...own }) });

/** A result in which float32's rounding is allowed for. */
const nearly = (result, digits) =>
  JSON.parse(JSON.stringify(untimed({ ...result, device: undefined })), (key, value) =>
    /loss$/i.test(key) && value !== null ? expect.closeTo(value, digits) : value,
  );

describe.runIf(process.env.RATECHECK_CIFAR_BACKENDS?.includes("webgpu"))("webgpu (as in .ci/cifar)", () => {
  const globals = () => [Reflect.ownKeys(globalThis), globalThis.setImmediate];
  const data = sampleDataset(4, 5);
  let [backend, wasm]: Backend[] = [];
  let dawn: Dawn;
  let nullDriver: GPU;
  let before: unknown;
  beforeAll(async () => {
    wasm = await openWasm();
    before = globals();
    backend = await openWebGpu();
    dawn = await backend.dawn();
    nullDriver = (await import("webgpu")).create(["backend=null"]);
  });
  afterAll(() => backend?.close());

  const spyOn = (object, method) => {
    const spy = vi.spyOn(object, method);
    onTestFinished(() => spy.mockRestore());
    return spy;
  };

  test("the device draws the host's batches, bit for bit, from images in several buffers", async () => {
    const { train: few } = split(sampleDataset(40), { seed: 1, standardize: true });
    const part = { ...few, indices: Uint32Array.from({ length: 8300 }, (_, i) => few.indices[i % 36]) };
    const [size, count, seeds] = [part.indices.length, 129 * 64 + 3, [5, 6]];
    const memory = networkMemory({ model: "b", images: 64 });
    const [shuffle, pages] = [shuffleOf(size, count, true), pagesOf(part.images, 15 * PIXELS)];
    const [values, totals] = [memoryOf("kept", 768), memoryOf("kept", 4)];
    const source = { pages, entries: shuffle.order, size, values, totals, training: { augment: true } };
    const gather = gatherShaders(source, 64, memory);
    expect([gather.length, shuffle.shaders.length]).toEqual([3, 3]);
    const space = new Workspace(dawn, layOut([shuffle.shaders, gather]), seeds.length);
    await space.compile([...shuffle.shaders, ...gather]);
    const compute = (shaders) => {
      const encoder = dawn.device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      space.dispatch(pass, shaders, [1, 0]);
      pass.end();
      dawn.device.queue.submit([encoder.finish()]);
    };
    for (const page of pages) space.write(page.memory, 0, page.pixels);
    for (const [run, seed] of seeds.entries()) {
      space.write(shuffle.members, run, entriesOf(part));
      space.write(shuffle.stream, run, Int32Array.of(...streamState(seed), 0));
      space.write(values, run, part.values);
    }
    compute(shuffle.shaders);
    for (const [run, seed] of seeds.entries()) {
      const read = async (from, length) => new Float32Array(await dawn.read(...space.locate(from, run), 4 * length));
      let step = 0;
      for (const batch of batches(part, { random: createRandom(seed), augment: true, count })) {
        if (step++ % 43 !== 0) continue;
        space.write(totals, run, Float32Array.of(0, 0, 64 * (step - 1)));
        compute(gather);
        const pixels = await read(memory.pixels, batch.pixels.length);
        expect(pixels.findIndex((value, i) => value !== batch.pixels[i])).toBe(-1);
        const oneHot = await read(memory.labels, 10 * batch.labels.length);
        expect([...oneHot.keys()].filter((i) => oneHot[i]).map((i) => i % 10)).toEqual([...batch.labels]);
        expect([...(await read(memory.seed, 1))]).toEqual([batch.seed]);
      }
      expect(step).toBe(130);
    }
  });

  const own = resolveSubject({
    name: "mine",
    hyper: { beta: 0.5 },
    equations: "m = beta * m + g\nx = x - learningRate * m / (1 + norm(m))\noutput = (output + x) / 2",
  });
  const SWEEPS = {
    a: [
      jobOf("sgd", { learningRate: 1e30, epochs: 3 }),
      jobOf("adam", { epochs: 3, seed: 2 }),
      jobOf("sgd", { learningRate: 0.01, epochs: 30, seed: 3 }),
      jobOf("sam", { learningRate: 0.01, epochs: 2 }),
      { subject: own, spec: spec({ optimizer: "mine", hyper: { beta: 0.5 }, learningRate: 0.1, epochs: 2 }) },
    ],
    b: [
      jobOf("sgd", { model: "b", learningRate: 1e30, epochs: 2 }),
      jobOf("momentum", { model: "b", learningRate: 1e-4, hyper: { momentum: 0.9 }, epochs: 2, seed: 2 }),
    ],
  };

  test.each(["a", "b"])("each run of model %s in a batch matches itself alone, and the host's", async (model) => {
    const [jobs, data] = [SWEEPS[model], sampleDataset(4, model === "a" ? 5 : 1)];
    const sizes: number[] = [];
    const together = await trainTogether(jobs, { data, backend, onStart: (count) => sizes.push(count) });
    expect(sizes).toEqual([jobs.length]);
    expect(together[0].ending).toBe("diverged");
    expect(together.slice(1).map(({ ending }) => ending)).not.toContain("diverged");
    for (const [k, { spec, subject }] of jobs.entries()) {
      expect(untimed(together[k])).toEqual(untimed(await train(spec, { subject, data, backend })));
      // Batch norm over three images magnifies the differences between back ends, so Model B keeps to one.
      const onHost = await trainOnHost(spec, { subject, data, backend: model === "a" ? wasm : backend });
      expect(untimed(together[k])).toMatchObject(nearly(onHost, 4));
    }
    if (model === "b") return;
    expect(together[2].ending).toBe("stopped-early");
    expect(together[2].history.at(-1).learningRate).toBe(0.005);
  });

  test("a full batch and then a short one give the host's scores", async () => {
    const { spec, subject } = jobOf("sgd", { learningRate: 0.1, shortBatch: true });
    const training = { subject, data: sampleDataset(75) };
    const expected = nearly(await train(spec, { ...training, backend: wasm }), 4);
    expect(untimed(await train(spec, { ...training, backend }))).toMatchObject(expected);
  });

  /** Lists each dispatch's number of runs, and makes none, so that tests of the traffic can afford many steps. */
  function withoutDispatches() {
    const pass = dawn.device.createCommandEncoder().beginComputePass();
    const { mock } = spyOn(Object.getPrototypeOf(pass), "dispatchWorkgroups").mockImplementation(() => {});
    return () => mock.calls.map(([, , runs]) => runs);
  }

  test("runs share a step's dispatches, a step moves under 1 KB, and an epoch is read back once", async () => {
    const specs = await planCifar({ models: ["a"], epochs: 1, seeds: [1] });
    const jobs = specs.map((spec) => ({ spec, subject: builtIn(spec.optimizer) }));
    const dispatches = withoutDispatches();
    const [writes, buffers] = [spyOn(dawn.device.queue, "writeBuffer"), spyOn(dawn.device, "createBuffer")];
    const mapped = () => buffers.mock.calls.flatMap(([{ usage, size }]) => (usage & 3 ? size : []));
    const marks: number[][] = [];
    const onBatch = (job, epochs) => {
      if (job > 0) return;
      const bytes = sum(writes.mock.calls.map(([, , values]) => values.byteLength));
      marks.push([Math.round(10 * epochs), bytes, dispatches().length, mapped().length]);
    };
    spyOn(process, "availableMemory").mockReturnValue(2 ** 40);
    await trainTogether(jobs, { data: sampleDataset(712), backend, onBatch });
    // The first step also sends the tables of the rules' shaders.
    const [first, last] = [marks[0], marks.find(([steps]) => steps === 10)];
    const [steps, bytes, perStep] = last.map((value, k) => (value - first[k]) / (k ? 9 : 1));
    expect([jobs.length, steps, last[3]]).toEqual([16, 9, 0]);
    // The default sweep, with its several seeds, has fewer than four times as many runs.
    expect(4 * bytes).toBeLessThan(1000);
    expect(bytes).toBeGreaterThan(0);
    // The network makes 27, and each rule one.
    expect(perStep).toBe(27 + 8);
    // No loss was scored, so each run has diverged and none is tested.
    expect(mapped()).toEqual([16 * 32]);
  });

  test("a run that has ended is in no dispatch", async () => {
    const pass = dawn.device.createCommandEncoder().beginComputePass();
    const { mock } = spyOn(Object.getPrototypeOf(pass), "dispatchWorkgroups");
    const work = async (...epochs) => {
      const before = mock.calls.length;
      await trainTogether(
        epochs.map((own) => jobOf("sgd", own ? { epochs: own } : { learningRate: 1e30, epochs: 9 })),
        { data, backend },
      );
      return sum(mock.calls.slice(before).map(([, , runs]) => runs));
    };
    expect(await work(3, 1, 0)).toBe((await work(3)) + (await work(1)) + (await work(0)));
  });

  test.each(["a", "b"])("an interrupted run of model %s loses one epoch and ends the same", async (model) => {
    const { spec, subject } = jobOf("nadam", { model, epochs: 2 });
    const { result, trained } = await resumed(spec, { subject, data, backend }, 1);
    expect(trained).toEqual([2]);
    expect(untimed(result)).toEqual(untimed(await train(spec, { subject, data, backend })));
  });

  test("a checkpoint of version 0.1 resumes on the device", () => expectVersion1ToResume(backend));

  test("the host resumes the device's checkpoint", async () => {
    const { spec, subject } = jobOf("adam", { epochs: 3 });
    const [checkpoint, stop] = [join(scratch(), "checkpoint.json"), new AbortController()];
    const onBatch = (epochs) => epochs > 1 && stop.abort();
    const training = { subject, data, backend };
    await expect(train(spec, { ...training, checkpoint, onBatch, signal: stop.signal })).rejects.toThrow("abort");
    const result = await train(spec, { subject, data, backend: wasm, checkpoint });
    expect(untimed(result)).toMatchObject(nearly(await train(spec, training), 4));
  });

  test("fewer workers or little free memory give smaller batches, with the same results", async () => {
    const jobs = [1, 2, 3].map((seed) => jobOf("sgd", { seed }));
    const whole = untimed(await trainTogether(jobs, { data, backend }));
    const sizesWith = async (workers?: number) => {
      const sizes: number[] = [];
      const results = await trainTogether(jobs, { data, backend, workers, onStart: (count) => sizes.push(count) });
      expect(untimed(results)).toEqual(whole);
      return sizes;
    };
    expect(await sizesWith(2)).toEqual([2, 1]);
    spyOn(process, "availableMemory").mockReturnValue(1);
    expect(await sizesWith()).toEqual([1, 1, 1]);
  });

  test("a device with 512 MiB and WebGPU's default limits takes all the images, and fewer runs at once", async () => {
    // Dawn's null device is such a one. It validates every command, and computes nothing.
    const small = await openDawn(await nullDriver.requestAdapter());
    onTestFinished(small.close);
    expect(small.device.limits.maxStorageBufferBindingSize).toBe(2 ** 27);
    const train = { pixels: new Uint8Array(50_000 * PIXELS), labels: new Uint8Array(50_000) };
    const sizes: number[] = [];
    const training = {
      data: { ...data, train },
      backend: { ...backend, dawn: async () => small },
      onStart: (count) => sizes.push(count),
    };
    spyOn(process, "availableMemory").mockReturnValue(2 ** 40);
    const jobs = (model, length) => Array.from({ length }, () => jobOf("adam", { model, images: 80 }));
    expect(await trainTogether([...jobs("a", 17), ...jobs("b", 3)], training)).toHaveLength(20);
    expect(sizes).toEqual([5, 4, 4, 4, 2, 1]);
    const taken = small.device.createBuffer({ size: 2 ** 28, usage: USAGE.STORAGE });
    await expect(trainTogether(jobs("b", 2), training)).rejects.toThrow("too little memory for one run of Model B");
    taken.destroy();
  });

  test("a refused command or a lost device is an error, not a stale answer", async () => {
    const refusing = await openDawn();
    onTestFinished(refusing.close);
    const buffer = refusing.device.createBuffer({ size: 4, usage: USAGE.COPY_SRC });
    refusing.device.queue.writeBuffer(buffer, 0, Float32Array.of(7));
    await expect(refusing.read(buffer)).rejects.toThrow("refused a command");

    const lost = await openDawn();
    const [{ spec, subject }, checkpoint] = [jobOf("sgd", { epochs: 2 }), join(scratch(), "checkpoint.json")];
    const training = { subject, data, backend, checkpoint };
    const failing = { ...training, backend: { ...backend, dawn: async () => lost }, onEpoch: lost.close };
    await expect(train({ ...spec, epochs: 9 }, failing)).rejects.toThrow(/was lost.*resumes the run/);
    const { history } = (await readCheckpoint(checkpoint)).progress;
    expect((await train(spec, training)).history[0]).toEqual(history[0]);
  });

  test("in a file of subjects, equations update on the device and the rest on the host, to the same effect", async () => {
    const source = `const equations = "x = x - learningRate * g";
      export default [
        { name: "code", create: () => ({ save: () => null, load() {}, step: (x, g, rate) => x.set(x.map((v, i) => v - rate * g[i])) }) },
        { name: "equations", equations },
        { name: "refused", equations: "x = x - learningRate * g * mean(matrixPower(identity(1), 1))" },
      ];`;
    const events = [];
    const { runs } = await runCifar({
      optimizer: join(scratch({ "three.mjs": source }), "three.mjs"),
      ...{
        data: scratch(batchFiles()),
        folder: scratch(),
        backend: "webgpu",
        images: 4,
        epochs: 2,
        rates: [0.1, 0.01],
      },
      onEvent: (event) => events.push(event),
    });
    const all = (kind) => events.filter((event) => event.kind === kind);
    expect(all("run").map(({ run }) => run)).toEqual([2, 3, 0, 1, 4, 5]);
    expect(all("workers").map(({ count }) => count)).toEqual([2, 1]);
    expect(all("warning")).toMatchObject([{ message: expect.stringMatching(/^refused updates on the host/) }]);
    for (const [k, { history }] of runs.entries())
      expect(untimed(history)).toMatchObject(nearly(runs[k % 2], 5).history);
  });

  test("a rule that throws in mid-step, or has a damaged checkpoint, is left out of a batch that goes on", async () => {
    const source = `export default [
      { name: "throws", equations: "repeat 2 - t * t\\n  x = x - learningRate * g\\nend" },
      { name: "damaged", equations: "x = x - 2 * learningRate * g" },
      { name: "sound", equations: "x = x - learningRate * g" },
    ];`;
    const [optimizer, folder] = [join(scratch({ "three.mjs": source }), "three.mjs"), scratch()];
    const options = {
      optimizer,
      folder,
      data: scratch(batchFiles()),
      backend: "webgpu",
      images: 4,
      epochs: 2,
      rates: [0.1],
    };
    const faultsOf = ({ findings }) =>
      findings.filter(({ error }) => error).map(({ subject, details }) => `${subject}: ${details}`);
    const first = await runCifar(options);
    expect(first.runs.map((run) => run.optimizer)).toEqual(["damaged", "sound"]);
    expect(faultsOf(first)).toEqual([expect.stringMatching(/^throws: throws threw in step: .*a repeat needs/)]);

    const checkpoints = readdirSync(folder)
      .filter((name) => name.startsWith("checkpoint"))
      .map((name) => join(folder, name));
    const [damaged, sound] = ["damaged", "sound"].map((name) =>
      checkpoints.find((path) => readFileSync(path, "utf8").includes(`"${name}"`)),
    );
    writeFileSync(damaged, "{");
    rmSync(sound);
    const second = await runCifar(options);
    expect(untimed(second.runs)).toMatchObject(
      [nearly(first.runs[1], 6)].map(({ history }) => ({ optimizer: "sound", history })),
    );
    expect(faultsOf(second)).toEqual([expect.stringMatching(/^damaged: .*Delete the file/), ...faultsOf(first)]);
  });

  test("no global has been set or replaced, and a software renderer is no GPU", () => {
    expect(globals()).toEqual(before);
    if (process.env.VK_ICD_FILENAMES?.includes("lvp_icd")) expect(backend.device.gpu).toBe(false);
  });
});
