import { outcomeOfTrial } from "../checks/bound/explain.js";
import { LONGEST_HORIZON } from "../checks/sampling/budget.js";
import type { BoundClaim } from "../checks/sampling/claims.js";
import { outcomeOfRandomTrial } from "../checks/stochastic/expectation.js";
import type { Claim } from "../contract/claim.js";
import { claimSchema } from "../contract/claim-schema.js";
import { isRandomClass } from "../contract/classes.js";
import type { Outcome } from "../contract/finding.js";
import { drawnKeys } from "../contract/hyper.js";
import { parseInput } from "../contract/input.js";
import type { Subject } from "../contract/subject.js";
import { InputError } from "../math/input-error.js";
import type { Problem } from "../problems/problem.js";
import type { RandomProblem } from "../problems/stochastic/oracles.js";
import { resolveClaim } from "../subjects/plain-claims.js";
import { builtIn, resolveSubject } from "../subjects/resolve.js";

export interface TryOptions {
  /** The number of steps to run. The default is 4,096. */
  steps?: number;
  /** Where each ranged hyperparameter lies, from 0 to 1. The default is 0.5. */
  position?: number;
}

/** A bound as a function of one problem, for use in a fast-check property of your own. */
export function boundProperty(
  subject: string | Subject,
  claim: Claim,
): (problem: Problem, options?: TryOptions) => Outcome {
  const resolved = typeof subject === "string" ? builtIn(subject) : resolveSubject(subject);
  const complete = resolveClaim(resolved, parseInput(resolved.name, claimSchema, claim)) as BoundClaim;
  if (complete.bound === undefined) throw new InputError(`${resolved.name}: the claim has no bound.`);
  return (problem, { steps = LONGEST_HORIZON, position = 0.5 } = {}) => {
    const positions = Object.fromEntries(drawnKeys(complete.hyper).map((key) => [key, position]));
    const random = isRandomClass(complete.class);
    if (random !== "oracle" in problem)
      throw new InputError(`The claim is on ${complete.class}, and the problem is ${problem.class}.`);
    const { counterexample: _, ...outcome } = random
      ? outcomeOfRandomTrial(resolved, complete, { problem: problem as RandomProblem, positions, steps })
      : outcomeOfTrial(resolved, complete, problem, { problem, positions, steps });
    return outcome;
  };
}
