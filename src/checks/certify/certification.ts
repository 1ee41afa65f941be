import type { Outcome } from "../../contract/finding.js";
import type { Plot, Series } from "../../contract/plot.js";
import type { Proved } from "../../contract/proved.js";
import { stamp } from "../../contract/stored.js";
import { untimed } from "../../execute/heartbeat.js";
import { InputError } from "../../math/input-error.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import { CERTIFICATE_FORMAT } from "../../worst-case/certificate.js";
import type { ProvableClaim } from "../../worst-case/claim.js";
import { describeCoverage } from "../../worst-case/explain.js";
import type { Coverage } from "../../worst-case/identify.js";
import { confirmProofs } from "../../worst-case/long/confirm.js";
import { describeArgument, describeRange, plotPotential } from "../../worst-case/long/explain.js";
import type { Found } from "../../worst-case/long/prove.js";
import { describePlace, type Place } from "../../worst-case/long/range.js";
import { standingOfClaim } from "../../worst-case/long/standing.js";
import { NotFixedStep } from "../../worst-case/probe.js";
import type { Question } from "../../worst-case/question.js";
import { type Code, codeAt } from "../../worst-case/run.js";
import { screen } from "../../worst-case/system/read.js";
import { Unprovable } from "../../worst-case/unprovable.js";

/** What was proved of a claim that nothing broke. */
interface Unbroken {
  verdict: "certified" | "holds";
  /** Why it is not certified, as a whole sentence. */
  reason?: string;
  /** What was proved and how, in whole sentences. */
  details: string[];
  proved?: Proved;
  certificate?: unknown;
  plots: Plot[];
  /** The proved bound at R = 1 and the plotted place, for the plot of the envelope. */
  series: Series[];
}

/** What proofs and attacks add to a claim that sampling could not break. */
export type Certification = Unbroken | { verdict: "refuted"; outcome: Outcome };

export function uncertified(because: string): Unbroken {
  return { verdict: "holds", reason: `Not certified: ${because}.`, details: [], plots: [], series: [] };
}

/** The same with no `certified`, because of a doubt that its certificate does not show. */
export function doubted(certification: Certification, doubt: string | undefined): Certification {
  if (!doubt || certification.verdict === "refuted") return certification;
  return { ...certification, verdict: "holds", reason: uncertified(doubt).reason, certificate: undefined };
}

/** A sampled outcome that holds, with what the proofs found. */
export function withCertification(sampled: Outcome, certification: Certification): Outcome {
  if (certification.verdict === "refuted") {
    return { ...certification.outcome, statement: sampled.statement, claim: sampled.claim, tried: sampled.tried };
  }
  const { verdict, reason, details, proved, certificate, series } = certification;
  const [envelope, ...others] = sampled.plots ?? [];
  const plots = [
    ...(envelope ? [{ ...envelope, series: [...envelope.series, ...series] }] : []),
    ...others,
    ...certification.plots,
  ];
  return {
    ...sampled,
    verdict,
    details: reason ? [...sampled.details, ...details, reason] : [...details, ...sampled.details],
    plots,
    ...(proved && { proved }),
    ...(certificate !== undefined && { certificate }),
  };
}

/** The code at a place, and how it fared on the tests that every proof needs. The first place gets the longest of them. */
export function screenedAt(
  subject: ResolvedSubject,
  place: Place,
  question: Question,
  isFirst: boolean,
): [Code, Coverage] {
  const code = codeAt(subject, place);
  const coverage = screen(code, question, isFirst);
  if (!coverage.rescales) throw new Unprovable("the code's steps do not rescale with L, G and R");
  return [code, coverage];
}

/** The proofs, once the code has been seen to follow their systems. */
export function confirmed(
  subject: ResolvedSubject,
  found: readonly Found[],
  isFirst: boolean,
  coverage: Coverage,
): Found[] {
  if (found.length === 0) return [];
  const proofs = confirmProofs(
    subject,
    found.map(({ proof }) => proof),
    isFirst,
    coverage,
  );
  return found.map((one, k) => ({ ...one, proof: proofs[k] }));
}

/** What the proofs at each place amount to. `failure` is why the search for more of them ended, if it did. */
export function concluded(
  subject: ResolvedSubject,
  claim: ProvableClaim,
  proofs: ReadonlyMap<Place, readonly Found[]>,
  failure?: string,
): Unbroken {
  const all = [...proofs.values()].flat();
  const { proved, shortfall } = standingOfClaim(claim, all);
  const reason = failure ?? shortfall;
  const shown = [...proofs].find(([{ kappa }, found]) => found.length > 0 && (!kappa || proved?.kappa.includes(kappa)));
  if (!proved || !shown) return uncertified(reason as string);
  const longest = shown[1].reduce((a, b) => (b.proof.question.steps > a.proof.question.steps ? b : a));
  const where = describePlace(shown[0], longest.proof.question);
  const stored = all.map(({ proof }) => proof);
  return {
    verdict: reason ? "holds" : "certified",
    reason: reason && `Not certified: ${reason}.`,
    details: [describeRange(proved, longest), ...describeArgument(longest, where), describeCoverage(stored)],
    proved,
    certificate: stamp(CERTIFICATE_FORMAT, { subject: subject.name, claim, cases: [], proofs: stored }),
    plots: plotPotential(longest, where),
    series: [],
  };
}

/** Why an error from a proof leaves a claim unproved, as a clause. Any other error is thrown again. */
export function obstacleOf(error: unknown): string {
  if (error instanceof NotFixedStep) return `the code ${error.message}`;
  if (error instanceof Unprovable) return error.message;
  // The probe's gradients belong to no real function, so code that refuses them is not at fault.
  if (error instanceof InputError) return `the code could not be probed (${error.message.replace(/\.$/, "")})`;
  throw error;
}

const known = new WeakMap<ResolvedClaim, Map<string, Certification>>();

/** Proofs draw on no seed, so the rounds of a campaign share them. They run off the subject's clock. */
export function once(claim: ResolvedClaim, key: string, certify: () => Certification): Certification {
  const byKey = known.get(claim) ?? new Map<string, Certification>();
  known.set(claim, byKey);
  if (!byKey.has(key)) byKey.set(key, untimed(certify));
  return byKey.get(key) as Certification;
}
