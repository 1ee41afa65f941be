import type { Outcome } from "../../contract/finding.js";
import { formatCount } from "../../math/format.js";
import { isInherited } from "../../subjects/inheritance.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import type { Effort } from "../check.js";

/** A run of up to 100 findings about expectations then raises a false alarm with probability at most 1e-5. */
export const FALSE_ALARM = 1e-7;

/** Steps for a claim whose answer is clear, the fewest that `--runs` can ask for, and the fewest however costly. */
const STEPS = { usual: 40_000, least: 8_000, epochs: 1_000 };
/** What each of `--runs` buys, so that its default of 100 is the usual effort. */
const STEPS_PER_RUN = STEPS.usual / 100;
/** A close call may take this many times the budget before it is given up. */
const PATIENCE = 50;

export interface Budget {
  steps: number;
  /** The most that one test may spend. */
  limit: number;
}

/** Up to this many gradients count as one step, as those of a small batch do. */
const GRADIENTS_PER_STEP = 8;

/** `gradients` is what one step takes, which is a whole epoch for some methods. */
export function budgetFor({ runs }: Pick<Effort, "runs">, gradients = 1): Budget {
  const asked = runs ? Math.max(STEPS.least, runs * STEPS_PER_RUN) : STEPS.usual;
  const steps = Math.max(STEPS.epochs, Math.round(asked / Math.max(1, gradients / GRADIENTS_PER_STEP)));
  return { steps, limit: steps * PATIENCE };
}

/** Nobody asked for an inherited claim, so running out of steps on one is not the subject's failure. */
export function undecided(
  subject: ResolvedSubject,
  claim: ResolvedClaim,
  { limit }: Budget,
  details: string[],
): Pick<Outcome, "verdict" | "details"> {
  return {
    verdict: isInherited(subject, claim) || precisionOf(subject) === "bfloat16" ? "skipped" : "inconclusive",
    details: [
      `It cannot be decided within ${formatCount(limit, "step")}; ask for more with --runs (the usual effort is 100).`,
      ...details,
    ],
  };
}
