import { claimSchema } from "../../contract/claim-schema.js";
import type { ClassName } from "../../contract/classes.js";
import type { OwnProblem } from "../../contract/subject.js";
import { parseFormula } from "../../math/formula.js";
import { InputError } from "../../math/input-error.js";
import { buildOwnProblem } from "../../problems/own.js";
import type { Problem } from "../../problems/problem.js";
import { excuseOf } from "../../subjects/excuses.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";

export type BoundClaim = ResolvedClaim & { bound: string };

export const boundClaimSchema = claimSchema.refine(({ bound }) => bound !== undefined, "it has no bound");

/** The two sides of a bound at step t. */
export interface Step {
  t: number;
  value: number;
  bound: number;
}

/** Why a claim cannot be tested on this subject, if it cannot. */
export function reasonToSkip(subject: ResolvedSubject, claim: ResolvedClaim, formula = "0"): string | undefined {
  if (subject.solve && (claim.count === "iterations" || parseFormula(formula).symbols.has("previous"))) {
    return "The claim counts iterations, and a solve subject shows only its oracle calls.";
  }
  return excuseOf(subject, claim);
}

export function findOwnProblem(subject: ResolvedSubject, name: string): OwnProblem {
  const own = subject.problems?.find((problem) => problem.name === name);
  if (!own) throw new InputError(`${subject.name} no longer has the problem "${name}".`);
  return own;
}

export function ownProblemOf(subject: ResolvedSubject, own: OwnProblem, name: ClassName): Promise<Problem> {
  return buildOwnProblem(own, name).catch(({ message }) => {
    throw new InputError(`${subject.name}: ${message}`);
  });
}

export function boundIsNaN(subject: ResolvedSubject, { bound }: BoundClaim, t: number, problem: Problem): InputError {
  return new InputError(
    `${subject.name}: the bound "${bound}" is not a number at t = ${t} on a ${problem.describe()}.`,
  );
}
