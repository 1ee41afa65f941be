import type { Random } from "../math/random.js";
import type { Vector } from "../math/vector.js";

// Stored scenarios name these recordings by kind and seed, so their values must never change. Add a kind instead.

/**
 * These sizes are as far from 1 as a gradient can be while its square, summed and averaged, stays well inside float32.
 */
const TINY = 1e-12;
const HUGE = 1e9;

/** A block is longer than any row of a small network's layers, and than its bias. */
const BLOCK = 150;
const PAUSE = { from: 60, to: 2080 };
/** A regime lasts for this many steps, or twice as many. */
export const TURN = 200;

/** Orders of magnitude that go steadily from 0 up to 8 at the turn, back down to 0, and so on. */
const orders = (t: number): number => 8 * (1 - Math.abs(((t / TURN) % 2) - 1));

/** The size of a gradient that keeps its sign: large, steadily growing, small, steadily shrinking, or near 1. */
const TRENDS: ((t: number, z: number) => number)[] = [
  (_, z) => 30 * (1 + z / 4),
  (t) => 10 ** (orders(t / 2) - 4),
  (_, z) => 1e-3 * (1 + z / 4),
  (t) => 10 ** -orders(t / 2),
  (_, z) => 1 + z / 4,
];

/** How one coordinate's gradient behaves over time, given noise z and a uniform u. */
const HISTORIES: ((t: number, z: number, u: number) => number)[] = [
  (_, z) => z,
  (_, z) => 1 + z,
  (t, z) => z * 0.7 ** (t % 40),
  (_, z, u) => (u < 0.5 ? 0 : z),
  (t, z) => (t < 3 ? 0 : z),
  (t, z) => (t % 50 === 2 ? 100 * z : z),
  (t, z) => (t % 2 ? 1 : -1) + z / 4,
];

/** The gradient at step t and coordinate i, given noise z, a uniform u, and a uniform v that the step shares. */
const RECORDINGS = {
  noisy: (_t, _i, z) => z,
  /** Sizes from 100 down to 1e-9, so that some are near any ε. Eleven sizes and seven histories meet in all pairs. */
  mixed: (t, i, z, u) => SIZES[i % SIZES.length] * HISTORIES[i % HISTORIES.length](t, z, u),
  /** The whole gradient grows and shrinks, passing any clipping threshold. */
  swinging: (_t, _i, z, _u, v) => z * 10 ** (5 * v - 3),
  zero: () => 0,
  intermittent: (t, _i, z) => (t % 6 < 2 ? 0 : z),
  constant: (_t, i) => [1, -2, 0.3, -0.01, 40][i % 5],
  uniform: () => 1,
  tiny: (_t, _i, z) => TINY * z,
  huge: (_t, _i, z) => HUGE * z,
  /** Entries have either sign, and sizes from 1 to 2. */
  level: (_t, _i, z) => Math.sign(z) + z / 2,
  /** Every third coordinate never has a gradient, like the unused rows of an embedding. */
  sparse: (_t, i, z) => (i % 3 === 0 ? 0 : z),
  /** Each coordinate keeps its sign, but for a small gradient the other way at step 4. */
  reversing: (t, i, z) => (i % 2 ? 1 : -1) * (t === 3 ? -0.01 : 1 + z / 4),
  /** Runs of coordinates take turns to have no gradient, so whole rows and whole tensors are zero while others are not. */
  blocks: (t, i, z) => ((Math.floor(i / BLOCK) + Math.floor(t / 2)) % 3 === 0 ? 0 : z),
  /** A long pause, after which a step shows how far each running mean has decayed. */
  paused: (t, _i, z) => (t >= PAUSE.from && t < PAUSE.to ? 0 : z),
  /** No sign ever changes, so whatever grows while gradients agree reaches its cap. */
  held: (t, i, z) => (i % 2 ? 1 : -1) * TRENDS[i % TRENDS.length](t, z),
  /**
   * Every sign alternates, so whatever falls reaches its floor. Then the signs hold, which magnifies a floor that was
   * too small to see, while the whole gradient steadily shrinks.
   */
  alternating: (t, i, z) =>
    ((i + Math.min(t, TURN)) % 2 ? 1 : -1) * 10 ** (1 - (i % 4) - orders(Math.max(0, t - TURN))) * (1 + z / 64),
} satisfies Record<string, (t: number, i: number, z: number, u: number, v: number) => number>;

const SIZES = [1, 1e-3, 10, 1e-5, 0.1, 1e-7, 100, 1e-4, 1e-9, 0.01, 1e-6];

export type GradientKind = keyof typeof RECORDINGS;
export const GRADIENT_KINDS = Object.keys(RECORDINGS) as GradientKind[];

/** Every value is a float32, so that code in that precision sees exactly what the reference sees. */
export function recordGradients(kind: GradientKind, random: Random, steps: number, length: number): Vector[] {
  const recording: (...values: number[]) => number = RECORDINGS[kind];
  return Array.from({ length: steps }, (_, t) => {
    const g = new Float64Array(length);
    const shared = random.uniform();
    for (let i = 0; i < length; i++) {
      const noise = 4 * random.uniform() - 2;
      // The low digits of one draw serve as the second.
      g[i] = Math.fround(recording(t, i, noise, Math.abs(noise * 1024) % 1, shared));
    }
    return g;
  });
}

/** Float16 reaches from 6e-8 to 65,504. These keep the weights inside that range, while a huge gradient's square is not. */
const FLOAT16_SCALES: Partial<Record<GradientKind, number>> = { tiny: 1e-4 / TINY, huge: 300 / HUGE, mixed: 0.01 };

/** Rounds the gradients in place to what float16 holds: 11 significant bits, and multiples of 2⁻²⁴. */
export function fitToFloat16(kind: GradientKind, gradients: Vector[]): void {
  for (const g of gradients) {
    for (const [i, given] of g.entries()) {
      const value = given * (FLOAT16_SCALES[kind] ?? 1);
      const unit = 2 ** Math.max(-24, Math.floor(Math.log2(Math.abs(value))) - 10);
      g[i] = Math.round(value / unit) * unit;
    }
  }
}

/**
 * Gains on the best loss: none, a loss, one below every library's threshold, and one above Keras's absolute 1e-4
 * but below PyTorch's relative 1e-4 of a loss that stays between 4 and 10.
 */
const PLATEAU_GAINS = [0, -0.1, -0.02, 3e-5, 2e-4];

/** A loss that falls, with plateaus of up to 25 epochs. */
export function recordLosses(random: Random, steps: number): number[] {
  let best = 10;
  let plateau = 0;
  return Array.from({ length: steps }, (_, t) => {
    if (t > 0 && plateau-- > 0) return best - PLATEAU_GAINS[random.integer(0, PLATEAU_GAINS.length - 1)];
    plateau = Math.floor(26 * random.uniform() ** 3);
    best -= (3 * (1 + random.uniform())) / steps;
    return best;
  });
}
