import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readCheckpoint } from "../../src/cifar/checkpoint.js";
import { CIFAR_FORMAT } from "../../src/cifar/results.js";
import { formatCifarResults } from "../../src/cifar/table.js";
import { readStored } from "../../src/contract/stored.js";
import { scratch } from "./sample-data.js";

const sample = (name: string) => fileURLToPath(new URL(`../fixtures/formats/${name}-v1.json`, import.meta.url));
const readResults = (path: string) => readStored(path, CIFAR_FORMAT);

test("version 1 of the results opens", async () => {
  const table = formatCifarResults(await readResults(sample("cifar")));
  expect(table).toContain("Back end: wasm on AMD EPYC (CPU)");
  expect(table).toMatch(/A +adam +0.001 +1 +45 +1 of 1 +1 +2.301 +0.1000/);
});

test("version 1 of a checkpoint opens, with every bit of its arrays", async () => {
  expect(await readCheckpoint(sample("cifar-checkpoint"))).toMatchObject({
    progress: {
      history: [{ learningRate: 0.001 }],
      weights: { parameters: Float64Array.of(0.5, -0.1), statistics: Float32Array.of(0, 1) },
      rule: { counts: [3], slots: [Float64Array.of(1e-300, 2)] },
    },
  });
});

test.each([
  ["cifar", async (path: string) => void formatCifarResults(await readResults(path))],
  ["cifar-checkpoint", async (path: string) => ({ ...(await readCheckpoint(path))?.progress, history: [] })],
])("a damaged %s file gives an InputError, and never other weights", async (name, read) => {
  const [text, whole, path] = [
    readFileSync(sample(name), "utf8"),
    await read(sample(name)),
    join(scratch(), "damaged"),
  ];
  const insertion = fc.constantFrom("", "0", "A", '"', "null", "-", "[]", "}", "1e999");
  const property = fc.asyncProperty(fc.nat(text.length), fc.nat(4), insertion, async (at, cut, inserted) => {
    writeFileSync(path, text.slice(0, at) + inserted + text.slice(at + cut));
    await read(path).then(
      (found) => expect(found).toEqual(whole),
      (error) => expect(error.name).toBe("InputError"),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
