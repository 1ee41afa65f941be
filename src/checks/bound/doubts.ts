import { formatCount, formatNumber } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { BoundClaim } from "../sampling/claims.js";
import type { Search } from "./search.js";

/** A solver that always returns before this many steps has a limit that a proof would not know of. */
const SHORTEST_CERTIFIED_RUN = 128;

/** A method may end once it has converged, or at a limit on its iterations, and no such limit is below this. */
const SHORTEST_LIMIT = 20;
/** A method that ends this far under its bound on every problem has converged. */
const CONVERGED_RATIO = 1e-6;

/** Refuses a `method` that ends within a few steps whatever the problem, as one with no loop does. */
export function requireLongRuns(subject: ResolvedSubject, { reached, horizon, returned, ratio }: Search): void {
  const hasConverged = reached > 0 && ratio < CONVERGED_RATIO;
  if (!subject.method || !returned || reached >= Math.min(horizon, SHORTEST_LIMIT) || hasConverged) return;
  throw new InputError(
    `${subject.name} stopped early, after ${reached} of ${horizon} steps. A method yields until it has converged.`,
  );
}

export function whyNoEvidence(
  subject: ResolvedSubject,
  { from = 1 }: BoundClaim,
  { reached, horizon }: Search,
): string {
  if (reached === 0) {
    return subject.solve
      ? "it returned without taking a step. t counts gradient calls, and a last one at the answer is not a step"
      : `its first iterate costs more than ${formatCount(horizon, "gradient")}. Raise --steps, or claim count: "iterations"`;
  }
  if (reached < from) return `the claim starts at step ${from}, and no run went past step ${reached}`;
  return `at each one the bound was infinite, or too small to tell from ${precisionOf(subject)} rounding`;
}

/** Why a proof at short horizons would mislead, though no counterexample was found. */
export function doubtAbout(subject: ResolvedSubject, search: Search): string | undefined {
  const growth = search.growth();
  if (growth) {
    const [power, crossing] = [growth.power, growth.crossing].map((value) => formatNumber(value, 2));
    return `the ratio to the bound is still growing as t^${power}, and at that pace would pass 1 near step ${crossing}`;
  }
  if (subject.solve && !search.returned) return "it was never seen to return, so its answer was not judged";
  const early = search.returned && search.reached < Math.min(search.horizon, SHORTEST_CERTIFIED_RUN);
  return early ? `it always returned within ${formatCount(search.reached, "step")}` : undefined;
}
