import type { Known } from "../../contract/classes.js";
import type { Hyper } from "../../contract/hyper.js";
import type { Oracle } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";
import type { Vector } from "../../math/vector.js";

export function requireConstant(name: string, known: Partial<Known>, key: keyof Known): number {
  const value = known[key];
  if (value === undefined) throw new InputError(`${name} needs ${key}, which this class does not grant.`);
  return value;
}

/** `hyper.learningRate`, or else 1/L. */
export function stepSize(name: string, known: Partial<Known>, { learningRate }: Partial<Hyper>): number {
  if (learningRate === undefined) return 1 / requireConstant(name, known, "L");
  if (learningRate > 0 && learningRate < Number.POSITIVE_INFINITY) return learningRate;
  throw new InputError(`${name}: learningRate must be a finite number above 0, but is ${learningRate}.`);
}

/** The proximal step of the problem's non-smooth part. A projection is one, and so is doing nothing. */
export function proximalStep(f: Oracle, x: Vector, step: number): Vector {
  return f.prox?.(x, step) ?? f.project?.(x) ?? x;
}
