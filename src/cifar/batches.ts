import { createRandom, deriveSeed, type Random } from "../math/random.js";
import type { Dataset, Images } from "./data/dataset.js";
import { CHANNELS, PIXELS, SIDE } from "./models.js";
import type { Batch } from "./network.js";

export const BATCH_SIZE = 64;
const VALIDATION_SHARE = 0.1;
/** Augmentation moves an image by up to this many pixels each way. */
export const MAX_SHIFT = 4;
/** Dropout seeds are below this, so that they are exact in float32. */
export const SEED_COUNT = 2 ** 24;

/** Some of the images, and what each byte becomes in each channel. */
export interface Part {
  images: Images;
  indices: Uint32Array;
  /** The values are indexed by channel, and then by byte. */
  values: Float32Array;
}

export type Parts = Record<"train" | "validation" | "test", Part>;

export function shuffled(indices: Uint32Array, random: Random): Uint32Array {
  const order = indices.slice();
  for (let i = order.length - 1; i > 0; i--) {
    const j = random.integer(0, i);
    [order[i], order[j]] = [order[j], order[i]];
  }
  return order;
}

/**
 * Validation images come out of the training set, and only the rest decide the standardisation. A `limit` keeps that
 * many images of each set.
 */
export function split(
  data: Dataset,
  { seed, limit, standardize }: { seed: number; limit?: number; standardize: boolean },
): Parts {
  const random = createRandom(deriveSeed(seed, "split"));
  const [pool, test] = [data.train, data.test].map(({ labels }) =>
    shuffled(Uint32Array.from(labels.keys()), random).subarray(0, limit),
  );
  const held = Math.ceil(VALIDATION_SHARE * pool.length);
  const train = pool.subarray(held);
  const values = standardize
    ? standardized(data.train, train)
    : Float32Array.from({ length: CHANNELS * 256 }, (_, i) => (i % 256) / 255);
  return {
    train: { images: data.train, indices: train, values },
    validation: { images: data.train, indices: pool.subarray(0, held), values },
    test: { images: data.test, indices: test, values },
  };
}

function standardized({ pixels }: Images, indices: Uint32Array): Float32Array {
  const counts = new Float64Array(CHANNELS * 256);
  for (const index of indices) {
    for (let i = 0; i < PIXELS; i++) counts[(i % CHANNELS) * 256 + pixels[index * PIXELS + i]]++;
  }
  const values = new Float32Array(counts.length);
  for (let c = 0; c < CHANNELS; c++) {
    const average = (of: (byte: number) => number): number =>
      counts.subarray(c * 256, (c + 1) * 256).reduce((total, count, byte) => total + count * of(byte), 0) /
      (indices.length * SIDE * SIDE);
    const mean = average((byte) => byte);
    const deviation = Math.sqrt(average((byte) => (byte - mean) ** 2)) || 1;
    for (let byte = 0; byte < 256; byte++) values[c * 256 + byte] = (byte - mean) / deviation;
  }
  return values;
}

/**
 * How many of `count` images an epoch trains on. Those that do not fill a batch sit it out: a full step on so few, just
 * before validation, can multiply the validation loss and stop training early.
 */
export function epochSize(count: number, shortBatch = false): number {
  return shortBatch || count < BATCH_SIZE ? count : count - (count % BATCH_SIZE);
}

/**
 * With `training`, `count` images in a random order and with dropout seeds; with `augment` too, each is shifted (with
 * zeros filling in) and, half the time, mirrored. Each batch's pixels are overwritten by the next.
 * backends/webgpu/batches.ts makes the same draws, in the same order, on a GPU.
 */
export function* batches(
  part: Part,
  training?: { random: Random; augment: boolean; count?: number },
): Generator<Batch> {
  const random = training?.random;
  const order = random ? shuffled(part.indices, random).subarray(0, training.count) : part.indices;
  const buffer = new Float32Array(BATCH_SIZE * PIXELS);
  for (let first = 0; first < order.length; first += BATCH_SIZE) {
    const chosen = order.subarray(first, first + BATCH_SIZE);
    const pixels = buffer.subarray(0, chosen.length * PIXELS).fill(0);
    chosen.forEach((index, slot) => {
      const draw = (min: number, max: number): number => (random && training.augment ? random.integer(min, max) : 0);
      const [down, right, mirror] = [draw(-MAX_SHIFT, MAX_SHIFT), draw(-MAX_SHIFT, MAX_SHIFT), draw(0, 1)];
      place(pixels.subarray(slot * PIXELS), part, index, down, right, mirror === 1);
    });
    const labels = Uint8Array.from(chosen, (index) => part.images.labels[index]);
    yield { pixels, labels, seed: random?.integer(0, SEED_COUNT - 1) ?? 0 };
  }
}

function place(target: Float32Array, part: Part, index: number, down: number, right: number, mirror: boolean): void {
  const { values, images } = part;
  const { pixels } = images;
  const [left, end] = [Math.max(0, right), Math.min(SIDE, SIDE + right)];
  const stride = mirror ? -CHANNELS : CHANNELS;
  for (let row = Math.max(0, down); row < Math.min(SIDE, SIDE + down); row++) {
    let from = index * PIXELS + ((row - down) * SIDE + (mirror ? SIDE - 1 - (left - right) : left - right)) * CHANNELS;
    for (let to = (row * SIDE + left) * CHANNELS; to < (row * SIDE + end) * CHANNELS; to += CHANNELS, from += stride) {
      target[to] = values[pixels[from]];
      target[to + 1] = values[256 + pixels[from + 1]];
      target[to + 2] = values[512 + pixels[from + 2]];
    }
  }
}
