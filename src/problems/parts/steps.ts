import type { StatedClaim } from "../../contract/claim.js";
import { drawnKeys } from "../../contract/hyper.js";
import { parseFormula } from "../../math/formula.js";
import { InputError } from "../../math/input-error.js";
import { questionFrom, SCALES } from "./question.js";

// The settings and the steps that a claim on a sum covers.

export type Positions = Record<string, number>;

export function keysOf(claim: StatedClaim): string[] {
  return drawnKeys(questionFrom(claim, 1).hyper);
}

/** The middle and the two ends of the drawn settings, with the units of the problem left at 1. */
export function landmarksOf(claim: StatedClaim): Positions[] {
  const keys = keysOf(claim).filter((key) => !SCALES.includes(key));
  return (keys.length > 0 ? [0.5, 1, 0] : [0.5]).map((position) =>
    Object.fromEntries(keys.map((key) => [key, position])),
  );
}

/** The steps up to `last` of which the bound speaks. */
export function stepsOf({ at, from = 1 }: StatedClaim, last: number): number[] {
  const first = Math.max(1, from);
  if (at === undefined) return Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => first + i);
  if (typeof at !== "string") return at.filter((t) => t >= first && t <= last).toSorted((a, b) => a - b);
  const formula = parseFormula(at).compile({}, ["k"]);
  const steps: number[] = [];
  for (let k = 0, before = Number.NEGATIVE_INFINITY; before < last; k++) {
    const t = formula([k]);
    if (!Number.isInteger(t) || t <= before)
      throw new InputError(`at: "${at}" must give whole numbers that rise with k, but gives ${t} at k = ${k}.`);
    if (t >= first && t <= last) steps.push(t);
    before = t;
  }
  return steps;
}
