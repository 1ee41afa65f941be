import * as z from "zod";
import { type Claim, describeClaim } from "../contract/claim.js";
import { claimSchema } from "../contract/claim-schema.js";
import type { Outcome } from "../contract/finding.js";
import { parseData } from "../contract/stored.js";
import { formatCount, formatNumber } from "../math/format.js";
import { parseFormula } from "../math/formula.js";
import { createRandom, logUniform } from "../math/random.js";
import { buildProblem } from "../problems/build.js";
import { hardDimension } from "../problems/hard-instances.js";
import { type ProblemSpec, RANGES } from "../problems/spec.js";
import { resolveClaim } from "../subjects/plain-claims.js";
import type { ResolvedClaim, ResolvedSubject } from "../subjects/resolved.js";
import type { Check, Effort } from "./check.js";
import { formatRatio } from "./sampling/describe.js";
import { drawPositions } from "./sampling/ranges.js";
import { EVIDENCE_LIMIT } from "./sampling/rounding.js";
import { type ClaimTrial, measuredRun, trialSchema } from "./sampling/trial.js";

type FloorClaim = ResolvedClaim & Required<Pick<Claim, "lowerBound">>;

/** The instance grows with the horizon, so the cost is quadratic in it. */
const HORIZONS = [1, 2, 3, 5, 8, 16, 32, 64, 256, 1024];

/** `ratio` is the largest floor/value, so that here too 1 means attained and more than 1 means broken. */
function judgeFloor(subject: ResolvedSubject, claim: FloorClaim, trial: ClaimTrial): Outcome & { ratio: number } {
  const { bound } = claim.lowerBound;
  const problem = buildProblem(trial.problem);
  const run = measuredRun(subject, claim, problem, trial);
  const floorAt = parseFormula(bound).compile(run.scope, ["t"]);
  const outcome: Outcome & { ratio: number } = {
    verdict: "holds",
    statement: describeClaim({ ...claim, bound: undefined }),
    claim,
    details: [`It stays above the lower bound on the ${problem.describe()}.`],
    ratio: 0,
  };
  run.start((value, t, x) => {
    if (claim.count !== "iterations" && x.subarray(t).some((coordinate) => coordinate !== 0)) {
      outcome.verdict = "skipped";
      outcome.details = [
        `At step ${t} it has moved a coordinate that no gradient pointed along, so no lower bound applies.`,
      ];
      return true;
    }
    const floor = floorAt([t]);
    const allowance = run.allowance(floor, t);
    if (t < (claim.from ?? 1) || allowance > EVIDENCE_LIMIT * floor) return false;
    outcome.ratio = Math.max(outcome.ratio, floor / value);
    if (value >= floor - allowance) return false;
    outcome.verdict = "refuted";
    outcome.details = [
      `Broken at step ${t}: it is ${formatRatio(value / floor)} times the lower bound.`,
      `Problem: ${problem.describe()}.`,
    ];
    outcome.counterexample = { claim, trial };
    return true;
  });
  return outcome;
}

function checkFloor(subject: ResolvedSubject, claim: FloorClaim, { seed }: Effort): Outcome {
  const random = createRandom(seed);
  const kind = claim.lowerBound.instance;
  const outcomes: (Outcome & { ratio: number })[] = [];
  for (const steps of HORIZONS) {
    const [scale, radius, kappa] = [RANGES.scale, RANGES.radius, RANGES.kappa].map(([min, max]) =>
      logUniform(random, min, max),
    );
    const problem: ProblemSpec = {
      kind,
      class: claim.class,
      dimension: hardDimension(kind, steps),
      scale,
      radius,
      kappa,
    };
    const outcome = judgeFloor(subject, claim, { problem, positions: drawPositions(claim, random), steps });
    if (outcome.verdict !== "holds") return outcome;
    outcomes.push(outcome);
  }
  const ratio = Math.max(...outcomes.map((outcome) => outcome.ratio));
  const details = [
    `Not beaten at ${HORIZONS.length} horizons of up to ${formatCount(Math.max(...HORIZONS), "step")}; ` +
      `the closest ratio of the lower bound to the error was ${formatNumber(ratio)}.`,
  ];
  return { ...outcomes[0], details, ratio, tried: HORIZONS.length };
}

const counterexampleSchema = z.object({
  claim: claimSchema.refine(({ lowerBound }) => lowerBound !== undefined, "it has no lower bound"),
  trial: trialSchema.refine(({ problem }) => problem.kind !== "own", "it is not a hard instance"),
});

export const lowerBoundCheck: Check = {
  name: "lower-bound",
  plan: (subject) =>
    subject.claims
      .filter((claim): claim is FloorClaim => claim.lowerBound !== undefined)
      .map((claim) => ({ id: claim.id, run: (effort) => checkFloor(subject, claim, effort) })),
  replay(subject, counterexample) {
    const { claim, trial } = parseData("The counterexample", counterexampleSchema, counterexample);
    return judgeFloor(subject, resolveClaim(subject, claim) as FloorClaim, trial as ClaimTrial);
  },
};
