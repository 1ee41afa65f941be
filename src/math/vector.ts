export type Vector = Float64Array;

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

export function norm(a: ArrayLike<number>): number {
  return Math.sqrt(dot(a, a));
}

export function squaredDistance(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

/** y ← y + a·x, in place. */
export function addScaled(y: Vector, a: number, x: ArrayLike<number>): Vector {
  for (let i = 0; i < y.length; i++) y[i] += a * x[i];
  return y;
}

/**
 * The length to which an unrolled loop may run. Having read each length here, V8 does not check each vector's type again
 * at every turn. The mask, which changes no length of under 2 GB, shows it that no index overflows.
 */
export function commonLength(a: Vector, b: Vector, c: Vector, d = c): number {
  return Math.min(a.length, b.length, c.length, d.length) & 0xfffffff;
}

/** out ← a − b. A rotated problem does this twice a step, so the loop is unrolled. */
export function subtract(a: Vector, b: Vector, out: Vector): Vector {
  const n = commonLength(a, b, out);
  let i = 0;
  for (; i < n - 3; i += 4) {
    const d0 = a[i] - b[i];
    const d1 = a[i + 1] - b[i + 1];
    const d2 = a[i + 2] - b[i + 2];
    const d3 = a[i + 3] - b[i + 3];
    out[i] = d0;
    out[i + 1] = d1;
    out[i + 2] = d2;
    out[i + 3] = d3;
  }
  for (; i < n; i++) out[i] = a[i] - b[i];
  return out;
}

/** Gives a − b as a new vector. */
export function difference(a: Vector, b: Vector): Vector {
  return subtract(a, b, freshVector(a.length));
}

/** Gives a·x + b·y as a new vector. */
export function combine(a: number, x: ArrayLike<number>, b = 0, y = x): Vector {
  return addScaled(addScaled(freshVector(x.length), a, x), b, y);
}

/** x ← a·x, in place. */
export function scale(x: Vector, a: number): Vector {
  for (let i = 0; i < x.length; i++) x[i] *= a;
  return x;
}

export function allFinite(x: ArrayLike<number>): boolean {
  for (let i = 0; i < x.length; i++) if (!Number.isFinite(x[i])) return false;
  return true;
}

const SLAB_LENGTH = 8192;
let slab = new ArrayBuffer(0);
let slabUsed = SLAB_LENGTH;

/**
 * A zeroed vector. Short ones are cut from a shared 64 KB buffer that is never reused, which is several times
 * cheaper than allocating each.
 */
export function freshVector(length: number): Vector {
  if (length > SLAB_LENGTH / 8) return new Float64Array(length);
  if (slabUsed + length > SLAB_LENGTH || slab.byteLength === 0) {
    slab = new ArrayBuffer(8 * SLAB_LENGTH);
    slabUsed = 0;
  }
  slabUsed += length;
  return new Float64Array(slab, 8 * (slabUsed - length), length);
}

/**
 * A method that keeps no gradient offers this buffer to an oracle, so that a step need not make a vector. The oracle may
 * write over it and return it. It is a class so that nothing which users' code passes can be taken for one.
 */
export class GradientBuffer {
  readonly vector: Vector;

  constructor(length: number) {
    this.vector = freshVector(length);
  }
}

export function copyOf(x: ArrayLike<number>): Vector {
  const copy = freshVector(x.length);
  copy.set(x);
  return copy;
}
