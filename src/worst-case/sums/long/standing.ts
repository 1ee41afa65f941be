import type { Outcome } from "../../../contract/finding.js";
import { describeProved } from "../../../contract/proved.js";
import type { Subject } from "../../../contract/subject.js";
import { formatCount } from "../../../math/format.js";
import { certifiedSettingsOf } from "../../../problems/parts/steps.js";
import { describeCodeTest, describeVerified } from "../../explain.js";
import { CERTIFIED_STEPS } from "../../long/proof.js";
import { isHeadingPastOne } from "../../long/standing.js";
import { Unprovable } from "../../unprovable.js";
import { describeSum, describeSumSettings } from "../explain.js";
import { describeTrials } from "../probe.js";
import { flawInCode, flawInModel } from "../verify.js";
import { requireAnyHorizon, type SumChain, type VerifiedChain, verifySumChain } from "./chain.js";
import { claimedCheckpointsOf, settingOfChain } from "./place.js";
import { openScalesOf, rescaledPlaces, rescales } from "./rescaling.js";

/** What verified chains of one claim amount to. */
export function standingOfChains(all: readonly VerifiedChain[]): Pick<Outcome, "verdict" | "details" | "proved"> {
  const [{ chain }] = all;
  const settings = all.map((each) => settingOfChain(each.chain));
  const kappa = [...new Set(settings.flatMap(({ scope }) => (typeof scope.kappa === "number" ? scope.kappa : [])))];
  const proved = { steps: Math.min(...all.map((each) => each.chain.steps)), kappa: kappa.sort((a, b) => a - b) };
  const shown = settings.map(({ question }) => describeSumSettings(question)).filter(Boolean);
  const covered = all.map((each) => JSON.stringify([each.chain.claim, each.chain.positions]));
  const { at } = chain.claim;
  const listed = Array.isArray(at) ? Math.max(...at) : undefined;
  const rising = all.find(({ chain, ratios }) => {
    const last = claimedCheckpointsOf(chain).map((t) => ratios[t]);
    // The solver trades one checkpoint against another, so a rise that only makes up for a fall is none.
    return last[2] > last[0] && isHeadingPastOne(last);
  });
  const shortfalls: [unknown, string][] = [
    [proved.steps < CERTIFIED_STEPS, `a certified bound needs ${formatCount(CERTIFIED_STEPS, "step")}`],
    [
      certifiedSettingsOf(chain.claim).some((positions) => !covered.includes(JSON.stringify([chain.claim, positions]))),
      "a setting has no proof",
    ],
    [listed && listed > proved.steps, `step ${listed} has no proof`],
    [
      !all.every((each) => rescales(each.chain)),
      `the proof is for one size of ${openScalesOf(chain).join(" and ")}, and the code, class or formulas do not rescale`,
    ],
    [!listed && rising, "the proved ratio to the bound is heading past 1"],
  ];
  const [, shortfall] = shortfalls.find(([applies]) => applies) ?? [];
  const details = [
    `Proved on the whole class ${describeProved({ ...proved, kappa: [] })}, with a tolerance of 0.1% on the bound${shown.length > 0 ? `, with ${shown.join("; or ")}` : ""}.`,
    ...(shortfall ? [`Not certified: ${shortfall}.`] : []),
    "The proof is a chain of potentials, one for each step, which never rise and each of which bounds the measure.",
    describeTrials("float64"),
  ];
  return { verdict: shortfall ? "holds" : "certified", details, proved };
}

/** Verifies the chains of a certificate. Given a subject, also that they are about that code. */
export function replayChains(name: string, chains: readonly SumChain[], subject?: Subject): Outcome {
  const [{ claim }] = chains;
  const statement = describeSum(
    settingOfChain(chains[0]).question,
    `≤ ${claim.bound}`,
    (claim.at ? `t = ${claim.at}` : "t") + ((claim.from ?? 1) > 1 ? ` ≥ ${claim.from}` : ""),
    "R²",
  );
  try {
    const verified = chains.map((chain) => {
      const setting = settingOfChain(chain);
      const isForeign = JSON.stringify(chain.claim) !== JSON.stringify(claim);
      const flaw = isForeign
        ? "it mixes claims"
        : (flawInModel(setting, chain.model) ?? (subject && flawInCode(subject, setting, chain)));
      if (flaw) throw new Unprovable(flaw);
      if (subject) requireAnyHorizon(subject, chain);
      const verified = verifySumChain(chain);
      for (const [i, place] of rescaledPlaces(chain).entries()) {
        const [model, other] = [chain.rescaled?.[i], settingOfChain(place)];
        const fault = model && (flawInModel(other, model) ?? (subject && flawInCode(subject, other, { model })));
        if (fault) throw new Unprovable(`at another scale, ${fault}`);
      }
      return verified;
    });
    const { details, ...standing } = standingOfChains(verified);
    return {
      ...standing,
      statement,
      details: [describeVerified(chains), ...details, describeCodeTest(name, subject)],
    };
  } catch (error) {
    if (!(error instanceof Unprovable)) throw error;
    return { verdict: "refuted", statement, details: [`The certificate does not prove its claim: ${error.message}.`] };
  }
}
