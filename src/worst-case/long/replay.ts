import { describeBound, describeMeasure } from "../../contract/claim.js";
import type { Outcome } from "../../contract/finding.js";
import type { Subject } from "../../contract/subject.js";
import { formatNumber } from "../../math/format.js";
import { groupBy } from "../../math/group-by.js";
import type { Certificate } from "../certificate.js";
import type { ProvableClaim } from "../claim.js";
import { describeCodeTest, describeFactor, describeVerified, standingOf } from "../explain.js";
import { NotFixedStep } from "../probe.js";
import { describeQuestion } from "../question.js";
import { Unprovable } from "../unprovable.js";
import { confirmProofs } from "./confirm.js";
import { describeRange } from "./explain.js";
import type { LongProof } from "./proof.js";
import { placeKey } from "./range.js";
import { firstFailure, standingOfClaim } from "./standing.js";
import { type Verified, verifyProof } from "./verify.js";

/** What one potential with no claim covers. */
export function provedForEveryStep({ question }: LongProof): Outcome["proved"] {
  return { steps: "all", kappa: [Number(formatNumber(1 / question.mu, 12))] };
}

/** The part of a claim that its proofs are about. Whatever else the file's claim says is not repeated. */
function describeProvedPart(claim: ProvableClaim): string {
  const { bound, factor } = claim;
  if (bound !== undefined) return describeBound({ ...claim, bound });
  return `${describeMeasure(claim)} falls linearly${factor ? `, by the factor ${factor},` : ""} on ${claim.class}`;
}

function verifiedOrThrown(claim: ProvableClaim | undefined, proof: LongProof): Verified {
  const verified = verifyProof(claim, proof);
  const t = firstFailure(verified);
  if (t >= 0)
    throw new Unprovable(`at step ${t} it proves only ${formatNumber(verified.ratios[t], 8)} times the claim`);
  if (claim && !proof.coverage.rescales) throw new Unprovable("its code does not rescale with L, G and R");
  return verified;
}

/** The proofs with what the code is seen to do now. The file's own `coverage` is not trusted. */
function retested(subject: Subject, proofs: readonly LongProof[]): LongProof[] {
  const tested = groupBy(proofs, placeKey).flatMap((atPlace, k) => confirmProofs(subject, atPlace, k === 0));
  if (proofs.some(({ coverage }) => coverage.rescales) && !tested.every(({ coverage }) => coverage.rescales)) {
    throw new NotFixedStep("does not rescale with L, G and R");
  }
  return tested;
}

/** Verifies a certificate of proofs for every step, and works out afresh what they amount to. */
export function verifyLongProofs(certificate: Certificate, subject?: Subject): Outcome {
  const claim = certificate.claim as ProvableClaim | undefined;
  const asked = claim
    ? describeProvedPart(claim)
    : describeQuestion(certificate.proofs[0].question, "falls linearly", "t");
  let verified: Verified[];
  let proofs: LongProof[];
  try {
    if (!claim && certificate.proofs.length > 1) throw new Unprovable("it has several proofs and no claim");
    verified = certificate.proofs.map((proof) => verifiedOrThrown(claim, proof));
    proofs = subject ? retested(subject, certificate.proofs) : certificate.proofs;
  } catch (error) {
    if (!(error instanceof Unprovable || error instanceof NotFixedStep)) throw error;
    const flaw =
      error instanceof Unprovable ? error.message : `${subject?.name} has other coefficients, or ${error.message}`;
    return { verdict: "refuted", statement: asked, details: [`The certificate does not prove ${asked}: ${flaw}.`] };
  }
  const { verdict, caveats } = standingOf(proofs);
  const checked = describeVerified(proofs);
  const tests = [describeCodeTest(certificate.subject, subject), ...caveats];
  if (!claim) {
    return {
      verdict,
      statement: describeFactor(verified[0]),
      details: [checked, ...tests],
      proved: provedForEveryStep(proofs[0]),
    };
  }
  const { proved, shortfall } = standingOfClaim(claim, verified);
  const range = proved ? [describeRange(proved, verified[0])] : [];
  const details = [checked, ...range, ...tests, ...(shortfall ? [`Not certified: ${shortfall}.`] : [])];
  return { verdict: shortfall ? "holds" : verdict, statement: asked, details, ...(proved && { proved }) };
}
