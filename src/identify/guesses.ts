import type { Definition, Guesses } from "../algorithms/shared/definition.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { spansOf } from "../execute/shapes.js";

type Values = Record<string, number>;

/** Every way to pick one value for each key. What `hyper` gave is tried first, where it is close to a guess. */
function combinations(hyper: RecordedPlan["hyper"], choices: Guesses): Values[] {
  return Object.entries(choices).reduce<Values[]>(
    (all, [key, guesses]) => {
      const given = hyper[key] as number;
      const close = guesses.some((guess) => Math.abs(guess - given) <= 1e-3 * given);
      const values = [...new Set([...(close ? [given] : []), ...guesses])].filter(Number.isFinite);
      return all.flatMap((partial) => values.map((value) => ({ ...partial, [key]: value })));
    },
    [{}],
  );
}

/** Candidate hyperparameters of a schedule or transform, which its definition reads off a trace. */
export function guessesFor(definition: Definition, { hyper, shapes }: RecordedPlan, { rows }: Trace): Values[] {
  const choices = definition.guesses?.({ rows, hyper, spans: spansOf(shapes) }) ?? [];
  return choices.flatMap((choice) => combinations(hyper, choice));
}
