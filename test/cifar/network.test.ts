import { createRequire } from "node:module";
import { beforeAll, expect, test } from "vitest";
import type { Backend, BackendName } from "../../src/cifar/backends/backend.js";
import { chooseBackend, openBackend } from "../../src/cifar/backends/choose.js";
import { dropoutMask, type Kernels, type TensorFlow } from "../../src/cifar/backends/kernels.js";
import { eagerProgram } from "../../src/cifar/backends/pass.js";
import { wasmKernels } from "../../src/cifar/backends/wasm-kernels.js";
import { isSoftware } from "../../src/cifar/backends/webgpu/open.js";
import { MODEL_NAMES, MODELS } from "../../src/cifar/models.js";
import { ourAnswers, PARITY_TOLERANCE, PYTORCH_SUMMARIES, summarize, worstError } from "./parity.js";

let wasm: Backend;
beforeAll(async () => {
  wasm = await openBackend("wasm");
});

test("the models have the published parameter counts", () => {
  expect(MODELS.a).toMatchObject({ trainable: 131_466, untrainable: 0 });
  expect(MODELS.b).toMatchObject({ trainable: 1_184_426, untrainable: 1_920 });
});

test.each(MODEL_NAMES)("on wasm, model %s gives the figures recorded from PyTorch", (name) => {
  for (const [i, figure] of summarize(ourAnswers(wasm, name)).entries()) {
    expect(Math.abs(figure / PYTORCH_SUMMARIES[name][i] - 1)).toBeLessThan(PARITY_TOLERANCE);
  }
});

test("the comparison rejects the stock wasm MaxPoolGrad, which is wrong on windows that are all negative", () => {
  const tf: TensorFlow = createRequire(import.meta.url)("@tensorflow/tfjs-core");
  const pool: Kernels["pool"] = (x) => {
    const y = tf.maxPool(x as never, 2, 2, "valid");
    const attributes = { filterSize: 2, strides: 2, pad: "valid" };
    return { y, back: (dy) => tf.engine().runKernel("MaxPoolGrad", { dy, input: x, output: y }, attributes) };
  };
  const stock: Backend = { ...wasm, compile: (pass) => eagerProgram({ ...wasmKernels(tf), pool }, "wasm", pass) };
  expect(worstError("b", ourAnswers(stock, "b"), ourAnswers(wasm, "b"))).toBeGreaterThan(0.1);
  expect(tf.memory().numTensors).toBe(0);
});

test("dropout drops its share, keeps the mean, and is independent between seeds and layers", () => {
  const share = (values: Float32Array) => values.filter((value) => value === 0).length / values.length;
  const mask = dropoutMask(40_000, 0.3, 1, 7);
  expect(share(mask)).toBeCloseTo(0.3, 1.7);
  expect(Math.max(...mask)).toBeCloseTo(1 / 0.7, 6);
  for (const other of [dropoutMask(40_000, 0.3, 2, 7), dropoutMask(40_000, 0.3, 1, 15)]) {
    expect(share(mask.map((value, i) => value + other[i]))).toBeCloseTo(0.09, 1.7);
  }
});

test("software renderers are told from GPUs", () => {
  for (const name of ["mesa llvmpipe", "google SwiftShader Device", "Microsoft Basic Render Driver"]) {
    expect(isSoftware(name)).toBe(true);
  }
  for (const name of ["nvidia NVIDIA H100", "apple Apple M2", "amd RADV NAVI31, Mesa"])
    expect(isSoftware(name)).toBe(false);
});

type State = "gpu" | "cpu" | "absent" | "broken";

async function choose(native: State, webgpu: State, wanted?: BackendName): Promise<string[]> {
  const warnings: string[] = [];
  const examine = async (backend: "native" | "webgpu") => {
    const state = { native, webgpu }[backend];
    if (state === "absent") return undefined;
    return state === "broken"
      ? { fault: "no library.\nA long story" }
      : { device: { backend, name: "", gpu: state === "gpu" } };
  };
  return [await chooseBackend(wanted, (message) => warnings.push(message), examine), ...warnings];
}

test("the fastest back end that works is chosen, and a software renderer only when asked for", async () => {
  expect(await choose("gpu", "gpu")).toEqual(["webgpu"]);
  expect(await choose("gpu", "cpu")).toEqual(["native"]);
  expect(await choose("cpu", "gpu")).toEqual(["webgpu"]);
  expect(await choose("cpu", "cpu")).toEqual(["native"]);
  expect(await choose("absent", "cpu")).toEqual(["wasm"]);
  expect(await choose("absent", "cpu", "webgpu")).toEqual(["webgpu"]);
  expect(await choose("broken", "absent")).toEqual([
    "wasm",
    expect.stringContaining("does not work: no library. Run npm rebuild"),
  ]);
});

test("a back end that was asked for is never replaced by another", async () => {
  await expect(choose("absent", "gpu", "native")).rejects.toThrow("npm install @tensorflow/tfjs-node-gpu");
  await expect(choose("gpu", "broken", "webgpu")).rejects.toThrow("Install the GPU's driver");
  await expect(openBackend("cuda" as never)).rejects.toThrow('no back end "cuda"');
});
