import { subtract, type Vector } from "../math/vector.js";
import type { Term } from "./families/term.js";
import type { Rotation } from "./rotation.js";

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
    let sum = 0;
    for (let i = 0, n = diagonal.length; i < n; i++) {
      const zi = point[i] - origin[i];
      sum += diagonal[i] * zi * zi;
    }
    sum /= 2;
    const z = terms.length > 0 ? this.centre(point) : point;
    for (let k = 0; k < terms.length; k++) sum += terms[k].value(z);
    return sum;
  }

  gradient(x: Vector, out: Vector): void {
    const { diagonal, terms, origin } = this;
    const point = this.locate(x);
    for (let i = 0, n = diagonal.length; i < n; i++) out[i] = diagonal[i] * (point[i] - origin[i]);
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
