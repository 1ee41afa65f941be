import type { Random } from "../math/random.js";
import type { Vector } from "../math/vector.js";

/** One stage turns each pair of coordinates `stride` apart through one angle. */
interface Stage {
  stride: number;
  cos: number;
  sin: number;
}

/**
 * An orthogonal map that mixes every coordinate with every other in O(d log d): stage s turns each pair of
 * coordinates 2^s apart through one random angle.
 */
export class Rotation {
  private readonly stages: Stage[] = [];
  private readonly inverse: Stage[] = [];

  constructor(dimension: number, random: Random) {
    for (let stride = 1; stride < dimension; stride *= 2) {
      const angle = (Math.PI / 8) * (1 + 2 * random.uniform());
      this.stages.push({ stride, cos: Math.cos(angle), sin: Math.sin(angle) });
      this.inverse.unshift({ stride, cos: Math.cos(angle), sin: -Math.sin(angle) });
    }
  }

  apply(x: Vector): Vector {
    return turnAll(x, this.stages);
  }

  undo(x: Vector): Vector {
    return turnAll(x, this.inverse);
  }
}

/** Loads and stores cost more than the arithmetic, so neighbouring stages share a pass. The rounding is the same. */
function turnAll(x: Vector, stages: readonly Stage[]): Vector {
  let s = 0;
  for (; s + 2 < stages.length; s += 3) turnThrice(x, stages[s], stages[s + 1], stages[s + 2]);
  if (s + 1 < stages.length) turnTwice(x, stages[s], stages[s + 1]);
  else if (s < stages.length) turn(x, 0, stages[s]);
  return x;
}

/** One stage, from the coordinate `from` on. */
function turn(x: Vector, from: number, { stride, cos, sin }: Stage): void {
  const length = x.length;
  for (let j = from | stride; j < length; j = (j + 1) | stride) {
    const a = x[j ^ stride];
    const b = x[j];
    x[j ^ stride] = cos * a - sin * b;
    x[j] = sin * a + cos * b;
  }
}

function turnTwice(x: Vector, first: Stage, second: Stage): void {
  const { stride: p, cos: cosP, sin: sinP } = first;
  const { stride: q, cos: cosQ, sin: sinQ } = second;
  const both = p | q;
  const whole = x.length & -(2 * Math.max(p, q));
  for (let j = both; j < whole; j = (j + 1) | both) {
    const x0 = x[j ^ both];
    const x1 = x[j ^ q];
    const x2 = x[j ^ p];
    const x3 = x[j];
    const a0 = cosP * x0 - sinP * x1;
    const a1 = sinP * x0 + cosP * x1;
    const a2 = cosP * x2 - sinP * x3;
    const a3 = sinP * x2 + cosP * x3;
    x[j ^ both] = cosQ * a0 - sinQ * a2;
    x[j ^ p] = sinQ * a0 + cosQ * a2;
    x[j ^ q] = cosQ * a1 - sinQ * a3;
    x[j] = sinQ * a1 + cosQ * a3;
  }
  if (whole === x.length) return;
  turn(x, whole, first);
  turn(x, whole, second);
}

function turnThrice(x: Vector, first: Stage, second: Stage, third: Stage): void {
  const { stride: p, cos: cosP, sin: sinP } = first;
  const { stride: q, cos: cosQ, sin: sinQ } = second;
  const { stride: r, cos: cosR, sin: sinR } = third;
  const all = p | q | r;
  const whole = x.length & -(2 * Math.max(p, r));
  for (let j = all; j < whole; j = (j + 1) | all) {
    const i = j ^ all;
    const x0 = x[i];
    const x1 = x[i | p];
    const x2 = x[i | q];
    const x3 = x[j ^ r];
    const a0 = cosP * x0 - sinP * x1;
    const a1 = sinP * x0 + cosP * x1;
    const a2 = cosP * x2 - sinP * x3;
    const a3 = sinP * x2 + cosP * x3;
    const b0 = cosQ * a0 - sinQ * a2;
    const b1 = cosQ * a1 - sinQ * a3;
    const b2 = sinQ * a0 + cosQ * a2;
    const b3 = sinQ * a1 + cosQ * a3;
    const x4 = x[i | r];
    const x5 = x[j ^ q];
    const x6 = x[j ^ p];
    const x7 = x[j];
    const a4 = cosP * x4 - sinP * x5;
    const a5 = sinP * x4 + cosP * x5;
    const a6 = cosP * x6 - sinP * x7;
    const a7 = sinP * x6 + cosP * x7;
    const b4 = cosQ * a4 - sinQ * a6;
    const b5 = cosQ * a5 - sinQ * a7;
    const b6 = sinQ * a4 + cosQ * a6;
    const b7 = sinQ * a5 + cosQ * a7;
    x[i] = cosR * b0 - sinR * b4;
    x[i | r] = sinR * b0 + cosR * b4;
    x[i | p] = cosR * b1 - sinR * b5;
    x[j ^ q] = sinR * b1 + cosR * b5;
    x[i | q] = cosR * b2 - sinR * b6;
    x[j ^ p] = sinR * b2 + cosR * b6;
    x[j ^ r] = cosR * b3 - sinR * b7;
    x[j] = sinR * b3 + cosR * b7;
  }
  if (whole === x.length) return;
  turn(x, whole, first);
  turn(x, whole, second);
  turn(x, whole, third);
}
