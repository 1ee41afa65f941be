import type { Random } from "../math/random.js";
import type { Vector } from "../math/vector.js";

/**
 * An orthogonal map that mixes every coordinate with every other in O(d log d): stage s turns each pair of
 * coordinates 2^s apart through one random angle.
 */
export class Rotation {
  private readonly cos: number[] = [];
  private readonly sin: number[] = [];

  constructor(dimension: number, random: Random) {
    for (let stride = 1; stride < dimension; stride *= 2) {
      const angle = (Math.PI / 8) * (1 + 2 * random.uniform());
      this.cos.push(Math.cos(angle));
      this.sin.push(Math.sin(angle));
    }
  }

  apply(x: Vector): Vector {
    for (let s = 0; s < this.cos.length; s++) turn(x, 1 << s, this.cos[s], this.sin[s]);
    return x;
  }

  undo(x: Vector): Vector {
    for (let s = this.cos.length - 1; s >= 0; s--) turn(x, 1 << s, this.cos[s], -this.sin[s]);
    return x;
  }
}

function turn(x: Vector, stride: number, cos: number, sin: number): void {
  const length = x.length;
  for (let j = stride; j < length; j = (j + 1) | stride) {
    const a = x[j - stride];
    const b = x[j];
    x[j - stride] = cos * a - sin * b;
    x[j] = sin * a + cos * b;
  }
}
