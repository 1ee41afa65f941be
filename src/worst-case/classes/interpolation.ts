import type { Expression, Form, Solved } from "../../math/program.js";
import type { Vector } from "../../math/vector.js";
import type { Witness } from "../witness.js";

/** A point at which the function is seen, with u = ∇f(x) − μx. */
export interface Sample {
  name: string;
  x: Form;
  u: Form;
  /** The point may lie outside the set on which subgradients are bounded. */
  isOutside?: boolean;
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
