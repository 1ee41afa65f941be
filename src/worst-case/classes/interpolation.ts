import type { Vector } from "../../math/vector.js";
import type { Expression, Form } from "../program.js";
import type { Witness } from "../witness.js";

/** A point at which the function is seen, with u = ∇f(x) − μx. */
export interface Sample {
  name: string;
  x: Form;
  u: Form;
}

/** The vectors and values of a solved program. */
export interface Solved {
  vector(index: number): Vector;
  value(index: number): number;
}

/** What a class's conditions give back, once they are stated for some samples. */
export interface Interpolation {
  /** (1 − μ)(f − f*) at a sample. The factor keeps division, which is not exact, out of the program. */
  gap(sample: number): Expression;
  /** The member of the class that passes through the samples of a solution. */
  witness(solved: Solved, x0: Vector): Witness;
}
