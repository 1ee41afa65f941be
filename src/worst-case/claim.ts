import type { Claim } from "../contract/claim.js";
import { formulaScope } from "../contract/classes.js";
import { parseFormula } from "../math/formula.js";
import { createRandom, logUniform } from "../math/random.js";
import { isLipschitz, type Question, UNIT, type Units, type WorstCaseClass } from "./question.js";
import { type Settings, settingsOf } from "./run.js";

export type BoundedClaim = Claim & { class: WorstCaseClass; bound: string };

/** The claim's formula at the question's last step. */
export function evaluateClaim(
  claim: BoundedClaim,
  settings: Settings,
  question: Question,
  units: Units,
  gap0: number,
): number {
  const { known, hyper } = settingsOf(settings, question, units);
  return parseFormula(claim.bound).evaluate({ ...hyper, ...formulaScope(known), t: question.steps, gap0 });
}

/** Formulas are compared at this many sizes of L, G and R, each from 1e-12 to 1e12. */
const RESCALINGS = 24;
/** Far above the rounding of a formula, and far below the slack that a certificate allows. */
const SAME_VALUE = 1e-9;

/**
 * A claim as a question at L = 1, with the value that it allows. That stands for every L, G and R only if the formula
 * is a·R² + b·gap0 in the problem's own units; if not, there is none.
 */
export function normalizeClaim(
  claim: BoundedClaim,
  settings: Settings,
  steps: number,
  mu: number,
): { question: Question; allowed: number } | undefined {
  const { metric, iterate, window, count } = claim;
  const question: Question = {
    class: claim.class,
    steps,
    mu,
    start: { distance: 1, gap: 0 },
    metric,
    iterate,
    window,
    count,
  };
  const [a, allowed] = [0, 1].map((gap0) => evaluateClaim(claim, settings, question, UNIT, gap0));
  const b = allowed - a;
  if (!(a >= 0 && b >= 0 && allowed > 0 && Number.isFinite(allowed))) return undefined;
  // With no R to bound the distance, a term without gap0 is a bare constant. Lipschitz gaps do not go as squares.
  if ((claim.class === "smooth" && a > 0) || (isLipschitz(claim) && b > 0)) return undefined;
  const random = createRandom(steps);
  for (let i = 0; i < RESCALINGS; i++) {
    const [length, curvature] = [0, 1].map(() => logUniform(random, 1e-12, 1e12));
    const gap = logUniform(random, 1e-6, 100);
    const unit =
      { gap: curvature, "distance-squared": 1, "gradient-squared": curvature ** 2 }[metric ?? "gap"] * length ** 2;
    const value = evaluateClaim(claim, settings, question, { length, curvature }, gap * curvature * length ** 2);
    if (!(Math.abs(value / (unit * (a + b * gap)) - 1) <= SAME_VALUE)) return undefined;
  }
  return { question: { ...question, start: { distance: a / allowed, gap: b / allowed } }, allowed };
}
