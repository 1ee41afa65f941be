import type { HyperSpec } from "../../contract/hyper.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import { findCycle } from "../../worst-case/attack/cycles.js";
import { CLOSED } from "../../worst-case/bounds.js";
import { type ProvableClaim, questionOfClaim } from "../../worst-case/claim.js";
import { CERTIFIED_STEPS } from "../../worst-case/long/proof.js";
import { type Found, Prover } from "../../worst-case/long/prove.js";
import { describePlace, type Place, placesOf } from "../../worst-case/long/range.js";
import { isRateProvable } from "../../worst-case/long/verify.js";
import { hasStationaryProofs, isWorstCaseClass } from "../../worst-case/question.js";
import { type Certification, concluded, confirmed, obstacleOf, once, screenedAt } from "./certification.js";
import { replayWitness } from "./witness.js";

function certify(subject: ResolvedSubject, claim: ProvableClaim, hyper: HyperSpec): Certification {
  const places = placesOf(claim, hyper);
  const proofs = new Map<Place, Found[]>();
  let failure: string | undefined;
  try {
    for (const place of places) {
      const question = questionOfClaim(claim, CERTIFIED_STEPS, place.mu);
      const [code, coverage] = screenedAt(subject, place, question, place === places[0]);
      const found = new Prover(code, place.mu, coverage).rate(claim);
      proofs.set(place, confirmed(subject, found ? [found] : [], place === places[0], coverage));
      if (found) continue;
      failure ??= `no one potential proves it${describePlace(place, question)}`;
      const cycle = findCycle(code, question, coverage.precision);
      const { subject: _, ...settings } = code;
      const outcome = cycle && replayWitness(subject, { ...settings, ...cycle, claim, tolerance: CLOSED });
      if (outcome?.verdict === "refuted") return { verdict: "refuted", outcome };
    }
  } catch (error) {
    const obstacle = obstacleOf(error);
    failure ??= obstacle;
  }
  return concluded(subject, claim, proofs, failure);
}

/** Proves a linear rate for every step by one potential, or looks for a cycle. It is none for other rates and classes. */
export function certifyRate(subject: ResolvedSubject, resolved: ResolvedClaim): Certification | undefined {
  const { class: name, rate, factor, metric, iterate, window, count } = resolved;
  if (!isWorstCaseClass(name) || !hasStationaryProofs(name)) return undefined;
  const claim = { class: name, rate, factor, metric, iterate, window, count };
  return isRateProvable(claim) ? once(resolved, "rate", () => certify(subject, claim, resolved.hyper)) : undefined;
}
