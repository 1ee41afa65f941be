import { BATCH_SIZE, MAX_SHIFT, type Part, SEED_COUNT } from "../../batches.js";
import type { Images } from "../../data/dataset.js";
import { CHANNELS, CLASS_COUNT, PIXELS, SIDE } from "../../models.js";
import type { NetworkMemory } from "./network.js";
import { TOTALS } from "./scores.js";
import { forEach, type Memory, memoryOf, type Shader, unrolled, WORD, wordsOf } from "./shader.js";

// The device's form of ../../batches.ts. It draws the same numbers from the same stream, so a run sees the same batches
// on every back end, and wherever its rule updates.

/** An entry is a word with an image's index, its label from this bit on, and then how it is augmented. */
const LABEL_BIT = 20;
const MOVE_BIT = 24;
const SHIFTS = 2 * MAX_SHIFT + 1;
/** The swaps or images of one dispatch. Mesa's software renderer ends a shader's loops after 65,535 turns. */
const DRAWS_AT_ONCE = 16_384;

/** A page has as many images as one buffer can hold. */
export interface Page {
  memory: Memory;
  first: number;
  pixels: Uint8Array;
}

export function pagesOf({ pixels, labels }: Images, largestBuffer: number): Page[] {
  const most = Math.floor(largestBuffer / PIXELS);
  return Array.from({ length: Math.ceil(labels.length / most) }, (_, k) => {
    const own = pixels.subarray(k * most * PIXELS, Math.min((k + 1) * most, labels.length) * PIXELS);
    return { memory: memoryOf("shared", own.length / WORD), first: k * most, pixels: own };
  });
}

export function entriesOf({ images, indices }: Part): Uint32Array {
  return indices.map((index) => index | (images.labels[index] << LABEL_BIT));
}

/** An epoch's order of the training images. */
export interface Shuffle {
  /** The entries before shuffling. */
  members: Memory;
  /** The entries after, and then each batch's dropout seed. */
  order: Memory;
  /** The four words of `streamState`, and then the number of swaps and images that have been drawn. */
  stream: Memory;
  shaders: Shader[];
}

/**
 * `next` is xoroshiro128+ as pure-rand runs it, on halves of its two words. `below(n)` is ⌊un⌋ for the 53-bit fraction u
 * of `Random.uniform`, multiplied out a byte at a time from the low end so that nothing overflows while n ≤ 2²⁴.
 */
const GENERATOR = `
  var<private> s: vec4u;
  fn next() -> u32 {
    let drawn = s.y + s.w;
    let high = s.x ^ s.z;
    let low = s.y ^ s.w;
    s = vec4(
      ((s.x << 24) | (s.y >> 8)) ^ high ^ ((high << 16) | (low >> 16)),
      ((s.y << 24) | (s.x >> 8)) ^ low ^ (low << 16),
      (low << 5) | (high >> 27),
      (high << 5) | (low >> 27));
    return drawn;
  }
  fn below(n: u32) -> u32 {
    let high = next() >> 6;
    let low = next() >> 5;
    var carry = 0u;
    ${unrolled(4, (k) => `carry = (carry + ((low >> ${8 * k}) & 255) * n) >> ${k < 3 ? 8 : 3};`)}
    ${unrolled(4, (k) => `carry = (carry + ((high >> ${8 * k}) & 255) * n) >> ${k < 3 ? 8 : 2};`)}
    return carry;
  }`;

/** Of `size` training images, the epoch takes `count`. Fisher and Yates's shuffle is serial, so a run has one thread. */
export function shuffleOf(size: number, count: number, augment: boolean): Shuffle {
  const [members, order, stream] = [size, size + Math.ceil(count / BATCH_SIZE), 5].map((n) => memoryOf("kept", n));
  const outputs = { order: wordsOf(order, "u32") };
  const restore: Shader = {
    name: "RestoreOrder",
    inputs: { members: wordsOf(members, "u32") },
    outputs,
    ...forEach(size, "set_order(i, members(i));"),
  };
  const draws = size - 1 + count;
  const move = `let down = below(${SHIFTS}); let right = below(${SHIFTS}); let mirror = below(2);
    set_order(at, order(at) | (((down * ${SHIFTS} + right) * 2 + mirror) << ${MOVE_BIT}));`;
  const draw: Shader = {
    name: "Shuffle",
    inputs: {},
    outputs: { ...outputs, stream: wordsOf(stream, "u32") },
    groups: [1, 1],
    threads: 1,
    declarations: GENERATOR,
    code: `
      s = vec4(${unrolled(4, (k) => `stream(${k}),`)});
      let end = min(${draws}, i32(stream(4)) + ${DRAWS_AT_ONCE});
      for (var k = i32(stream(4)); k < end; k++) {
        let at = k - ${size - 1};
        if (at < 0) {
          let other = i32(below(u32(1 - at)));
          let entry = order(-at);
          set_order(-at, order(other));
          set_order(other, entry);
        } else {
          ${augment ? move : ""}
          if (at % ${BATCH_SIZE} == ${BATCH_SIZE - 1} || at == ${count - 1}) {
            set_order(${size} + at / ${BATCH_SIZE}, below(${SEED_COUNT}));
          }
        }
      }
      ${unrolled(4, (k) => `set_stream(${k}, s[${k}]);`)}
      set_stream(4, u32(end));`,
  };
  return { members, order, stream, shaders: [restore, ...Array(Math.ceil(draws / DRAWS_AT_ONCE)).fill(draw)] };
}

export interface Source {
  pages: readonly Page[];
  entries: Memory;
  /** How many entries there are. */
  size: number;
  /** Each run's `Part.values`. */
  values: Memory;
  /** Each run's `TOTALS`, whose count of images is the place of its next batch. */
  totals: Memory;
  /** The entries are a shuffle's `order`. */
  training?: { augment: boolean };
}

/**
 * Fills each run's next batch, with a thread for each pixel and a dispatch for each page. Past the last entry it repeats
 * that one with no label, so that one pass serves every batch that is only scored.
 */
export function gatherShaders(source: Source, images: number, { pixels, labels, seed }: NetworkMemory): Shader[] {
  const { pages, size, training } = source;
  const move = `let code = entry >> ${MOVE_BIT};
    row -= code / ${2 * SHIFTS} - ${MAX_SHIFT};
    column -= code / 2 % ${SHIFTS} - ${MAX_SHIFT};
    if (code % 2 == 1) { column = ${SIDE - 1} - column; }`;
  return pages.map((page) => ({
    name: "Gather",
    inputs: {
      page: wordsOf(page.memory, "u32"),
      entries: wordsOf(source.entries, "u32"),
      values: wordsOf(source.values),
      totals: wordsOf(source.totals),
    },
    outputs: { pixels: wordsOf(pixels), labels: wordsOf(labels), seed: wordsOf(seed) },
    ...forEach(
      images * SIDE * SIDE,
      `let first = i32(totals(${TOTALS.images}));
      ${training ? `if (i == 0) { set_seed(0, f32(entries(${size} + first / ${BATCH_SIZE}))); }` : ""}
      let image = i / ${SIDE * SIDE};
      let pixel = i % ${SIDE * SIDE};
      let entry = entries(min(first + image, ${size - 1}));
      let index = i32(entry & ${2 ** LABEL_BIT - 1}) - ${page.first};
      if (index < 0 || index >= ${page.pixels.length / PIXELS}) { return; }
      if (pixel < ${CLASS_COUNT}) {
        set_labels(image * ${CLASS_COUNT} + pixel, f32(first + image < ${size} && u32(pixel) == ((entry >> ${LABEL_BIT}) & 15)));
      }
      // These are unsigned, so a place before the edge wraps round to one far past it.
      var row = u32(pixel / ${SIDE});
      var column = u32(pixel % ${SIDE});
      ${training?.augment ? move : ""}
      for (var c = 0; c < ${CHANNELS}; c++) {
        var value = 0.0;
        if (row < ${SIDE} && column < ${SIDE}) {
          let at = i32(row * ${SIDE} + column) * ${CHANNELS} + c;
          value = values(256 * c + i32((page(index * ${PIXELS / WORD} + at / 4) >> u32(at % 4 * 8)) & 255));
        }
        set_pixels(i * ${CHANNELS} + c, value);
      }`,
    ),
  }));
}
