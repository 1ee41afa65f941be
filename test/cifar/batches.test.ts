import { expect, test } from "vitest";
import { batches, split } from "../../src/cifar/batches.js";
import { PIXELS } from "../../src/cifar/models.js";
import { createRandom } from "../../src/math/random.js";
import { sum } from "../../src/math/statistics.js";
import { sampleDataset } from "./sample-data.js";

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
