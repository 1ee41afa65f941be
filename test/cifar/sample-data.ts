import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished } from "vitest";
import { createDataset, type Dataset, type Images } from "../../src/cifar/data/dataset.js";
import { PIXELS } from "../../src/cifar/models.js";
import type { RunSpec } from "../../src/cifar/run.js";
import { type Training, train } from "../../src/cifar/train.js";
import type { Subject } from "../../src/contract/subject.js";
import { createRandom } from "../../src/math/random.js";
import { builtIn } from "../../src/subjects/resolve.js";

/** Noise around a colour that gives the class away. Image i has the label i mod 10. */
export function sampleImages(count: number, seed: number): Images {
  const random = createRandom(seed);
  const labels = Uint8Array.from({ length: count }, (_, i) => i % 10);
  const pixels = Uint8Array.from({ length: count * PIXELS }, (_, i) => {
    const level = Math.floor((2 * labels[Math.floor(i / PIXELS)] + 1) / 3 ** (i % 3)) % 3;
    return 100 * level + random.integer(0, 55);
  });
  return { pixels, labels };
}

export const sampleDataset = (train: number, test = 2): Dataset =>
  createDataset("sample", sampleImages(train, 1), sampleImages(test, 2));

/** In the official layout: a label, then three planes. */
export function records({ pixels, labels }: Images): Buffer {
  const planes = (image: number) =>
    [0, 1, 2].flatMap((c) => Array.from({ length: 1024 }, (_, i) => pixels[image * PIXELS + 3 * i + c]));
  return Buffer.from([...labels].flatMap((label, image) => [label, ...planes(image)]));
}

/** A folder that is removed when the test ends. */
export function scratch(files: Record<string, Uint8Array | string> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "ratecheck-cifar-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export function batchFiles(perBatch = 1): Record<string, Buffer> {
  const names = ["data_batch_1", "data_batch_2", "data_batch_3", "data_batch_4", "data_batch_5", "test_batch"];
  return Object.fromEntries(
    names.map((name, i) => [`cifar-10-batches-bin/${name}.bin`, records(sampleImages(perBatch, i))]),
  );
}

export const spec = (own: Partial<RunSpec> = {}): RunSpec => ({
  model: "a",
  optimizer: "adam",
  learningRate: 0.001,
  hyper: {},
  plateau: true,
  seed: 1,
  epochs: 1,
  ...own,
});

export const descent = (sign = 1): Subject => ({
  name: "mine",
  create: () => ({
    step(x, g, rate) {
      for (let i = 0; i < x.length; i++) x[i] -= sign * rate * g[i];
    },
    save: () => null,
    load() {},
  }),
});

export const untimed = <T>(value: T): T =>
  JSON.parse(JSON.stringify(value, (key, item) => (/seconds$/i.test(key) ? 0 : item)));

/** Interrupts a run during the epoch after `epochs`, then runs it again. `trained` lists the second call's epochs. */
export async function resumed(run: RunSpec, training: Training, epochs: number) {
  const checkpoint = join(scratch(), "checkpoint.json");
  const stop = new AbortController();
  const onBatch = (done: number) => void (done > epochs && stop.abort());
  await expect(train(run, { ...training, checkpoint, signal: stop.signal, onBatch })).rejects.toThrow("abort");
  const trained: number[] = [];
  const result = await train(run, { ...training, checkpoint, onEpoch: ({ length }) => trained.push(length) });
  return { result, trained };
}

/**
 * Version 0.1 wrote this checkpoint after three epochs, of a network that was cut to two live channels a layer so that
 * the file packs small. The losses are those with which that version then went on.
 */
export async function expectVersion1ToResume(backend: Training["backend"]) {
  const packed = readFileSync(new URL("../fixtures/formats/cifar-checkpoint-adam-v1.json.gz", import.meta.url));
  const checkpoint = join(scratch({ "checkpoint.json": gunzipSync(packed) }), "checkpoint.json");
  const training = { subject: builtIn("adam"), data: sampleDataset(4), backend, checkpoint };
  const { history, testLoss } = await train(spec({ learningRate: 0.01, epochs: 5 }), training);
  expect([...history.slice(3).flatMap(({ loss, validationLoss }) => [loss, validationLoss]), testLoss]).toEqual(
    [6.284749, 4.829492, 4.456714, 3.745717, 3.00745].map((loss) => expect.closeTo(loss, 4)),
  );
}
