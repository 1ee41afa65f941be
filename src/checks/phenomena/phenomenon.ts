import * as z from "zod";
import { choice } from "../../contract/claim-schema.js";
import type { Outcome } from "../../contract/finding.js";
import type { Plot, Series } from "../../contract/plot.js";
import { parseData } from "../../contract/stored.js";
import { InputError } from "../../math/input-error.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Check } from "../check.js";
import { describeFact, type Fact, isMet, seriesOf } from "../solvers/worked/example.js";
import { FixedProblemRunner } from "./fixed-problem-runner.js";

export type Observation = { facts: Fact[]; ratio?: number; plots?: Plot[] } | { skipped: string[] };

/** Something that an algorithm does on a fixed problem, with fixed noise: its verdict does not depend on the seed. */
export interface Phenomenon {
  id: string;
  statement: string;
  /** The built-ins that show it. A subject that is `like` one of them must show it too. */
  subjects: readonly string[];
  observe(runner: FixedProblemRunner): Observation;
}

const PLOTTED_POINTS = 150;

/** values[t] against t, thinned evenly, or evenly in log t. */
export function curve(label: string, role: Series["role"], values: ArrayLike<number>, logarithmic = false): Series {
  const last = values.length - 1;
  const stepAt = (share: number): number => Math.round(logarithmic ? last ** share : last * share);
  const steps = new Set(Array.from({ length: PLOTTED_POINTS + 1 }, (_, i) => stepAt(i / PLOTTED_POINTS)));
  return seriesOf(
    label,
    role,
    [...steps].map((t) => [t, values[t]]),
  );
}

function applies({ subjects }: Phenomenon, subject: ResolvedSubject): boolean {
  // A solver shows no iterates, and has a step size of its own.
  return subjects.includes(subject.algorithm ?? "") && !subject.solve;
}

function observe(phenomenon: Phenomenon, runner: FixedProblemRunner): Observation {
  if (runner.subject.precision === "bfloat16") return { skipped: ["Its figures are finer than bfloat16 can show."] };
  try {
    return phenomenon.observe(runner);
  } catch (error) {
    // Code may refuse settings as odd as β₁ = 0. If it throws at ordinary ones, the other checks say so.
    if (runner.builtIn || !(error instanceof InputError)) throw error;
    return { skipped: [`It does not run at these settings: ${error.message}`] };
  }
}

function outcomeOf(phenomenon: Phenomenon, subject: ResolvedSubject): Outcome {
  const { id, statement } = phenomenon;
  const runner = new FixedProblemRunner(subject);
  const observation = observe(phenomenon, runner);
  if ("skipped" in observation) return { verdict: "skipped", statement, details: observation.skipped };
  const { facts, ...evidence } = observation;
  const unmet = facts.filter((fact) => !isMet(fact));
  if (unmet.length === 0) return { verdict: "holds", statement, details: facts.map(describeFact), ...evidence };
  const excuse = runner.excuse();
  if (excuse) return { verdict: "skipped", statement, details: [excuse] };
  return { verdict: "refuted", statement, details: unmet.map(describeFact), counterexample: { phenomenon: id } };
}

export function checkOf(name: string, phenomena: readonly Phenomenon[]): Check {
  return {
    name,
    plan: (subject) =>
      phenomena
        .filter((phenomenon) => applies(phenomenon, subject))
        .map((phenomenon) => ({ id: phenomenon.id, run: () => outcomeOf(phenomenon, subject) })),
    replay(subject, counterexample) {
      const schema = z.object({ phenomenon: choice(phenomena.map(({ id }) => id)) });
      const { phenomenon: id } = parseData("The counterexample", schema, counterexample);
      const phenomenon = phenomena.find((each) => each.id === id && applies(each, subject));
      if (!phenomenon) throw new InputError(`${subject.name} is not like an algorithm that shows ${id}.`);
      return outcomeOf(phenomenon, subject);
    },
  };
}
