import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type Backend, openBackend, runCifar, train } from "ratecheck/cifar";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { BACKEND_NAMES } from "../../src/cifar/backends/backend.js";
import { AGREEMENT, disagreement } from "../../src/cifar/backends/compare.js";
import { initialWeights, MODEL_NAMES, MODELS, PIXELS } from "../../src/cifar/models.js";
import { createNetwork } from "../../src/cifar/network.js";
import { createRandom } from "../../src/math/random.js";
import { builtIn } from "../../src/subjects/resolve.js";
import { ourAnswers, PARITY_TOLERANCE, PYTORCH_SUMMARIES, pytorchAnswers, summarize, worstError } from "./parity.js";
import { batchFiles, resumed, sampleDataset, scratch, spec, untimed } from "./sample-data.js";

const { RATECHECK_PYTHON: python = "", RATECHECK_CIFAR_BACKENDS: wanted = "" } = process.env;
const script = fileURLToPath(new URL("../../scripts/cifar-pytorch.py", import.meta.url));
const references: Record<string, ReturnType<typeof pytorchAnswers>> = {};

// Native comes last: WebGPU cannot be opened after it.
for (const name of BACKEND_NAMES.toReversed()) {
  describe.runIf(wanted.includes(name))(`${name} (when RATECHECK_CIFAR_BACKENDS names it, as in .ci/cifar)`, () => {
    let backend: Backend;
    beforeAll(async () => {
      backend = await openBackend(name);
    });
    afterAll(() => backend?.close());

    test.each(MODEL_NAMES)("model %s agrees with PyTorch in its loss and every gradient", (model) => {
      expect(python, "RATECHECK_PYTHON must name a Python with PyTorch").not.toBe("");
      references[model] ??= pytorchAnswers(python, script, model);
      const reference = references[model];
      if (model === "b") expect(reference.negativeWindows).toBeGreaterThan(1000);
      expect(summarize(reference)).toEqual(PYTORCH_SUMMARIES[model].map((figure) => expect.closeTo(figure, 6)));
      expect(worstError(model, ourAnswers(backend, model), reference)).toBeLessThan(PARITY_TOLERANCE);
    });

    test("a full batch, which takes other code paths, has the mean of its images' gradients", () => {
      const network = createNetwork(backend, MODELS.a);
      const random = createRandom(2);
      const { parameters } = initialWeights(MODELS.a, random);
      const image = Float32Array.from({ length: PIXELS }, random.uniform);
      const gradient = (labels: number[]) => {
        const pixels = Float32Array.from(
          { length: labels.length * PIXELS },
          (_, i) => image[i % PIXELS] ** labels[Math.floor(i / PIXELS)],
        );
        return network.differentiate(parameters, { pixels, labels: Uint8Array.from(labels), seed: 0 }).gradient.slice();
      };
      const [one, two] = [gradient([1, 1, 1]), gradient([2, 2, 2])];
      const whole = gradient(Array.from({ length: 64 }, (_, i) => (i < 40 ? 1 : 2)));
      const errors = whole.map((value, i) => Math.abs(value - (40 * one[i] + 24 * two[i]) / 64));
      expect(errors.reduce((worst, error) => Math.max(worst, error))).toBeLessThan(1e-5);
    });

    test.runIf(name !== "wasm")("Model B's full batch agrees with wasm's", async () => {
      const apart = disagreement(backend, await openBackend("wasm"), MODELS.b, 64);
      expect(apart).toBeLessThan(AGREEMENT);
    });

    test("a rule that re-evaluates its batch trains, and resumes to the same result", async () => {
      const hyper = { momentum: 0.9, lookAhead: true };
      const run = spec({ optimizer: "nesterov-momentum", hyper, learningRate: 0.01, epochs: 3 });
      // Given as code, it updates on the host.
      const subject = { name: "mine", create: (...given) => builtIn(run.optimizer).create(...given) };
      const training = { subject, data: sampleDataset(4), backend };
      const whole = await train(run, training);
      expect(whole.device).toEqual(backend.device);
      expect(whole.history[2].loss).toBeLessThan(whole.history[0].loss);
      expect(untimed((await resumed(run, training, 1)).result)).toEqual(untimed(whole));
    });

    test.runIf(name === "native")("its results do not replace another back end's", async () => {
      const options = { data: scratch(batchFiles()), folder: scratch(), optimizer: "sgd", rates: [0.1], epochs: 1 };
      for (const one of ["wasm", "native"] as const) await runCifar({ ...options, backend: one });
      expect(readdirSync(options.folder)).toHaveLength(2);
    });

    test.runIf(name === "native")(
      "it is chosen over a software renderer, which is then refused and does not crash",
      async () => {
        if (process.env.VK_ICD_FILENAMES?.includes("lvp_icd"))
          expect((await openBackend()).device).toEqual(backend.device);
        await expect(openBackend("webgpu")).rejects.toThrow("Open webgpu first");
      },
    );
  });
}
