import { speaksOfHorizonOnly } from "../../contract/claim.js";
import type { Outcome } from "../../contract/finding.js";
import type { HyperSpec } from "../../contract/hyper.js";
import type { Series } from "../../contract/plot.js";
import { formatNumber } from "../../math/format.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import { CLOSED } from "../../worst-case/bounds.js";
import {
  type BoundedClaim,
  DOES_NOT_RESCALE,
  firstProvedStep,
  isOneStep,
  normalizeClaim,
  questionOfClaim,
} from "../../worst-case/claim.js";
import { CERTIFIED_STEPS, MAX_PROVED_STEPS } from "../../worst-case/long/proof.js";
import { type Found, longestProof, Prover } from "../../worst-case/long/prove.js";
import { describePlace, type Place, placesOf } from "../../worst-case/long/range.js";
import { reachOf, risingRatios } from "../../worst-case/long/standing.js";
import { faultOf, isWorstCaseClass } from "../../worst-case/question.js";
import { Unprovable } from "../../worst-case/unprovable.js";
import { Attack } from "./attack.js";
import {
  type Certification,
  concluded,
  confirmed,
  obstacleOf,
  once,
  screenedAt,
  uncertified,
} from "./certification.js";

/** A ratio that is still rising at the usual horizon may be a transient, so the proof is taken up to this many times further. */
const LENGTHENING = 8;
/** A proof has slack, so where it passes 1 this many steps after the claim's first, the exact worst case decides. */
const TIGHT_STEPS = [0, 1, 4];

/** The proved bound at the doublings of its run, for the plot of the envelope. */
function seriesOf(claim: BoundedClaim, found: readonly Found[]): Series[] {
  const points = new Map<number, number>();
  for (const { proof, ratios } of found) {
    const { steps, mu, start } = proof.question;
    if (start.gap > 0 || isOneStep(claim)) return [];
    const isShared = proof.anyHorizon && found.length === 1;
    for (let t = steps; t >= (isShared ? firstProvedStep(claim) : steps); t = Math.floor(t / 2)) {
      const horizon = speaksOfHorizonOnly(claim.bound) ? t : steps;
      const bound = ratios[t] * 2 ** (normalizeClaim(claim, proof, horizon, mu, t)?.logBounds[t] ?? Number.NaN);
      if (bound > 0 && Number.isFinite(bound)) points.set(t, bound);
    }
  }
  const x = [...points.keys()].sort((a, b) => a - b);
  return x.length > 1 ? [{ label: "proved", role: "worst-case", x, y: x.map((t) => points.get(t) as number) }] : [];
}

function describeExact({ exact }: Attack): string {
  const known = exact.filter(({ upper }) => Number.isFinite(upper));
  if (known.length === 0) return "";
  const [steps, highest] = [known.map(({ steps }) => steps), Math.max(...known.map(({ upper }) => upper))];
  return `; at steps ${steps.join(", ")} the exact worst case is at most ${formatNumber(100 * highest)}% of the bound`;
}

/** The proofs at one place. Unless the steps were asked for, a ratio that is still rising is followed further. */
function proveAt(claim: BoundedClaim, prover: Prover, steps: number, asked?: number): Found[] {
  let found = prover.bound(claim, steps);
  const longest = longestProof(claim, asked === undefined ? LENGTHENING * steps : steps);
  for (let reach = steps; reach <= longest && reachOf(claim, found).steps >= steps && risingRatios(found); reach *= 2) {
    const again = prover.bound(claim, reach, true);
    if (reachOf(claim, again).steps < reach) break;
    found = again;
  }
  return found;
}

/** Looks for a breach inside the slack of a proof, and beyond its last step if it is heading for one. */
function attackProved(claim: BoundedClaim, attack: Attack, found: readonly Found[]): Outcome | undefined {
  for (const t of TIGHT_STEPS.map((later) => firstProvedStep(claim) + later)) {
    const refutation = found.some(({ ratios }) => ratios[t] > 1 + CLOSED) ? attack.exactlyAt(t) : undefined;
    if (refutation) return refutation;
  }
  return risingRatios(found) && attack.cheaply();
}

function certify(subject: ResolvedSubject, claim: BoundedClaim, hyper: HyperSpec, asked?: number): Certification {
  const steps = longestProof(claim, Math.min(asked ?? CERTIFIED_STEPS, MAX_PROVED_STEPS));
  const first = firstProvedStep(claim);
  if (4 * first > Math.max(steps, CERTIFIED_STEPS) || first > steps) {
    return uncertified(`the bound starts at step ${first}, and a proof must go four times as far, which --steps sets`);
  }
  const places = placesOf(claim, hyper);
  const proofs = new Map<Place, Found[]>();
  let failure: { reason: string; attack?: Attack } | undefined;
  for (const place of places) {
    const question = questionOfClaim(claim, steps, place.mu);
    let attack: Attack | undefined;
    try {
      const fault = faultOf(question) ?? (normalizeClaim(claim, place, steps, place.mu) ? undefined : DOES_NOT_RESCALE);
      if (fault) throw new Unprovable(fault);
      const [code, coverage] = screenedAt(subject, place, question, place === places[0]);
      attack = new Attack(subject, claim, place, coverage);
      const found = proveAt(claim, new Prover(code, place.mu, coverage), steps, asked);
      proofs.set(place, confirmed(subject, found, place === places[0], coverage));
      const isProved = reachOf(claim, found).steps >= steps;
      const refutation = isProved ? attackProved(claim, attack, found) : attack.cheaply();
      if (refutation) return { verdict: "refuted", outcome: refutation };
      if (!isProved) failure ??= { reason: `no proof reaches step ${steps}${describePlace(place, question)}`, attack };
    } catch (error) {
      const reason = obstacleOf(error) + (place === places[0] ? "" : `,${describePlace(place, question)}`);
      failure ??= { reason, attack };
      break;
    }
  }
  // The exact worst case is the costly attack, so it comes last, and only at the first place that has no proof.
  const refutation = failure?.attack?.exactly();
  if (refutation) return { verdict: "refuted", outcome: refutation };
  const reason = failure && failure.reason + (failure.attack ? describeExact(failure.attack) : "");
  return { ...concluded(subject, claim, proofs, reason), series: seriesOf(claim, proofs.get(places[0]) ?? []) };
}

/**
 * Proves a bound for fixed-step code at every step up to `steps`, or looks for the function that breaks it. The proof is
 * at L = G = R = 1, so it counts only if both the code and the formula rescale.
 */
export function certifyBound(
  subject: ResolvedSubject,
  resolved: ResolvedClaim & { bound: string },
  steps?: number,
): Certification {
  const { class: name, bound, metric, iterate, window, count, from } = resolved;
  if (!isWorstCaseClass(name)) return uncertified(`there are no proofs on ${name}`);
  const claim = { class: name, bound, metric, iterate, window, count, from };
  return once(resolved, `bound ${steps}`, () => certify(subject, claim, resolved.hyper, steps));
}
