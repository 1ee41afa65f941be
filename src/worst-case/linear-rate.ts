import type { Finding } from "../contract/finding.js";
import { stamp } from "../contract/stored.js";
import type { Precision } from "../contract/subject.js";
import { describeSwing, findCycle } from "./attack/cycles.js";
import { CERTIFICATE_FORMAT, type Certificate } from "./certificate.js";
import type { ProvableClaim } from "./claim.js";
import { describeFactor, standingOf } from "./explain.js";
import { WORST_CASE_CHECK } from "./join-curves.js";
import { confirmProofs } from "./long/confirm.js";
import { describeArgument } from "./long/explain.js";
import { Prover } from "./long/prove.js";
import { provedForEveryStep } from "./long/replay.js";
import { NotFixedStep } from "./probe.js";
import { describeQuestion, type Question } from "./question.js";
import { type Code, describeSettings } from "./run.js";
import { screen } from "./system/read.js";
import { Unprovable } from "./unprovable.js";
import type { Witness } from "./witness.js";

/** What one potential proves for every step. */
export interface LinearRate {
  subject: string;
  /** `diverges`: the real code does not converge on `witness`. `open`: neither that nor a proof was found. */
  status: "proved" | "diverges" | "open";
  /** ‖x_t − x*‖² ≤ constant·factor^t·‖x₀ − x*‖² for every t ≥ 1. Both are null when nothing was proved. */
  factor: number | null;
  constant: number | null;
  witness?: Witness;
  /** The hyperparameters that were used, for a person. */
  settings: string;
  /** The certificate is present when there is a factor. As JSON it is a file that `replay` verifies. */
  certificate?: Certificate;
  /** The same result in words. */
  finding: Finding;
}

/** The lowest factor per step of the squared distance that one potential proves for the code. */
export function linearRateOf(code: Code, question: Question): LinearRate {
  const { name: subject } = code.subject;
  const settings = describeSettings(code, question);
  const names = { subject, check: WORST_CASE_CHECK, id: "all-steps" };
  const hyper = settings ? [`Settings: ${settings}.`] : [];
  const claim: ProvableClaim = {
    class: question.class,
    metric: "distance-squared",
    count: question.count,
    rate: "linear",
  };
  let reason = "no potential of the kind that is tried falls at every step";
  let precision: Precision | undefined;
  try {
    const coverage = screen(code, question, false);
    precision = coverage.precision;
    const found = new Prover(code, question.mu, coverage).rate(claim);
    if (found?.proof.argument.kind === "stationary") {
      const proofs = confirmProofs(code.subject, [found.proof], true, coverage);
      const { verdict, caveats } = standingOf(proofs);
      const details = [...describeArgument(found, ""), ...hyper, ...caveats];
      const proved = provedForEveryStep(found.proof);
      return {
        subject,
        status: "proved",
        factor: found.proof.argument.factor,
        constant: found.constant as number,
        settings,
        certificate: stamp(CERTIFICATE_FORMAT, { subject, cases: [], proofs }),
        finding: { ...names, verdict, statement: describeFactor(found), details, proved },
      };
    }
  } catch (error) {
    if (!(error instanceof NotFixedStep || error instanceof Unprovable)) throw error;
    reason = error instanceof NotFixedStep ? `the code ${error.message}` : error.message;
  }
  const cycle = findCycle(code, question, precision);
  const statement = describeQuestion(question, cycle ? "does not fall to 0" : "has no proved linear rate", "t");
  const details = [
    cycle ? describeSwing(cycle.question, cycle.witness, cycle.swing) : `Nothing is proved: ${reason}.`,
    ...hyper,
  ];
  return {
    subject,
    status: cycle ? "diverges" : "open",
    factor: null,
    constant: null,
    witness: cycle?.witness,
    settings,
    finding: { ...names, verdict: "inconclusive", statement, details },
  };
}
