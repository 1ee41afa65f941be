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
    const { cos, sin } = this;
    let s = 0;
    for (; s + 1 < cos.length; s += 2) turnTwice(x, 1 << s, cos[s], sin[s], 2 << s, cos[s + 1], sin[s + 1]);
    if (s < cos.length) turn(x, 0, 1 << s, cos[s], sin[s]);
    return x;
  }

  undo(x: Vector): Vector {
    const { cos, sin } = this;
    let s = cos.length - 1;
    if (s % 2 === 0) {
      turn(x, 0, 1 << s, cos[s], -sin[s]);
      s--;
    }
    for (; s > 0; s -= 2) turnTwice(x, 1 << s, cos[s], -sin[s], 1 << (s - 1), cos[s - 1], -sin[s - 1]);
    return x;
  }
}

/** One stage, from the coordinate `from` on. */
function turn(x: Vector, from: number, stride: number, cos: number, sin: number): void {
  const length = x.length;
  for (let j = from | stride; j < length; j = (j + 1) | stride) {
    const a = x[j - stride];
    const b = x[j];
    x[j - stride] = cos * a - sin * b;
    x[j] = sin * a + cos * b;
  }
}

/** Two neighbouring stages in one pass, which halves the loads and stores. */
function turnTwice(x: Vector, p: number, cosP: number, sinP: number, q: number, cosQ: number, sinQ: number): void {
  const both = p | q;
  const whole = x.length & -(2 * Math.max(p, q));
  for (let j = both; j < whole; j = (j + 1) | both) {
    const x0 = x[j - both];
    const xp = x[j - q];
    const xq = x[j - p];
    const xpq = x[j];
    const a = cosP * x0 - sinP * xp;
    const b = sinP * x0 + cosP * xp;
    const c = cosP * xq - sinP * xpq;
    const d = sinP * xq + cosP * xpq;
    x[j - both] = cosQ * a - sinQ * c;
    x[j - p] = sinQ * a + cosQ * c;
    x[j - q] = cosQ * b - sinQ * d;
    x[j] = sinQ * b + cosQ * d;
  }
  if (whole === x.length) return;
  turn(x, whole, p, cosP, sinP);
  turn(x, whole, q, cosQ, sinQ);
}
