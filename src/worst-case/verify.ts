import { type Claim, describeBound } from "../contract/claim.js";
import type { Outcome } from "../contract/finding.js";
import type { Subject } from "../contract/subject.js";
import { formatCount, formatNumber } from "../math/format.js";
import { CLOSED } from "./bounds.js";
import type { Certificate, ProvedCase } from "./certificate.js";
import { type BoundedClaim, normalizeClaim } from "./claim.js";
import { allowance } from "./confirm.js";
import { describeCases, describeCoverage, describeUpper } from "./explain.js";
import { formulate, measuredPoints } from "./formulate.js";
import { identify } from "./identify.js";
import type { Coefficients, Model } from "./model.js";
import { prove } from "./proof.js";
import { isSplit, type Question } from "./question.js";
import { attain } from "./run.js";

function pointsOf({ calls, iterates }: Model): Coefficients[] {
  return [...calls.map(({ at }) => at), ...iterates];
}

/** Whether each point of the model comes out as `expected`, when x₀ and the answers are these numbers. */
function gives({ model, coverage }: ProvedCase, answers: number[], expected: (index: number) => number): boolean {
  return pointsOf(model).every((point, index) => {
    const terms = point.map((weight, k) => weight * answers[k]);
    const [sum, size] = terms.reduce(([sum, size], term) => [sum + term, size + Math.abs(term)], [0, 1]);
    return Math.abs(sum - expected(index)) <= size * allowance(coverage.precision, model.calls.length);
  });
}

/** The program sets x* and ∇f(x*) to zero, which is sound only for a method that stands still at any minimiser. */
function restsAtMinimizers(proved: ProvedCase): boolean {
  const { question, model } = proved;
  const answers = (gradient: number, prox: number): number[] => [
    prox,
    ...model.calls.map(({ step }) => (step === undefined ? gradient : prox)),
  ];
  const ignoresTilt = !isSplit(question) || gives(proved, answers(1, 0), (index) => -(model.calls[index]?.step ?? 0));
  return ignoresTilt && gives(proved, answers(-question.mu, 1), () => 1);
}

function sameQuestion(a: Question, b: Question): boolean {
  const near = (key: "distance" | "gap"): boolean => Math.abs(a.start[key] - b.start[key]) <= 1e-12 * b.start[key];
  return (
    (["metric", "iterate", "window", "count"] as const).every((key) => a[key] === b[key]) &&
    near("distance") &&
    near("gap")
  );
}

function flawInClaim(claim: Claim, proved: ProvedCase): string | undefined {
  const { question, upper, coverage } = proved;
  if (claim.class !== question.class || claim.bound === undefined) return "it is not about its claim";
  const normal = normalizeClaim(claim as BoundedClaim, proved, question.steps, question.mu);
  if (!normal || !coverage.rescales) return "its claim does not rescale with L, G and R";
  if (!sameQuestion(question, normal.question)) return "it is not about its claim";
  return upper <= normal.allowed * (1 + CLOSED)
    ? undefined
    : `its claim allows only ${formatNumber(normal.allowed, 8)}`;
}

function flawInProof(proved: ProvedCase): string | undefined {
  const { question, model, multipliers, upper } = proved;
  if (!isSplit(question) && model.calls.some(({ step }) => step !== undefined)) return "its class has no prox";
  if (!restsAtMinimizers(proved)) return "its method would move away from a minimiser";
  if (measuredPoints(question, model).length === 0) return "it measures a point at which the objective may be infinite";
  const proof = prove(formulate(question, model).program, multipliers);
  if ("flaw" in proof) return proof.flaw;
  return proof.bound <= upper ? undefined : `it proves only ${formatNumber(proof.bound, 12)}`;
}

function flawInCode(subject: Subject, proved: ProvedCase): string | undefined {
  const { question, model, coverage } = proved;
  const found = identify({ ...proved, subject, seed: 1 }, question);
  if (!found.model) return `${subject.name} ${found.reason}`;
  if (coverage.rescales && !found.coverage.rescales) return `${subject.name} does not rescale with L, G and R`;
  const flatten = (of: Model): Coefficients[] => [...pointsOf(of), of.calls.map(({ step }) => step ?? -1)];
  const [ours, theirs] = [flatten(model), flatten(found.model)];
  const tolerance = allowance(found.coverage.precision, model.calls.length);
  const agrees = (row: Coefficients, i: number): boolean => {
    const size = Math.max(...row.map(Math.abs));
    const longer = row.length < theirs[i].length ? theirs[i] : row;
    return longer.every((_, k) => Math.abs((row[k] ?? 0) - (theirs[i][k] ?? 0)) <= tolerance * size);
  };
  return ours.length === theirs.length && ours.every(agrees) ? undefined : `${subject.name} has other coefficients`;
}

/** Verifies a certificate in exact arithmetic, without the solver. Given a subject, also that it is about that code. */
export function verify({ subject: name, claim, cases }: Certificate, subject?: Subject): Outcome {
  const statement = claim?.bound
    ? describeBound({ ...claim, bound: claim.bound })
    : describeUpper(cases[cases.length - 1]);
  for (const proved of cases) {
    const flaw =
      flawInProof(proved) ?? (claim && flawInClaim(claim, proved)) ?? (subject && flawInCode(subject, proved));
    if (flaw)
      return {
        verdict: "refuted",
        statement,
        details: [`The certificate does not prove ${describeUpper(proved)}: ${flaw}.`],
      };
  }
  const details = [`Verified ${formatCount(cases.length, "proof")} in exact arithmetic.`];
  if (claim) details.push(describeCases(cases));
  const { witness, question } = cases[cases.length - 1];
  if (!subject)
    details.push(`It covers the coefficients that were read off ${name}; name the code to compare them with it.`);
  else details.push(`${subject.name} has the coefficients that it covers.`);
  if (subject && witness) {
    const reached = attain({ ...cases[cases.length - 1], subject, seed: 1 }, question, witness);
    details.push(`On the witness it reaches ${formatNumber(reached, 10)}.`);
  }
  return { verdict: "certified", statement, details: [...details, describeCoverage(cases)] };
}
