import type { Hyper } from "../../contract/hyper.js";
import type { Line } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";

/** Returns a step along the line, or 0 when it finds none that lowers φ. */
export type Search = (phi: Line) => number;

/** This many trials can halve or double a step across 60 orders of magnitude. */
export const MAX_TRIALS = 200;

/** The hyperparameter `key`, or `usual` if it is not set. It must lie strictly between `low` and `high`. */
export function between(hyper: Partial<Hyper>, key: string, usual: number, low: number, high: number): number {
  const value = hyper[key] ?? usual;
  if (typeof value === "number" && value > low && value < high) return value;
  const wanted = high < Infinity ? `above ${low} and below ${high}` : `a finite number above ${low}`;
  throw new InputError(`${key} must be ${wanted}, but is ${typeof value === "string" ? `"${value}"` : value}.`);
}

/** φ(0) and φ′(0), for a line along which a search makes sense. */
export function startOf(phi: Line): { value: number; slope: number } {
  const [value, slope] = [phi.value(0), phi.slope(0)];
  if (!Number.isFinite(value) || !Number.isFinite(slope)) {
    throw new InputError(`A line search needs a finite start, but φ(0) = ${value} and φ′(0) = ${slope}.`);
  }
  if (slope > 0) throw new InputError(`The direction does not descend: φ′(0) = ${slope}.`);
  return { value, slope };
}

export function unboundedLine(step: number): InputError {
  return new InputError(`The line search cannot succeed: φ is still falling at step ${step}, so it has no minimum.`);
}
