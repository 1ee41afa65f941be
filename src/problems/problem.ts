import type { ClassName, Known } from "../contract/classes.js";
import type { Oracle } from "../contract/subject.js";
import { createRandom, type Random } from "../math/random.js";
import { freshVector, GradientBuffer, type Vector } from "../math/vector.js";

/** A function that can be minimised. Nothing here keeps or changes `x`. */
export interface Objective {
  value(x: Vector): number;
  /** Writes a gradient or subgradient at `x` over all of `out`. */
  gradient(x: Vector, out: Vector): void;
  hessian?(x: Vector): Vector[];
  project?(x: Vector): Vector;
  prox?(x: Vector, step: number): Vector;
}

/** A member of a class, with the answers that a method is not told. */
export interface Problem extends Objective {
  class: ClassName;
  /** Words the problem for a person, as in "1-dimensional quadratic, curvature 0.002, L = 1, x₀ = 1". */
  describe(): string;
  x0: Vector;
  minimizer: Vector;
  /** The true constants, among those that the class grants. */
  constants: Partial<Known>;
  /** f(x) − f*, with any non-smooth term included, computed without cancellation where the problem allows. */
  gap(x: Vector): number;
  /** The size of the numbers that `value` adds up near the minimiser, which limits how small a gap it can show. */
  valueSize?: number;
  /** How fast the gap can grow on leaving the minimiser, where a constraint or a non-smooth term holds it there. */
  slope?: number;
}

/** What a method may see of an objective. */
export function oracleOf(objective: Objective, seed: number): Oracle {
  let random: Random | undefined;
  const oracle: Oracle = {
    value: (x) => objective.value(x as Vector),
    gradient(x, buffer) {
      const g = buffer instanceof GradientBuffer ? buffer.vector : freshVector(x.length);
      objective.gradient(x as Vector, g);
      return g;
    },
    random() {
      random ??= createRandom(seed);
      return random.uniform();
    },
  };
  if (objective.hessian) oracle.hessian = objective.hessian.bind(objective);
  if (objective.project) oracle.project = objective.project.bind(objective);
  if (objective.prox) oracle.prox = objective.prox.bind(objective);
  return oracle;
}
