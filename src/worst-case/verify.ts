import { type Claim, describeBound, isAtLastIterate } from "../contract/claim.js";
import type { Outcome } from "../contract/finding.js";
import type { Subject } from "../contract/subject.js";
import { isHalf } from "../contract/subject.js";
import { formatNumber } from "../math/format.js";
import type { Row } from "../math/rows.js";
import { agreesWithRow } from "../math/rows.js";
import { CLOSED, SOLVER_TOLERANCE } from "./bounds.js";
import type { Certificate, ProvedCase } from "./certificate.js";
import { type BoundedClaim, isOneStep, normalizeClaim, OFF_CLAIM } from "./claim.js";
import { allowance } from "./confirm.js";
import { describeCases, describeCodeTest, describeUpper, describeVerified, standingOf } from "./explain.js";
import { formulate, measuredPoints } from "./formulate.js";
import { type Coverage, identify, TOO_COARSE } from "./identify.js";
import { CERTIFIED_STEPS } from "./long/proof.js";
import { verifyLongProofs } from "./long/replay.js";
import type { Call, Model } from "./model.js";
import { isPolynomial, maximumOfModel } from "./polynomial/bounds.js";
import { prove } from "./proof.js";
import { hasProjection, isSplit, sameQuestion } from "./question.js";
import { restsAtMinimizers } from "./rest.js";
import { attain, codeAt, describeSettings } from "./run.js";
import { replayChains } from "./sums/long/standing.js";
import { verifySums } from "./sums/verify.js";

function pointsOf({ calls, iterates }: Model): Row[] {
  return [...calls.map(({ at }) => at), ...iterates];
}

function flawInClaim(claim: Claim, proved: ProvedCase): string | undefined {
  const { question, upper, coverage } = proved;
  if (claim.class !== question.class || claim.bound === undefined || isOneStep(claim)) return OFF_CLAIM;
  const normal = normalizeClaim(claim as BoundedClaim, proved, question.steps, question.mu);
  if (!normal || !coverage.rescales) return "its claim does not rescale with L, G and R";
  if (!sameQuestion(question, normal.question)) return OFF_CLAIM;
  const allowed = 2 ** normal.logBounds[question.steps];
  return upper <= allowed * (1 + CLOSED) ? undefined : `its claim allows only ${formatNumber(allowed, 8)}`;
}

function flawInProof(proved: ProvedCase): string | undefined {
  const { question, model, multipliers, upper, coverage } = proved;
  if (isHalf(coverage.precision)) return `its code ${TOO_COARSE}`;
  const isForeign = ({ step }: Call): boolean => step !== undefined && (step > 0 || !hasProjection(question));
  if (!isSplit(question) && model.calls.some(isForeign)) return "its class has no prox";
  if (!restsAtMinimizers(question, model)) return "its method would move away from a minimiser";
  if (measuredPoints(question, model).length === 0) return "it measures a point at which the objective may be infinite";
  const proof = isPolynomial(question)
    ? { bound: 2 ** maximumOfModel(question, model, SOLVER_TOLERANCE).logBound }
    : prove(formulate(question, model).program, multipliers);
  if ("flaw" in proof) return proof.flaw;
  return proof.bound <= upper ? undefined : `it proves only ${formatNumber(proof.bound, 12)}`;
}

/** What the code is seen to do now, or else why the case is not about it. The file's own `coverage` is not trusted. */
function coverageIn(subject: Subject, proved: ProvedCase, claim?: Claim): Coverage | string {
  const { question, model } = proved;
  const found = identify(codeAt(subject, proved), question);
  if (!found.model) return `${subject.name} ${found.reason}`;
  if (proved.coverage.rescales && !found.coverage.rescales) return `${subject.name} does not rescale with L, G and R`;
  if (claim && !found.model.regular && !isAtLastIterate(claim))
    return `${subject.name} does not give one iterate a step`;
  const flatten = (of: Model): Row[] => [...pointsOf(of), of.calls.map(({ step }) => step ?? -1)];
  const [ours, theirs] = [flatten(model), flatten(found.model)];
  // The same code rounds the same way on the same probe, so float32 earns no wider tolerance.
  const tolerance = allowance("float64", found.model.calls.length);
  return ours.length === theirs.length && ours.every((row, i) => agreesWithRow(row, theirs[i], tolerance))
    ? found.coverage
    : `${subject.name} has other coefficients`;
}

function verifyCases({ subject: name, claim, cases: stored }: Certificate, subject?: Subject): Outcome {
  const last = stored[stored.length - 1];
  const statement = claim?.bound ? describeBound({ ...claim, bound: claim.bound }) : describeUpper(last);
  const cases: ProvedCase[] = [];
  for (const proved of stored) {
    const found =
      flawInProof(proved) ??
      (claim && flawInClaim(claim, proved)) ??
      (subject ? coverageIn(subject, proved, claim) : proved.coverage);
    if (typeof found === "string") {
      const details = [`The certificate does not prove ${describeUpper(proved)}: ${found}.`];
      return { verdict: "refuted", statement, details };
    }
    cases.push({ ...proved, coverage: found });
  }
  const details = [describeVerified(cases)];
  const { witness, question } = last;
  const settings = subject && describeSettings(last, question);
  if (claim) details.push(describeCases(cases));
  else if (settings) details.push(`Settings: ${settings}.`);
  details.push(describeCodeTest(name, subject));
  if (subject && witness) {
    const reached = attain(codeAt(subject, last), question, witness);
    details.push(`On the witness it reaches ${formatNumber(reached, 10)}.`);
  }
  const { verdict, caveats } = standingOf(cases);
  if (!claim) return { verdict, statement, details: [...details, ...caveats] };
  const reason = `Not certified: that needs a proof at every step up to ${CERTIFIED_STEPS}, which check --certificates saves.`;
  return { verdict: "holds", statement, details: [...details, ...caveats, reason] };
}

/** Verifies a certificate in exact arithmetic, without the solver. Given a subject, also that it is about that code. */
export function verify(certificate: Certificate, subject?: Subject): Outcome {
  if (certificate.sumChains?.length) return replayChains(certificate.subject, certificate.sumChains, subject);
  if (certificate.sums?.length) return verifySums(certificate.subject, certificate.sums, subject);
  return certificate.cases.length > 0 ? verifyCases(certificate, subject) : verifyLongProofs(certificate, subject);
}
