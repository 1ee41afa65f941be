import type { Plot } from "../../contract/plot.js";
import { isHalf } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";
import type { Check } from "../check.js";
import { type Fact, judgeFacts, ON_A_FIXED_PROBLEM } from "../facts.js";
import { defineCheck, type Property, skipped } from "../property.js";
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

function observe(phenomenon: Phenomenon, runner: FixedProblemRunner): Observation {
  if (isHalf(runner.subject.precision)) return { skipped: ["Its figures are finer than 16 bits can show."] };
  try {
    return phenomenon.observe(runner);
  } catch (error) {
    // Code may refuse settings as odd as β₁ = 0. If it throws at ordinary ones, the other checks say so.
    if (runner.builtIn || !(error instanceof InputError)) throw error;
    return { skipped: [`It does not run at these settings: ${error.message}`] };
  }
}

function propertyOf(phenomenon: Phenomenon): Property<undefined> {
  const { id, statement, subjects } = phenomenon;
  return {
    id,
    statement,
    ...ON_A_FIXED_PROBLEM,
    // A solver shows no iterates, and has a step size of its own.
    applies: ({ algorithm = "", shape }) => subjects.includes(algorithm) && shape !== "solve",
    judge(subject) {
      const runner = new FixedProblemRunner(subject);
      const observation = observe(phenomenon, runner);
      if ("skipped" in observation) return skipped(...observation.skipped);
      const judgement = judgeFacts(observation);
      const excuse = judgement.fault && runner.excuse();
      return excuse ? skipped(excuse) : judgement;
    },
  };
}

export function checkOf(name: string, phenomena: readonly Phenomenon[]): Check {
  return defineCheck(name, phenomena.map(propertyOf), { id: "phenomenon" });
}
