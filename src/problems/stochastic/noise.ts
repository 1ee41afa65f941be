import type { Random } from "../../math/random.js";
import type { Vector } from "../../math/vector.js";
import type { NoiseLaw } from "./spec.js";

/** Four equally likely values with mean 0 and variance 1. Skewed noise shows the bias of clipping and of signs. */
const OUTCOMES = {
  signs: Float64Array.of(1, -1, 1, -1),
  skewed: Float64Array.of(3, -1, -1, -1).map((value) => value / Math.sqrt(3)),
};

export const NOISE_NAMES: Record<NoiseLaw, string> = {
  gaussian: "Gaussian noise",
  signs: "noise of random sign",
  skewed: "skewed noise (+3 one time in four, else −1, scaled)",
};

/** Adds independent noise with mean 0 and this standard deviation to each coordinate. */
export function addNoise(x: Vector, law: NoiseLaw, deviation: number, random: Random): Vector {
  if (law === "gaussian") {
    for (let i = 0; i < x.length; i++) x[i] += deviation * random.normal();
    return x;
  }
  const outcomes = OUTCOMES[law];
  let bits = 0;
  for (let i = 0; i < x.length; i++) {
    // One draw holds sixteen outcomes.
    bits = i % 16 === 0 ? (random.uniform() * 2 ** 32) | 0 : bits >> 2;
    x[i] += deviation * outcomes[bits & 3];
  }
  return x;
}
