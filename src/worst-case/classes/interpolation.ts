import type { Vector } from "../../math/vector.js";
import { type Expression, type Form, type Program, ZERO } from "../program.js";
import type { Witness } from "../witness.js";

/** A point at which the function is seen, with u = ∇f(x) − μx. */
export interface Sample {
  name: string;
  x: Form;
  u: Form;
  /** It may lie outside the set on which subgradients are bounded. */
  isOutside?: boolean;
}

/** The vectors and values of a solved program. */
export interface Solved {
  vector(index: number): Vector;
  value(index: number): number;
}

/** What a class's conditions give back, once they are stated for some samples. */
export interface Interpolation {
  /** The one unknown value that each sample has. */
  values: number[];
  /** f − f* at a sample, times 1 − μ on a smooth class. The factor keeps division, which is not exact, out of the program. */
  gap(sample: number): Expression;
  /** The member of the class that passes through the samples of a solution. */
  witness(solved: Solved, x0: Vector): Witness;
}

/** Two of a program's vectors and one of its values, by index. */
interface Point {
  name: string;
  x: number;
  g: number;
  f: number;
}

/** f_i ≥ f_j + ⟨g_j, x_i − x_j⟩ for all pairs. If `anchored`, a minimiser where all three are zero is among them. */
export function requireConvex(program: Program, points: Point[], anchored: boolean): void {
  const minimizer = { name: "*", x: ZERO, g: ZERO, f: -1 };
  program.requireOfPairs("f", anchored ? [minimizer, ...points] : points, (p, q) => {
    if (q === minimizer) return undefined; // f ≥ 0, as every value is.
    const values: [number, number][] = [[1, q.f]];
    if (p !== minimizer) values.push([-1, p.f]);
    return { products: [[1, q.g, ZERO, p.x, q.x]], values };
  });
}
