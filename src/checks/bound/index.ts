import * as z from "zod";
import { hasFixedSteps } from "../../compare/match.js";
import { describeBound } from "../../contract/claim.js";
import { classSymbols, isRandomClass, splitClass } from "../../contract/classes.js";
import type { Outcome } from "../../contract/finding.js";
import { drawnKeys } from "../../contract/hyper.js";
import type { Plot } from "../../contract/plot.js";
import { parseData } from "../../contract/stored.js";
import { formatCount, formatNumber } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { createRandom } from "../../math/random.js";
import { buildProblem } from "../../problems/build.js";
import { belongsTo } from "../../problems/own.js";
import { FAMILIES, plainSpec } from "../../problems/spec.js";
import { isInherited } from "../../subjects/inheritance.js";
import { resolveClaim } from "../../subjects/plain-claims.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { builtInOf, isBuiltIn } from "../../subjects/settings.js";
import { certifyBound } from "../certify/bound.js";
import { doubted, withCertification } from "../certify/certification.js";
import { isWitnessCounterexample, replayWitness } from "../certify/witness.js";
import type { Check, Effort } from "../check.js";
import { agrees } from "../sampling/agreement.js";
import {
  type BoundClaim,
  boundClaimSchema,
  findOwnProblem,
  ownProblemOf,
  reasonToSkip,
  type Step,
} from "../sampling/claims.js";
import { describeSettings } from "../sampling/describe.js";
import { plotSteps } from "../sampling/plots.js";
import { drawPositions, ENVELOPE_SIZES } from "../sampling/ranges.js";
import { shrink } from "../sampling/shrink.js";
import { followedBuiltIn, realCode, searchWithSurrogate } from "../sampling/surrogate.js";
import { describeHeading } from "../sampling/trend.js";
import { type ClaimTrial, type SampledSubject, trialSchema } from "../sampling/trial.js";
import { doubtAbout, requireLongRuns, whyNoEvidence } from "./doubts.js";
import { outcomeOfCounterexample, outcomeOfTrial } from "./explain.js";
import { judge } from "./judge.js";
import { Search } from "./search.js";

const DRAWS_PER_OWN_PROBLEM = 8;

async function refuteOnOwnProblems(
  subject: ResolvedSubject,
  claim: BoundClaim,
  search: Search,
  seed: number,
): Promise<Outcome | undefined> {
  const random = createRandom(seed);
  for (const own of subject.problems?.filter((problem) => belongsTo(problem, claim.class)) ?? []) {
    const problem = await ownProblemOf(subject, own, claim.class);
    for (let draw = 0; draw < DRAWS_PER_OWN_PROBLEM; draw++) {
      const steps = Math.ceil(search.horizon ** ((draw + 1) / DRAWS_PER_OWN_PROBLEM));
      const trial = { problem: { kind: "own", name: own.name }, positions: drawPositions(claim, random), steps };
      const reading = judge(subject, claim, problem, trial);
      search.note(reading);
      if (reading.breach) return outcomeOfTrial(subject, claim, problem, trial);
    }
  }
  return undefined;
}

/** Libraries take other paths for large tensors. */
const WIDE_RUN = { dimension: 4099, steps: 12 };

function refuteInManyDimensions(subject: ResolvedSubject, claim: BoundClaim): Outcome | undefined {
  if (isBuiltIn(subject)) return undefined;
  const [family] = FAMILIES[splitClass(claim.class).base];
  const problem = plainSpec(claim.class, family, { dimension: WIDE_RUN.dimension });
  const trial = { problem, positions: {}, steps: WIDE_RUN.steps + (claim.from ?? 0) };
  const breachOf = (each: ClaimTrial): number | undefined =>
    judge(subject, claim, buildProblem(each.problem), each).breach?.t;
  if (breachOf(trial) === undefined) return undefined;
  const simplest = shrink(trial, breachOf, 16 * trial.steps);
  return outcomeOfCounterexample(subject, claim, buildProblem(simplest.problem), simplest);
}

/** A counterexample is always run on the code itself. */
function searchForBreach(
  subject: SampledSubject,
  claim: BoundClaim,
  effort: Effort,
): { search: Search; refutation?: Outcome } {
  const search = new Search(subject, claim, effort).complete();
  if (!search.broken) return { search };
  const refutation = outcomeOfCounterexample(
    realCode(subject),
    claim,
    buildProblem(search.broken.problem),
    search.broken,
  );
  subject.surrogate?.require(refutation.verdict === "refuted");
  return { search, refutation };
}

/** Whether the claim is a theorem of a built-in with fixed steps, whose errors the code had in each decisive run. */
function repeatsBuiltIn({ subject, decisive }: Search, claim: BoundClaim): boolean {
  const builtIn = builtInOf(subject);
  if (!builtIn || !hasFixedSteps(builtIn) || subject.solve || !isInherited(subject, claim)) return false;
  if (subject.surrogate) return followedBuiltIn(subject, claim) !== undefined;
  return [...decisive].every(([trial, until]) =>
    agrees(subject, builtIn, claim, buildProblem(trial.problem), trial, until),
  );
}

async function checkBound(subject: ResolvedSubject, claim: BoundClaim, effort: Effort): Promise<Outcome> {
  const shared = { statement: describeBound(claim), claim };
  const reason = reasonToSkip(subject, claim, claim.bound);
  if (reason) return { ...shared, verdict: "skipped", details: [reason] };

  const { search, refutation } = searchWithSurrogate(subject, claim, (code) => searchForBreach(code, claim, effort));
  const own = effort.furtherBatch ? undefined : await refuteOnOwnProblems(subject, claim, search, effort.seed);
  const { tried, ratio, longest, envelope } = search;
  if (refutation) return { ...refutation, tried };
  if (own) return { ...own, tried };

  if (!effort.furtherBatch) requireLongRuns(subject, search);
  const precision = precisionOf(subject);
  if (longest === 0) {
    const details = [`No step was evidence: ${whyNoEvidence(subject, claim, search)}.`];
    return { ...shared, verdict: precision === "bfloat16" ? "skipped" : "inconclusive", details, tried };
  }
  const sampled = [
    `No counterexample in ${formatCount(tried, "problem")} of up to ${formatCount(longest, "step")}; ` +
      `the closest ratio to the bound was ${formatNumber(ratio)}.`,
    ...(search.subject.surrogate?.describe() ?? []),
    ...describeSettings(claim.hyper),
    ...(precision === "float64" ? [] : [`Rounding was allowed for as ${precision}.`]),
  ];
  // Where simple problems fall far short of the closest one found, they are no envelope.
  const telling = envelope.some(({ t, value, bound }) => t > 1 && value > 1e-6 * ratio * bound);
  const plots = telling ? [plotEnvelope(claim, envelope)] : [];
  const held: Outcome = { ...shared, ratio, tried, verdict: "holds", details: sampled, plots };
  if (effort.furtherBatch) return held;
  const refuteWidely = (): Outcome | undefined => {
    const wide = effort.dimension ? undefined : refuteInManyDimensions(subject, claim);
    return wide && { ...wide, tried };
  };
  // A proof of the built-in's own theorem could only turn `holds` into `certified`, which a gate treats alike.
  if (effort.gating && repeatsBuiltIn(search, claim)) return refuteWidely() ?? held;
  const outcome = withCertification(
    held,
    doubted(certifyBound(subject, claim, effort.steps), doubtAbout(subject, search)),
  );
  if (outcome.verdict === "refuted") return outcome;
  // Only fixed-step code is sure to be cheap in so many dimensions: other code may keep a matrix.
  const wide = outcome.proved && refuteWidely();
  if (wide) return wide;
  const heading = outcome.proved?.steps === "all" ? undefined : search.heading();
  if (!heading) return outcome;
  const { certificate: _, ...unproved } = outcome;
  return { ...unproved, verdict: "inconclusive", details: [describeHeading(heading), ...sampled] };
}

function plotEnvelope(claim: BoundClaim, envelope: readonly Step[]): Plot {
  const symbols = classSymbols(claim.class);
  const constants = [
    `${symbols.includes("G") ? "G" : "L"} = R = 1`,
    ...(symbols.includes("kappa") ? [`κ = ${ENVELOPE_SIZES.kappa}`] : []),
    ...(drawnKeys(claim.hyper).length > 0 ? ["mid-range settings"] : []),
  ];
  return plotSteps(claim, `Worst problem found at each step (${constants.join(", ")})`, "worst found", envelope);
}

const counterexampleSchema = z.object({
  claim: boundClaimSchema,
  trial: trialSchema,
});

export const boundCheck: Check = {
  name: "bound",
  plan: (subject) =>
    subject.claims
      .filter((claim): claim is BoundClaim => claim.bound !== undefined && !isRandomClass(claim.class))
      .map((claim) => ({ id: claim.id, divisible: true, run: (effort) => checkBound(subject, claim, effort) })),
  async replay(subject, counterexample) {
    if (isWitnessCounterexample(counterexample)) return replayWitness(subject, counterexample);
    const { claim: stored, trial } = parseData("The counterexample", counterexampleSchema, counterexample);
    const claim = resolveClaim(subject, stored) as BoundClaim;
    const { problem: spec } = trial;
    if (spec.kind !== "own") {
      if (spec.class !== claim.class)
        throw new InputError("The counterexample is damaged: its problem is of another class.");
      return outcomeOfCounterexample(subject, claim, buildProblem(spec), trial);
    }
    return outcomeOfTrial(
      subject,
      claim,
      await ownProblemOf(subject, findOwnProblem(subject, spec.name), claim.class),
      trial,
    );
  },
};
