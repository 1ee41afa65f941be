import type { Outcome } from "../../../contract/finding.js";
import { describeProved } from "../../../contract/proved.js";
import type { Subject } from "../../../contract/subject.js";
import { formatCount, formatNumber } from "../../../math/format.js";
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
import { labelOf } from "./stages.js";

/** Terms of a potential that are this much smaller than its largest are left out when it is shown. */
const NEGLIGIBLE = 1e-6;

/** The potential at one step, and the sentence before it. */
function describePotential({ chain, stages: { stages } }: VerifiedChain): string[] {
  const setting = settingOfChain(chain);
  const { terms } = setting;
  const t = Math.min(100, chain.steps);
  const [{ state, remembered }, { weights, exponent }] = [stages[t], chain.potentials[t]];
  const names = state.map(({ name }, i) => name ?? `v_{${i + 1}}`);
  const products = names.flatMap((a, p) => names.slice(0, p + 1).map((b, q) => (p === q ? `‖${a}‖²` : `⟨${a}, ${b}⟩`)));
  const valued = remembered.flatMap((sample) =>
    terms[sample.term].class.kind === "function" ? `Δ${labelOf(setting, stages[t], sample)}` : [],
  );
  const labels = [...products, ...valued];
  const least = NEGLIGIBLE * Math.max(...weights.map(Math.abs));
  const sum = weights.flatMap((weight, k) =>
    Math.abs(weight) > least
      ? `${weight < 0 ? "−" : "+"} ${formatNumber(Math.abs(weight) * 2 ** exponent, 3)} ${labels[k]}`
      : [],
  );
  const meanings = [
    "a part's name with a prime is its answer in step t less its answer at x*",
    ...(valued.length > 0 ? ["Δ is its value there above its tangent at x*"] : []),
    ...(state.some(({ name }) => !name) ? ["each v is a further vector that the method remembers"] : []),
  ];
  const isMap = terms[0].class.kind === "map";
  return [
    `The proof is a chain of potentials with V_{t+1} ≤ V_t ≤ 1, each of which bounds the measure. With t = ${t}:`,
    `  V_t = ${sum.join(" ").replace(/^\+ /, "")}, where ${isMap ? `${terms[0].name}′ is the residual that step t used` : meanings.join(", and ")}.`,
  ];
}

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
    ...describePotential(all[0]),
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
