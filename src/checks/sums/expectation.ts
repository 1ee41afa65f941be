import type { Outcome } from "../../contract/finding.js";
import { tryRunning } from "../../execute/blame.js";
import { DEFAULT_SEED } from "../../math/random.js";
import { startsAsBuiltIn } from "../../subjects/excuses.js";
import type { ResolvedClaim, ResolvedSubject, SumClaim } from "../../subjects/resolved.js";
import { resolveSumClaim } from "../../subjects/sum-claims.js";
import { modelOf } from "../../worst-case/sums/probe.js";
import type { Check } from "../check.js";
import { checkBound, sumBoundCheck } from "./bound.js";
import { defineSumCheck } from "./claim-check.js";
import type { SumBoundClaim } from "./judge.js";
import { outcomeOfTrial } from "./refutation.js";
import { describeSumBound } from "./statement.js";
import { settingAt } from "./trial.js";
import { replayByKind } from "./with-sums.js";

/** Paths double at each step, and each is a run of the code. */
const PROVED_STEPS = 3;

/** The check of a bound, which says nothing of its own search if that finds no breach. */
const proofsOnly = defineSumCheck<SumBoundClaim>({
  key: "bound",
  statement: describeSumBound,
  check: (subject, claim, effort) =>
    checkBound(subject, claim, effort, () => ({ verdict: "holds", statement: describeSumBound(claim), details: [] })),
  replay: (subject, claim, [trial]) => outcomeOfTrial(subject, claim, trial),
});

/** The claim on the fewest terms, and with the smallest batch that it allows, since those keep the paths few. */
function narrowed(subject: ResolvedSubject, { rate: _, tight: __, count: ___, ...claim }: ResolvedClaim): SumClaim {
  const { batchSize } = claim.hyper;
  if (!claim.class.startsWith("finite-sum")) return resolveSumClaim(subject, claim);
  const hyper = { ...claim.hyper, n: 2 };
  if (typeof batchSize === "object" && "min" in batchSize) Object.assign(hyper, { batchSize: batchSize.min });
  return resolveSumClaim(subject, { ...claim, hyper });
}

/** What the exact expectation says of the claim's first steps, if the code has fixed steps and t counts its iterations. */
function exactOutcome(subject: ResolvedSubject, claim: ResolvedClaim): Outcome | undefined {
  const short = narrowed(subject, claim);
  const model = modelOf(subject, settingAt(short, 1));
  if (typeof model === "string" || claim.hyper.reshuffle) return undefined;
  const batchesPerStep = model.calls.filter(({ batch }) => batch).length;
  const steps = Math.min(PROVED_STEPS, Math.floor(4 / Math.log2(Math.max(2, model.paths.length))));
  if (claim.count !== "iterations" && batchesPerStep !== 1) return undefined;
  const [task] = proofsOnly.plan({ ...subject, sumClaims: [short] });
  return steps > 0 ? (task.run({ seed: DEFAULT_SEED, steps, runs: 1 }) as Outcome) : undefined;
}

/** No seed changes an exact expectation, so a campaign of many seeds works each out once. */
const exactOutcomes = new WeakMap<ResolvedClaim, Outcome | undefined>();

/** Adds to a sampled expectation that holds a proof at short horizons, or the problem on which its exact value breaks the bound. */
export function withExactExpectations(sampled: Check): Check {
  return {
    name: sampled.name,
    plan: (subject) =>
      sampled.plan(subject).map((task) => ({
        ...task,
        async run(effort) {
          const outcome = await task.run(effort);
          const claim = subject.claims.find(({ id }) => id === task.id);
          if (!claim || outcome.verdict !== "holds" || effort.furtherBatch) return outcome;
          // A proof of the built-in's own first steps could not change what a gate says.
          if (effort.gating && startsAsBuiltIn(subject, claim)) return outcome;
          if (!exactOutcomes.has(claim))
            exactOutcomes.set(
              claim,
              tryRunning(() => exactOutcome(subject, claim)),
            );
          const exact = exactOutcomes.get(claim);
          if (exact?.verdict === "refuted")
            return { ...exact, statement: outcome.statement, claim, tried: outcome.tried };
          if (!exact?.proved) return outcome;
          const { proved, certificate, details } = exact;
          return {
            ...outcome,
            proved,
            certificate,
            details: [...outcome.details, ...details],
          };
        },
      })),
    replay: replayByKind(sampled, sumBoundCheck),
  };
}
