import type { Proved } from "../../contract/proved.js";
import { formatCount, formatNumber } from "../../math/format.js";
import { type BoundedClaim, firstProvedStep, outrunsLowerBound, type ProvableClaim } from "../claim.js";
import { CHAIN_ACCURACY } from "../potential/chain.js";
import { CERTIFIED_STEPS, isEndless } from "./proof.js";
import { describePlace, horizonsUpTo, type Place, placeKey, placesOf } from "./range.js";
import { CERTIFIED_SLACK, type Verified } from "./verify.js";

/** The first step that a proof fails to cover, or -1. */
export function firstFailure({ ratios, mostRatio }: Verified): number {
  return ratios.findIndex((ratio) => !(ratio <= mostRatio));
}

/** The step up to which the proofs at one place leave none out, and whether each horizon had a proof of its own. */
export function reachOf(claim: ProvableClaim, proofs: readonly Verified[]): { steps: number; byHorizon: boolean } {
  const first = firstProvedStep(claim);
  const whole = new Set(proofs.map(({ proof }) => proof.question.steps));
  let unbroken = first - 1;
  while (whole.has(unbroken + 1)) unbroken++;
  const doubled = [...whole].filter((steps) =>
    horizonsUpTo(steps).every((horizon) => horizon < first || whole.has(horizon)),
  );
  const anyHorizon = proofs.map(({ proof }) =>
    !proof.anyHorizon ? 0 : isEndless(proof) ? Number.POSITIVE_INFINITY : proof.question.steps,
  );
  const [shared, separate] = [Math.max(0, ...anyHorizon), Math.max(unbroken, ...doubled)];
  const steps = Math.max(shared, separate);
  return { steps: steps < first ? 0 : steps, byHorizon: separate > shared };
}

/** The last three doublings of a run, at which its proof is made as low as it can be. */
export function checkpointsOf(steps: number): number[] {
  return [4, 2, 1].map((share) => Math.ceil(steps / share));
}

/**
 * A ratio is not levelling off if its rise over one doubling is more than this share of its rise over the doubling
 * before. A logarithm rises equally at every doubling.
 */
const SLOWEST_LEVELLING = 0.8;
/** The last step of a chain is a little freer than the others, so only this share of an extrapolated rise is trusted. */
const TRUSTED_RISE = 1 / 3;

/** The proved ratios at the last three doublings, if they are heading past 1. */
export function risingRatios(proofs: readonly Verified[]): { steps: number[]; ratios: number[] } | undefined {
  if (proofs.some(({ proof }) => isEndless(proof))) return undefined;
  const steps = checkpointsOf(Math.max(...proofs.map(({ proof }) => proof.question.steps)));
  const ratios = steps.map((t) =>
    Math.min(
      ...proofs.flatMap(({ proof, ratios }) =>
        proof.question.steps === t || (proof.anyHorizon && t in ratios) ? ratios[t] : [],
      ),
    ),
  );
  return isHeadingPastOne(ratios) ? { steps, ratios } : undefined;
}

/** Whether ratios at three doublings are rising, and not towards a limit that a certificate allows. */
export function isHeadingPastOne([a, b, c]: readonly number[]): boolean {
  if (c - b <= 3 * CHAIN_ACCURACY * c) return false;
  const kept = (c - b) / (b - a);
  const isLevelling = kept > 0 && kept < SLOWEST_LEVELLING;
  const limit = c + (TRUSTED_RISE * (c - b) * kept) / (1 - kept);
  return !(isLevelling && limit <= 1 + CERTIFIED_SLACK);
}

/** What a claim's verified proofs amount to. */
export interface Standing {
  proved?: Proved;
  /** Why the proofs are not enough for `certified`, as a clause. */
  shortfall?: string;
}

export function standingOfClaim(claim: ProvableClaim, verified: readonly Verified[]): Standing {
  if (verified.length === 0) return { shortfall: "nothing was proved" };
  const { hyper, question } = verified[0].proof;
  const places = placesOf(claim, hyper).map((place) => {
    const proofs = verified.filter(({ proof }) => placeKey(proof) === placeKey(place));
    return { place, proofs, ...reachOf(claim, proofs) };
  });
  const reachAt = (kappa: Place["kappa"]): number =>
    Math.min(...places.filter(({ place }) => place.kappa === kappa).map(({ steps }) => steps));
  const kappas = [...new Set(places.map(({ place }) => place.kappa))];
  const far = kappas.filter((kappa) => reachAt(kappa) >= CERTIFIED_STEPS);
  const listed = far.length > 0 ? far : kappas.filter((kappa) => reachAt(kappa) > 0);
  const steps = Math.min(...listed.map(reachAt));
  const byHorizon = places.some(({ place, byHorizon }) => byHorizon && listed.includes(place.kappa));
  const proved: Proved | undefined =
    listed.length === 0
      ? undefined
      : {
          steps: Number.isFinite(steps) ? steps : "all",
          kappa: listed.filter((kappa) => kappa !== undefined).sort((a, b) => a - b),
          ...(byHorizon && { horizons: horizonsUpTo(steps).filter((horizon) => horizon >= (claim.from ?? 1)) }),
        };

  const short = places.find(({ steps }) => steps < CERTIFIED_STEPS);
  if (short) {
    const where = describePlace(short.place, { ...question, mu: short.place.mu });
    const reach = short.steps > 0 ? `the proof${where} reaches only step ${short.steps}` : `nothing is proved${where}`;
    return { proved, shortfall: `${reach}, and a certified bound needs ${formatCount(CERTIFIED_STEPS, "step")}` };
  }
  for (const { place, proofs } of places) {
    if (claim.bound !== undefined && outrunsLowerBound(claim as BoundedClaim, place, proofs[0].proof.question)) {
      return {
        proved,
        shortfall: "at later steps the bound falls faster than any first-order method can on this class",
      };
    }
    const rising = risingRatios(proofs);
    if (!rising) continue;
    const figures = rising.steps.map((t, i) => `${formatNumber(rising.ratios[i], 3)} at step ${t}`).join(", ");
    const where = describePlace(place, { ...question, mu: place.mu });
    return { proved, shortfall: `the proved ratio to the bound${where} is heading past 1: ${figures}` };
  }
  return { proved };
}
