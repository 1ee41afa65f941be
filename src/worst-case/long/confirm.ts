import type { Subject } from "../../contract/subject.js";
import type { Coverage } from "../identify.js";
import { NotFixedStep } from "../probe.js";
import { codeAt } from "../run.js";
import { FAR_STEPS, requireFollowingFar } from "../system/follow.js";
import { confirmSystem, ignoresHorizon, screen } from "../system/read.js";
import { repeated } from "../system/settle.js";
import { isEndless, type LongProof } from "./proof.js";
import { horizonsUpTo } from "./range.js";

/**
 * Tests that the code follows the system of each proof, and throws `NotFixedStep` if it does not. The proofs are all at
 * one place, and each comes back with the `coverage` that these tests showed. The first place of a claim gets the
 * longest tests.
 */
export function confirmProofs(
  subject: Subject,
  proofs: readonly LongProof[],
  isFirst: boolean,
  screened?: Coverage,
): LongProof[] {
  const longest = proofs.reduce((a, b) => (b.question.steps > a.question.steps ? b : a));
  const code = codeAt(subject, longest);
  const coverage = screened ?? screen(code, longest.question, isFirst);
  return proofs.map((proof) => {
    const { question, anyHorizon } = proof;
    const system = repeated(proof.system, question.steps);
    confirmSystem(code, question, system, coverage, proof !== longest);
    const shorter =
      anyHorizon && !proofs.some((other) => other.anyHorizon && other.question.steps > question.steps)
        ? horizonsUpTo(question.steps).slice(0, -1)
        : [];
    if (!ignoresHorizon(code, question, system, coverage.precision, shorter))
      throw new NotFixedStep("reads the horizon");
    const goesFar = isFirst && isEndless(proof);
    if (goesFar) requireFollowingFar(code, question, proof.system, coverage.precision);
    return { ...proof, coverage: { ...coverage, horizons: [question.steps, ...(goesFar ? [FAR_STEPS] : [])] } };
  });
}
