import { commonLength, subtract, type Vector } from "../math/vector.js";
import type { Term } from "./families/term.js";
import type { Rotation } from "./rotation.js";

// V8 does not unroll loops, and a turn of one costs more than this arithmetic. The order of the sum is unchanged.

/** Σ λ_i (x_i − c_i)²/2. */
function quadraticValue(lambda: Vector, x: Vector, c: Vector): number {
  const n = commonLength(lambda, x, c);
  let sum = 0;
  let i = 0;
  for (; i < n - 3; i += 4) {
    const z0 = x[i] - c[i];
    const z1 = x[i + 1] - c[i + 1];
    const z2 = x[i + 2] - c[i + 2];
    const z3 = x[i + 3] - c[i + 3];
    sum = sum + lambda[i] * z0 * z0 + lambda[i + 1] * z1 * z1 + lambda[i + 2] * z2 * z2 + lambda[i + 3] * z3 * z3;
  }
  for (; i < n; i++) sum += lambda[i] * (x[i] - c[i]) * (x[i] - c[i]);
  return sum / 2;
}

function quadraticGradient(lambda: Vector, x: Vector, c: Vector, out: Vector): void {
  const n = commonLength(lambda, x, c, out);
  let i = 0;
  for (; i < n - 3; i += 4) {
    const g0 = lambda[i] * (x[i] - c[i]);
    const g1 = lambda[i + 1] * (x[i + 1] - c[i + 1]);
    const g2 = lambda[i + 2] * (x[i + 2] - c[i + 2]);
    const g3 = lambda[i + 3] * (x[i + 3] - c[i + 3]);
    out[i] = g0;
    out[i + 1] = g1;
    out[i + 2] = g2;
    out[i + 3] = g3;
  }
  for (; i < n; i++) out[i] = lambda[i] * (x[i] - c[i]);
}

/** Σ λ_i z_i²/2 + Σ term(z), with z = Q(x − x*). Most of a check's time is spent here. */
export class RotatedSum {
  private readonly minimizer: Vector;
  private readonly diagonal: Vector;
  private readonly terms: readonly Term[];
  private readonly rotation: Rotation | undefined;
  private readonly origin: Vector;
  private readonly z: Vector;

  constructor(minimizer: Vector, diagonal: Vector, terms: readonly Term[], rotation?: Rotation) {
    this.minimizer = minimizer;
    this.diagonal = diagonal;
    this.terms = terms;
    this.rotation = rotation;
    this.origin = rotation ? new Float64Array(minimizer.length) : minimizer;
    this.z = minimizer.slice();
  }

  /** A vector that differs from `origin` by z. Without a rotation that is x itself, which saves a pass over it. */
  private locate(x: Vector): Vector {
    return this.rotation ? this.rotation.apply(subtract(x, this.minimizer, this.z)) : x;
  }

  /** The terms need z itself. */
  private centre(point: Vector): Vector {
    return this.rotation ? point : subtract(point, this.origin, this.z);
  }

  value(x: Vector): number {
    const { diagonal, terms, origin } = this;
    const point = this.locate(x);
    let sum = quadraticValue(diagonal, point, origin);
    const z = terms.length > 0 ? this.centre(point) : point;
    for (let k = 0; k < terms.length; k++) sum += terms[k].value(z);
    return sum;
  }

  gradient(x: Vector, out: Vector): void {
    const { diagonal, terms, origin } = this;
    const point = this.locate(x);
    quadraticGradient(diagonal, point, origin, out);
    const z = terms.length > 0 ? this.centre(point) : point;
    for (let k = 0; k < terms.length; k++) terms[k].addGradient(z, out);
    this.rotation?.undo(out);
  }

  hessian(x: Vector): Vector[] {
    const { diagonal, rotation } = this;
    const z = this.centre(this.locate(x));
    const rows = Array.from(diagonal, (curvature, i) => new Float64Array(z.length).fill(curvature, i, i + 1));
    for (const term of this.terms) term.addHessian?.(z, rows);
    if (!rotation) return rows;
    for (const row of rows) rotation.undo(row);
    return rows.map((_, j) => rotation.undo(Float64Array.from(rows, (row) => row[j])));
  }
}
