import { inspect } from "node:util";
import type { StatedClaim } from "../contract/claim.js";
import type { Finding } from "../contract/finding.js";
import type { Results } from "../contract/results.js";
import { InputError } from "../math/input-error.js";
import { formatFailures, formatResults } from "../report/results-text.js";
import { distinctFailures } from "../report/terminal.js";
import { check } from "../run/check.js";
import { saveEvidence } from "../run/counterexamples.js";
import type { CheckOptions } from "../run/options.js";
import { isBuiltInTarget, type Target } from "../subjects/target.js";
import { awaited, type Context, type MatcherResult } from "./awaited.js";

export interface CheckMatchers {
  /** Every check that applies holds, as for `ratecheck check`. */
  toPassChecks(options?: CheckOptions): Promise<void>;
  /** No problem of the claim's class breaks its bound. With `.not`, one does. */
  toMeetBound(claim: StatedClaim & { bound: string }, options?: CheckOptions): Promise<void>;
  /** The worst error falls at least at the claim's rate. With `.not`, that is refuted. */
  toConvergeAtRate(claim: StatedClaim & Required<Pick<StatedClaim, "rate">>, options?: CheckOptions): Promise<void>;
}

/** `.not` asks for a refutation: a subject that cannot be run, or a check that cannot decide, fails either way. */
async function verdictOf({ isNot }: Context, target: Target, results: Results): Promise<MatcherResult> {
  const { findings, partial } = results;
  const failures = distinctFailures(findings);
  const broken = failures.filter(({ error }) => error);
  if (broken.length > 0) throw new InputError(broken.map(({ details }) => details.join(" ")).join("\n"));
  const pass = isNot ? !failures.some(({ verdict }) => verdict === "refuted") : failures.length === 0 && !partial;
  if (!isNot) await saveEvidence(failures, isBuiltInTarget(target));
  const options = {
    target: typeof target === "string" ? target : isBuiltInTarget(target) ? undefined : "SUBJECT_FILE",
  };
  const alone = ({ subject, check }: Finding): string => `call with the options ${inspect({ subject, only: [check] })}`;
  return {
    pass,
    message: () =>
      isNot
        ? `Expected a refutation, but found none.\n\n${formatResults(results, options)}`
        : formatFailures(results, options, alone) || "The run was interrupted.",
  };
}

/** Given no target, the library would run the config or the catalogue, and so a mistaken import would pass. */
export function verdictMatcher(
  name: string,
  context: Context,
  target: Target,
  run: () => Promise<Results>,
): Promise<MatcherResult> {
  return awaited(name, context, async () => {
    if (!target)
      throw new InputError(`${name} needs a subject, a subject file or a built-in's name, and was given ${target}.`);
    return verdictOf(context, target, await run());
  });
}

function matcher(name: string, context: Context, target: Target, options: CheckOptions): Promise<MatcherResult> {
  return verdictMatcher(name, context, target, () => check(target, options));
}

function needing(name: string, key: "bound" | "rate", claim: StatedClaim): StatedClaim {
  if (claim?.[key] === undefined) throw new InputError(`${name} takes a claim: { class, ${key} }.`);
  return claim;
}

export const checkMatchers = {
  toPassChecks(this: Context, target: Target, options: CheckOptions = {}): Promise<MatcherResult> {
    return matcher("toPassChecks", this, target, options);
  },
  toMeetBound(this: Context, target: Target, claim: StatedClaim, options?: CheckOptions): Promise<MatcherResult> {
    return matcher("toMeetBound", this, target, { ...options, claim: needing("toMeetBound", "bound", claim) });
  },
  toConvergeAtRate(this: Context, target: Target, claim: StatedClaim, options?: CheckOptions): Promise<MatcherResult> {
    return matcher("toConvergeAtRate", this, target, { ...options, claim: needing("toConvergeAtRate", "rate", claim) });
  },
};
