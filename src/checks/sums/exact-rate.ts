import { tryRunning } from "../../execute/blame.js";
import type { Positions } from "../../problems/parts/steps.js";
import type { ResolvedSubject, SumClaim } from "../../subjects/resolved.js";
import { analyzeSum } from "../../worst-case/sums/analyze.js";
import { fitSlope, OUTRUNNING, settlesSlower } from "../sampling/slope.js";
import { type SumTrial, settingAt } from "./trial.js";

export type Scored = SumTrial & { value: number };

const HORIZONS = [2, 4, 8, 16];

/**
 * The exact worst problems at short horizons, if they outrun those that were `found` and fall too slowly for the claim.
 * A method such as Frank–Wolfe is slowest in as many dimensions as it takes steps, where no search looks.
 */
export function slowerWorstCases(
  subject: ResolvedSubject,
  claim: SumClaim,
  positions: Positions,
  found: readonly Scored[],
): Scored[] | undefined {
  const exactAt = (steps: number): Scored | undefined => {
    const exact = tryRunning(() => analyzeSum(subject, settingAt(claim, steps, positions).question, 1, false));
    return exact?.proved && exact.lower > 0
      ? { steps, positions, instance: exact.witness, value: exact.lower }
      : undefined;
  };
  const trials: Scored[] = [];
  const gains: number[] = [];
  for (const steps of HORIZONS) {
    const [trial, searched] = [exactAt(steps), found.find((each) => each.steps === steps)];
    if (!trial || !searched) return undefined;
    trials.push(trial);
    gains.push(trial.value / searched.value);
    // The longest program costs more than all the others, and a search that has kept up so far has no need of it.
    if (steps === HORIZONS.at(-2) && !(trial.value > searched.value * OUTRUNNING ** 0.5)) return undefined;
  }
  const slope = fitSlope(
    HORIZONS,
    trials.map(({ value }) => value),
  );
  return Math.max(...gains) > OUTRUNNING && settlesSlower(slope, claim.rate as number) ? trials : undefined;
}
