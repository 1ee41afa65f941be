import type { Outcome } from "../../contract/finding.js";
import { formatCount, formatNumber } from "../../math/format.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Effort } from "../check.js";
import { describeOtherCrashes } from "../property.js";
import { describeSettings } from "../sampling/describe.js";
import { describeHeading } from "../sampling/trend.js";
import { proveEveryStep } from "./chains.js";
import { defineSumCheck } from "./claim-check.js";
import { followHeading } from "./heading.js";
import type { SumBoundClaim } from "./judge.js";
import { plotIterates, plotSteps } from "./plots.js";
import { proveBound, withProofs } from "./prove.js";
import { outcomeOfTrial, refutation } from "./refutation.js";
import { type Sampling, sample } from "./sampling.js";
import { describeSumBound } from "./statement.js";

function unbroken({ subject, claim, tried, modelled, ratio, longest, envelope, inPlane }: Sampling): Outcome {
  const closest = ratio > 0 ? `; the closest ratio to the bound was ${formatNumber(ratio)}` : "";
  const steps = [...envelope.values()].sort((a, b) => a.t - b.t);
  const hardest = inPlane.toSorted((a, b) => b.value - a.value);
  return {
    verdict: "holds",
    statement: describeSumBound(claim),
    claim,
    tried,
    details: [
      `No counterexample in ${formatCount(tried, "problem")} of up to ${formatCount(longest, "step")}${closest}.`,
      ...(modelled > 0
        ? [`The search ran ${modelled} of them on the code's coefficients. The code itself repeated the closest.`]
        : []),
      ...describeSettings(claim.hyper),
    ],
    ratio: ratio || undefined,
    plots: [
      ...plotSteps(claim, "Worst problem found at each step", "worst found", steps),
      ...plotIterates(subject, claim, hardest, "The iterates on a hard problem in the plane"),
    ],
  };
}

export function checkBound(
  subject: ResolvedSubject,
  claim: SumBoundClaim,
  effort: Effort,
  describe = unbroken,
): Outcome {
  const sampling = sample(subject, claim, effort);
  const isOpen = (): boolean => !sampling.broken && !effort.furtherBatch;
  // A gate treats `holds` and `certified` alike, and short proofs are cheaper.
  const chained = isOpen() && !effort.gating ? proveEveryStep(subject, claim, effort.steps) : undefined;
  const chain = typeof chained === "object" ? chained : undefined;
  const proofs = isOpen() && !chain ? proveBound(subject, claim, effort.steps) : undefined;
  sampling.broken ??= proofs?.broken;
  if (isOpen() && !chain && !effort.steps) sampling.tryCycles();
  const heading = isOpen() && !effort.steps ? followHeading(sampling) : undefined;
  const { broken, crashed, tried, longest } = sampling;
  if (broken) {
    const refuted = refutation(subject, claim, broken);
    return {
      ...refuted,
      tried,
      details: [...refuted.details, ...describeOtherCrashes(crashed ? [crashed.crash] : [])],
    };
  }
  if (crashed) return { ...refutation(subject, claim, crashed.trial), tried };
  const held = describe(sampling);
  if (heading) return { ...held, verdict: "inconclusive", details: [describeHeading(heading), ...held.details] };
  if (longest === 0 && !proofs?.cases.length && !chain) {
    const details = ["No step was evidence: the bound was infinite or lost in rounding, or no run met the start."];
    return { ...held, verdict: "inconclusive", details };
  }
  if (chain) return { ...held, ...chain, details: [...chain.details, ...held.details] };
  const outcome = proofs ? withProofs(subject, held, proofs) : held;
  const isAboutChain = chained && outcome.proved && !effort.steps;
  return isAboutChain ? { ...outcome, details: [...outcome.details, `Not certified: ${chained}.`] } : outcome;
}

export const sumBoundCheck = defineSumCheck<SumBoundClaim>({
  key: "bound",
  divisible: true,
  statement: describeSumBound,
  check: checkBound,
  replay: (subject, claim, [trial]) => outcomeOfTrial(subject, claim, trial),
});
