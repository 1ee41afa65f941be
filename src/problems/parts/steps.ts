import type { StatedClaim } from "../../contract/claim.js";
import { cornersOf, drawnKeys } from "../../contract/hyper.js";
import { formatCount } from "../../math/format.js";
import { parseFormula } from "../../math/formula.js";
import { InputError } from "../../math/input-error.js";
import { questionFrom, scalesOf } from "./question.js";

// The settings and the steps that a claim on a sum covers.

export type Positions = Record<string, number>;

export function keysOf(claim: StatedClaim): string[] {
  return drawnKeys(questionFrom(claim, 1).hyper);
}

function unitlessKeysOf(claim: StatedClaim): string[] {
  const scales = scalesOf(claim.class);
  return keysOf(claim).filter((key) => !scales.includes(key));
}

/** The middle and the two ends of the drawn settings, with the units of the problem left at 1. */
export function landmarksOf(claim: StatedClaim): Positions[] {
  const keys = unitlessKeysOf(claim);
  return (keys.length > 0 ? [0.5, 1, 0] : [0.5]).map((position) =>
    Object.fromEntries(keys.map((key) => [key, position])),
  );
}

/** The settings at which a claim must be proved before it is certified: the middle, and then the corners. */
export function certifiedSettingsOf(claim: StatedClaim): Positions[] {
  return [{}, ...cornersOf(questionFrom(claim, 1).hyper, unitlessKeysOf(claim))];
}

/** A search makes about a thousand runs, each of which must reach the first step that a claim names. */
const LATEST_NAMED_STEP = 10_000;
/** Formulas may look back at any step, so a run keeps all that the code yields. */
const LONGEST_RUN = 200_000;

/** The steps up to `last` of which the bound speaks. */
export function stepsOf({ at, from = 1 }: StatedClaim, last: number): number[] {
  const first = Math.max(1, from);
  if (first > LATEST_NAMED_STEP || (Array.isArray(at) && at.some((t) => t > LATEST_NAMED_STEP))) {
    throw new InputError(`Here from and at may name only the first ${formatCount(LATEST_NAMED_STEP, "step")}.`);
  }
  if (last > LONGEST_RUN) throw new InputError(`Here a run may have at most ${formatCount(LONGEST_RUN, "step")}.`);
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
