import { speaksOfHorizonOnly } from "../../contract/claim.js";
import { splitClass } from "../../contract/classes.js";
import type { Outcome } from "../../contract/finding.js";
import type { Series } from "../../contract/plot.js";
import type { Subject } from "../../contract/subject.js";
import { parseFormula } from "../../math/formula.js";
import { buildProblem } from "../../problems/build.js";
import { FAMILIES, plainSpec } from "../../problems/spec.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import type { Sizes } from "../sampling/horizon-sweep.js";
import { type ClaimTrial, measuredRun } from "../sampling/trial.js";

export interface RateInput {
  subject: ResolvedSubject;
  claim: ResolvedClaim;
  positions: ClaimTrial["positions"];
  budget: number;
  steps?: number;
}

export type RateResult = Pick<Outcome, "verdict" | "details" | "rate" | "plots">;

type Pose = Omit<Sizes, "kappa">;

/**
 * Rates are measured with L = R = 1, in one dimension, about the origin. Those are also where a misplaced L, a dropped
 * coordinate and a pull towards 0 do no harm, so each rate is tried in these poses too.
 */
export const AWKWARD_POSES: readonly Pose[] = [
  { scale: 37, radius: 0.3, dimension: 3, rotated: true, shift: 1 },
  { scale: 0.11, radius: 20, dimension: 2, rotated: true, shift: 1 },
];

/** A solver stops at its own absolute tolerance, so its problems are large enough to stay well above that. */
export function sizesFor(subject: Subject, kappa: number, pose: Pose = { scale: 1, radius: 1 }): Sizes {
  const size = subject.solve ? 1e4 : 1;
  return { ...pose, scale: size * pose.scale, radius: size * pose.radius, kappa };
}

/** The claim's bound at these steps, for a plot, with `gap0` at its largest. One run covers them all if `oneRun`. */
export function boundCurve(
  { subject, claim, positions }: RateInput,
  steps: number[],
  kappa: number,
  oneRun: boolean,
): Series[] {
  const { base } = splitClass(claim.class);
  const formula = claim.bound === undefined ? undefined : parseFormula(claim.bound);
  if (!formula || formula.symbols.has("previous") || (oneRun && speaksOfHorizonOnly(formula.text))) return [];
  const problem = buildProblem(plainSpec(claim.class, FAMILIES[base][0], sizesFor(subject, kappa)));
  const y = steps.map((t) => {
    const { scope } = measuredRun(subject, claim, problem, { positions, steps: oneRun ? (steps.at(-1) ?? t) : t });
    return formula.evaluate({ ...scope, t, ...(base === "smooth" && { gap0: 1 }) });
  });
  return [{ label: "bound", role: "bound", x: steps, y }];
}
