import { logUniform, normalVector, type Random, unitVector } from "../../../math/random.js";
import { mixRows } from "../../../math/rows.js";

/** Two opposite vectors of this length, and a few more of about that length. */
export function drawVectors(random: Random, dimension: number, length: number): number[][] {
  const axis = unitVector(random, dimension);
  const others = Array.from({ length: random.integer(0, Math.min(6, 2 * dimension - 2)) }, () =>
    mixRows(length / Math.sqrt(dimension), normalVector(random, dimension)),
  );
  return [mixRows(length, axis), mixRows(-length, axis), ...others];
}

/** Heights of up to `top`. They are often all zero, which puts every kink at the solution. */
export function drawLevels(random: Random, count: number, top: number): number[] {
  const level = random.uniform() < 0.3 ? 0 : logUniform(random, 1e-3, 1) * top;
  return Array.from({ length: count }, () => level * random.uniform());
}
