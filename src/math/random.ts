import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { norm, scale, type Vector } from "./vector.js";

/** A seeded stream. Its functions may be passed around unbound. */
export interface Random {
  /** Draws a number in [0, 1). */
  uniform(): number;
  normal(): number;
  /** Draws a whole number from `min` to `max`, both included. */
  integer(min: number, max: number): number;
}

export const DEFAULT_SEED = 1;

function generatorOf(seed: number): ReturnType<typeof xoroshiro128plus> {
  const generator = xoroshiro128plus(seed | 0);
  generator.jump(); // Nearby seeds start alike.
  return generator;
}

/** The four 32-bit words from which a seed's stream starts, for a GPU that is to draw the same numbers. */
export const streamState = (seed: number): readonly number[] => generatorOf(seed).getState();

export function createRandom(seed: number): Random {
  const generator = generatorOf(seed);
  let spare: number | undefined;
  const uniform = (): number => ((generator.next() >>> 6) * 2 ** 27 + (generator.next() >>> 5)) / 2 ** 53;
  return {
    uniform,
    integer: (min, max) => min + Math.floor(uniform() * (max - min + 1)),
    normal() {
      const kept = spare;
      spare = undefined;
      if (kept !== undefined) return kept;
      const radius = Math.sqrt(-2 * Math.log(1 - uniform()));
      const angle = 2 * Math.PI * uniform();
      spare = radius * Math.sin(angle);
      return radius * Math.cos(angle);
    },
  };
}

/** A seed that depends only on `seed` and the labels (FNV-1a), so that no result depends on the order of work. */
export function deriveSeed(seed: number, ...labels: (string | number)[]): number {
  let hash = 0x811c9dc5;
  for (const character of [seed, ...labels].join("\0")) hash = Math.imul(hash ^ character.charCodeAt(0), 0x01000193);
  return hash >>> 1;
}

export function logUniform(random: Random, min: number, max: number): number {
  return min * (max / min) ** random.uniform();
}

export function normalVector(random: Random, length: number): Vector {
  const x = new Float64Array(length);
  for (let i = 0; i < length; i++) x[i] = random.normal();
  return x;
}

export function unitVector(random: Random, length: number): Vector {
  const x = normalVector(random, length);
  return scale(x, 1 / norm(x));
}

export function uniformIn(random: Random, min: number, max: number): number {
  return min + (max - min) * random.uniform();
}
