import { TRAPS } from "../claims/index.js";
import type { Trap } from "../claims/theorem.js";
import type { Outcome } from "../contract/finding.js";
import { InputError } from "../math/input-error.js";
import { resolveClaim } from "../subjects/resolve.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { isBuiltIn } from "../subjects/settings.js";
import type { Check, Effort } from "./check.js";

async function springTrap(
  subject: ResolvedSubject,
  trap: Trap,
  claimChecks: readonly Check[],
  effort: Effort,
): Promise<Outcome> {
  const { subject: _, flaw, ...claim } = trap;
  const misled = { ...subject, claims: [resolveClaim(subject, claim)] };
  const [task] = claimChecks.flatMap((check) => check.plan(misled));
  const { verdict, statement, details, plots, tried } = await task.run({ seed: effort.seed });
  const refuted = verdict === "refuted";
  return {
    verdict: refuted ? "holds" : "inconclusive",
    statement: `false as printed: ${statement}`,
    details: [refuted ? `Refuted, as it must be. ${flaw}` : `This false claim was not refuted. ${flaw}`, ...details],
    plots,
    tried,
  };
}

/** Standing negative controls: a trap's finding holds when the ordinary checks refute its false claim. */
export function trapCheck(claimChecks: readonly Check[]): Check {
  return {
    name: "trap",
    plan: (subject) =>
      TRAPS.filter((trap) => isBuiltIn(subject) && trap.subject === subject.name).map((trap) => ({
        id: trap.id,
        run: (effort) => springTrap(subject, trap, claimChecks, effort),
      })),
    replay() {
      throw new InputError("A trap leaves no counterexample to replay.");
    },
  };
}
