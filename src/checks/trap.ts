import { TRAPS } from "../claims/index.js";
import type { Trap } from "../claims/theorem.js";
import type { Outcome } from "../contract/finding.js";
import { InputError } from "../math/input-error.js";
import { resolveClaims } from "../subjects/resolve.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { isBuiltIn } from "../subjects/settings.js";
import type { Check, Effort, Task } from "./check.js";

/** The task that the ordinary checks plan for a trap's false claim. */
function taskOf(subject: ResolvedSubject, trap: Trap, claimChecks: readonly Check[]): Task {
  const { subject: _, flaw: __, ...claim } = trap;
  const misled = { ...subject, ...resolveClaims(subject, [claim]) };
  return claimChecks.flatMap((check) => check.plan(misled))[0];
}

async function springTrap(task: Task, { flaw }: Trap, effort: Effort): Promise<Outcome> {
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
      TRAPS.filter((trap) => isBuiltIn(subject) && trap.subject === subject.name).map((trap) => {
        const task = taskOf(subject, trap, claimChecks);
        return { id: trap.id, run: (effort) => springTrap(task, trap, effort) };
      }),
    replay() {
      throw new InputError("A trap leaves no counterexample to replay.");
    },
  };
}
