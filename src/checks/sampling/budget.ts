import type { ResolvedSubject } from "../../subjects/resolved.js";

// Effort is counted in steps and never in time, so that results do not depend on the machine.

const STEPS_PER_CLAIM = 200_000;
/** A subject's claims share this many steps, whatever its language and precision. */
const STEPS_PER_SUBJECT = 1_600_000;
const LEAST_STEPS_PER_CLAIM = 400;

export const LONGEST_HORIZON = 4096;
/** A search reaches a horizon in about this many times its steps. */
const SEARCH_COST = 24;

export function stepBudget({ claims }: ResolvedSubject): number {
  return Math.min(STEPS_PER_CLAIM, Math.max(LEAST_STEPS_PER_CLAIM, STEPS_PER_SUBJECT / claims.length));
}

export function affordableHorizon(budget: number): number {
  return Math.min(LONGEST_HORIZON, 2 ** Math.round(Math.log2(budget / SEARCH_COST)));
}
