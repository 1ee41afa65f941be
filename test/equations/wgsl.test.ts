import { readFileSync } from "node:fs";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { RULE_TABLE } from "../../src/algorithms/index.js";
import { DeviceRules, whyNotOnDevice } from "../../src/algorithms/shared/device-rules.js";
import { factorizes } from "../../src/algorithms/shared/reading.js";
import { type Dawn, openDawn } from "../../src/cifar/backends/webgpu/dawn.js";
import { MODELS } from "../../src/cifar/models.js";
import { printEquations } from "../../src/equations/print.js";
import { createBuffer } from "../../src/equations/wgsl/recording.js";
import { lengthOf } from "../../src/execute/shapes.js";
import { MATH_FUNCTIONS } from "../../src/math/arithmetic.js";
import { createRandom } from "../../src/math/random.js";
import { builtIn, resolveSubject } from "../../src/subjects/resolve.js";
import { differenceFromHost } from "./follows-host.js";
import { altered, startRuns } from "./on-device.js";
import { gradients, program } from "./programs.js";
import { ruleOf, run } from "./run.js";

const { RATECHECK_CIFAR_BACKENDS: wanted = "", RATECHECK_FULL_EFFORT: full } = process.env;
const LIMITS = { maxStorageBufferBindingSize: 2 ** 27, maxBufferSize: 2 ** 28 };
const COMPILED = RULE_TABLE.filter(({ definition }) => !factorizes(definition)).map(({ subject }) => subject.name);
const SHAPES = MODELS.b.parameters.map(({ shape }) => shape);

const training = (name, hyper = {}) => ({ subject: builtIn(name), hyper, shapes: SHAPES });

test("what the device cannot run says why, and the other built-ins fit WebGPU's default limits on Model B", () => {
  const why = (one, limits = LIMITS) => whyNotOnDevice(one, limits);
  expect(COMPILED.filter((name) => why(training(name)))).toEqual([]);
  expect(why(training("shampoo"))).toBe("its matrixPower needs float64, which WGSL lacks");
  expect(why(training("soap"))).toMatch(/its eigenvectors needs float64/);
  expect(why(training("adam", { accumulationSteps: 2 }))).toBe("it accumulates gradients");
  expect(why(training("adam"), { ...LIMITS, maxBufferSize: 2 ** 20 })).toMatch(/too large/);
  const own = (declared) => ({ ...training("sgd"), subject: resolveSubject({ name: "mine", ...declared }) });
  expect(why(own({ like: "adam", create: () => ({ step() {} }) }))).toMatch(/given as code/);
  expect(why(own({ equations: "repeat floor(norm(g))\nx = x - g\nend" }))).toMatch(/count of a repeat/);
  expect(why(own({ equations: "x = x - learningRate * sign(g)" }))).toBeUndefined();
});

describe.runIf(wanted.includes("webgpu"))("on WebGPU (when RATECHECK_CIFAR_BACKENDS names it, as in .ci/cifar)", () => {
  let gpu: Dawn;
  beforeAll(async () => {
    gpu = await openDawn();
  });
  afterAll(() => gpu?.close());

  test.each(COMPILED)("%s follows the host step by step, to float32 rounding", async (name) => {
    expect(await differenceFromHost(gpu, name, Boolean(full))).toBeUndefined();
  });

  test.each([
    ["adam", "a root that is out by a thousandth", /sqrt\(/g, "1.001 * sqrt("],
    ["lamb", "a sum that drops its first term", /, (\w+), k == chunk\)/g, ", 0.0, k == chunk)"],
    ["adamax", "min for max", /max\(/g, "min("],
  ])("%s compiled with %s is refuted", async (name, _, right, wrong) => {
    const createShaderModule = ({ code }) => gpu.device.createShaderModule({ code: code.replace(right, wrong) });
    expect(await differenceFromHost(altered(gpu, { createShaderModule }), name)).toMatch(/^At step \d+, coordinate/);
  });

  /** As `run`, on the device. */
  async function runOnDevice(equations, shapes, steps, hyper = {}) {
    const { subject } = ruleOf(equations, hyper);
    const started = startRuns(gpu, [{ subject, hyper, shapes, x0: new Float64Array(steps[0].length) }]);
    const [rows] = await started.steps(steps, () => [0.5]);
    return [...rows.at(-1).slice(-steps[0].length)];
  }

  test("generated programs on whole numbers give exactly what the host does", async () => {
    const agree = fc.asyncProperty(program, gradients, fc.nat(1), async (block, steps, require) => {
      const equations = printEquations(block).join("\n");
      const expected = run(equations, [[2, 3]], steps, { hyper: { require } });
      const actual = await runOnDevice(equations, [[2, 3]], steps, { require });
      expect(actual.map((entry) => entry + 0)).toEqual(expected.map((entry) => entry + 0));
    });
    await fc.assert(agree, { seed: 16, numRuns: full ? 200 : 12 });
  });

  const closeTo = (expected, share = 2e-5) =>
    expected.map((value) => expect.closeTo(value, -Math.log10(2 * share * Math.abs(value) + 1e-30)));

  test.each([
    ["powers of negatives and of zero", "(g^3 + g^0 + (g - 1)^-2) * (abs(g)^0.3 + abs(g)^0.5 + g^1)"],
    ["small arguments", "expm1(g) * log1p(abs(g)) * tanh(40 * g) * sinh(g) * cbrt(g)"],
    ["every function", MATH_FUNCTIONS.map((name) => `${name}(abs(g) + 0.3)`).join(" + ")],
    ["a remainder and a clip", "mod(g, 0.7) + clip(g, 1, -1) + (g != 0 and g <= 2)"],
  ])("%s", async (_, term) => {
    const steps = [[-3, -0.2, -1e-4, 0, 1e-6, 0.24, 0.26, 2.5]];
    expect(await runOnDevice(`x = ${term}`, [[8]], steps)).toEqual(closeTo(run(`x = ${term}`, [[8]], steps)));
  });

  test.each([
    ["rows and columns in one loop", "x = rowMean(g) * columnMax(g) + rowMin(g) + columnNorm(g) + sum(g, -1)"],
    ["all tensors", "x = g * maxAll(g) + rmsAll(x) + (rank == 2 ? minAll(g) : size)"],
    ["matrices", "A = gram(g, 0) + identity(rows)\nx = alongAxis(gram(g, 1), A' @ g, 1) / diagonal(A)"],
    ["nested branches on entries", "if min(g) < 1.01\nif max(x) > 0\nn += 1\nend\nelse\nn += 4\nend\nx += n + g"],
  ])("reductions and branches over %s, on tensors long enough to need chunks", async (_, equations) => {
    const shapes = [
      [3, 70, 31],
      [66, 2],
      [1, 1],
    ];
    const random = createRandom(1);
    const steps = [1, 2, 3].map(() => Array.from({ length: lengthOf(shapes) }, () => 1 + random.uniform()));
    expect(await runOnDevice(equations, shapes, steps)).toEqual(closeTo(run(equations, shapes, steps)));
  });

  test("a run among others is the same run alone, when runs stop, lag and fill several buffers", async () => {
    const shapes = [[20, 9], [9]];
    const random = createRandom(2);
    const vector = () => Float64Array.from({ length: 189 }, () => random.uniform() - 0.5);
    const names = ["radam", "lamb", "radam", "sam", "radam", "radam", "sam", "schedule-free-sgd"];
    const runs = names.map((name, k) => ({
      subject: builtIn(name),
      hyper: { beta2: 0.9 + k / 100 },
      shapes,
      x0: vector(),
    }));
    const steps = Array.from({ length: 9 }, vector);
    const rateOf = (k, t) => ((k === 2 && t < 3) || (k === 3 && t > 4) ? undefined : 0.01 * (k + 1));
    const narrow = altered(gpu, { limits: { ...LIMITS, maxStorageBufferBindingSize: 5000 } });
    const together = await startRuns(narrow, runs, 0.5).steps(steps, (t) => runs.map((_, k) => rateOf(k, t)));
    for (const [k, one] of runs.entries())
      expect(together[k]).toEqual((await startRuns(gpu, [one], 0.5).steps(steps, (t) => [rateOf(k, t)]))[0]);
  });

  test.each(["nadam", "prodigy", "adafactor", "sgd"])(
    "%s resumes on the host, and the host's on the device",
    async (name) => {
      const one = {
        subject: builtIn(name),
        hyper: { minFactoredSide: 2 },
        shapes: [[2, 2], [2]],
        x0: [1, 2, 3, 4, 5, 6],
      };
      const steps = [1, 2, 3, 4, 5, 6].map((t) => Float64Array.from(one.x0, (entry) => Math.sin(t + entry)));
      const rate = () => [0.1];
      const [whole] = await startRuns(gpu, [one]).steps(steps, rate);
      const first = startRuns(gpu, [one]);
      const x = (await first.steps(steps.slice(0, 2), rate))[0][1];
      const host = one.subject.create(one.hyper, [4, 2], one.shapes);
      host.load(await first.rules.save(0));
      for (const g of steps.slice(2, 4)) host.step(x, g, 0.1);
      const last = startRuns(gpu, [{ ...one, x0: x }]);
      last.rules.load(0, host.save());
      expect([...(await last.steps(steps.slice(4), rate))[0][1]]).toEqual(closeTo([...whole[5]], 1e-6));
      expect(() => last.rules.load(0, { ...host.save(), rule: "lion" })).toThrow(/saved by another rule/);
    },
  );

  test("the states that version 0.1 saved resume as on the host", async () => {
    const samples = JSON.parse(
      readFileSync(new URL("../fixtures/formats/rule-states-v1.json", import.meta.url), "utf8"),
    );
    for (const { name, hyper, saved, x } of samples) {
      const one = { subject: builtIn(name), hyper, shapes: [[2], [1]], x0: x };
      const [host, point] = [one.subject.create(hyper, [2, 1]), Float64Array.from(x)];
      const { rules, steps } = startRuns(gpu, [one]);
      host.load(saved);
      rules.load(0, saved);
      host.step(point, Float64Array.of(1, -2, 3), 0.1);
      expect([...(await steps([[1, -2, 3]], () => [0.1]))[0][0]], name).toEqual(closeTo([...point], 1e-6));
    }
  });

  test("a step of the sweep on three seeds takes a dispatch for each rule, and sends under 1 KB", () => {
    const names = ["sgd", "momentum", "nesterov-momentum", "adagrad", "adadelta", "rmsprop", "adam", "nadam"];
    const runs = names.flatMap((name) => Array(6).fill({ ...training(name), shapes: SHAPES.slice(0, 8) }));
    let [dispatches, sent] = [0, 0];
    const counted = altered(gpu, { queue: { writeBuffer: (_, __, data) => (sent += data.byteLength) } });
    const [x, g] = [1, 1].map((floats) => createBuffer(gpu.device, floats));
    const rules = new DeviceRules(counted, runs, { x, g, stride: 0 });
    const pass = { setPipeline() {}, setBindGroup() {}, dispatchWorkgroups: () => dispatches++ };
    for (let t = 0; t < 3; t++) {
      [dispatches, sent] = [0, 0];
      rules.step(pass, Array(runs.length).fill(0.1));
    }
    expect(dispatches).toBe(names.length);
    expect(sent).toBeLessThan(256);
  });
});
