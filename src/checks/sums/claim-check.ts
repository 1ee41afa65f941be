import { owedClaim } from "../../compare/sums/inheritance.js";
import type { Outcome } from "../../contract/finding.js";
import { parseData } from "../../contract/stored.js";
import { InputError } from "../../math/input-error.js";
import { FormulaFault } from "../../problems/parts/evaluate.js";
import type { ResolvedSubject, SumClaim } from "../../subjects/resolved.js";
import { isInheritedSum, resolveSumClaim } from "../../subjects/sum-claims.js";
import { requireClearYields } from "../../worst-case/sums/yielded-names.js";
import type { Check, Effort } from "../check.js";
import { requireRunning, type SumTrial, settingAt, sumCounterexampleSchema } from "./trial.js";

/** One thing that a claim on a sum can assert. */
interface Assertion<Claim extends SumClaim> {
  key: "bound" | "rate";
  divisible?: true;
  statement(claim: SumClaim): string;
  check(subject: ResolvedSubject, claim: Claim, effort: Effort): Outcome;
  replay(subject: ResolvedSubject, claim: Claim, trials: SumTrial[]): Outcome;
}

/** The check that has a task for each claim with this assertion, and that asks of the code only what it owes. */
export function defineSumCheck<Claim extends SumClaim>(assertion: Assertion<Claim>): Omit<Check, "name"> {
  const { key, divisible, statement } = assertion;
  const asOwed = (subject: ResolvedSubject, claim: SumClaim, test: (owed: Claim) => Outcome): Outcome => {
    const skipped = (reason: string): Outcome => ({
      verdict: "skipped",
      statement: statement(claim),
      claim,
      details: [reason],
    });
    const owed = owedClaim(subject, claim);
    if (typeof owed === "string") return skipped(owed);
    try {
      const outcome = test(owed as Claim);
      // The theorem is stored as the catalogue has it, since mended code may owe it in another form.
      if (outcome.counterexample) outcome.counterexample = { ...outcome.counterexample, claim };
      return outcome;
    } catch (error) {
      if (!(error instanceof FormulaFault && isInheritedSum(subject, claim))) throw error;
      return skipped("The theorem's measure needs a point that a resolvent gave, and this code yields another.");
    }
  };
  return {
    plan: (subject) =>
      subject.sumClaims
        .filter((claim) => claim[key] !== undefined)
        .map((claim) => ({
          id: claim.id,
          divisible,
          run: (effort) =>
            asOwed(subject, claim, (owed) => {
              requireRunning(subject, settingAt(owed, 1));
              // A theorem's symbols mean its constants, whatever the code calls its own numbers.
              if (!isInheritedSum(subject, claim)) requireClearYields(subject, settingAt(owed, 1).question, owed.bound);
              return assertion.check(subject, owed, effort);
            }),
        })),
    replay(subject, counterexample) {
      const { claim, sum } = parseData("The counterexample", sumCounterexampleSchema, counterexample);
      if (claim[key] === undefined) throw new InputError(`The counterexample is damaged: its claim has no ${key}.`);
      return asOwed(subject, resolveSumClaim(subject, claim), (owed) => assertion.replay(subject, owed, sum));
    },
  };
}
