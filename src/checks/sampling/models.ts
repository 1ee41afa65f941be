import type { Subject } from "../../contract/subject.js";
import type { Problem } from "../../problems/problem.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { builtInOf } from "../../subjects/settings.js";
import { curvatureOf, LONGEST_READING, readCoefficients } from "./coefficients.js";
import type { ClaimTrial, Conditions } from "./trial.js";

/** A guess at what some code does, which is fast to run. */
export interface Model {
  /** The name follows "The search ran on" in a finding. */
  name: string;
  builtIn?: ResolvedSubject;
  /** Gives the code for one run, or nothing where the subject itself is to make it. */
  codeFor(problem: Problem, positions: ClaimTrial["positions"], conditions: Conditions): Subject | undefined;
}

/** Reading coefficients costs about as much as two runs, so it waits until this many have been asked for. */
const RUNS_BEFORE_READING = 3;

/** The constants that are left once L, or G, and R are 1. */
function pureNumbers({ known }: Conditions): string[] {
  const { mu = 0, noise = 0, radius = 1, terms = 0 } = known;
  const unit = curvatureOf(known);
  return [mu / unit, noise / (unit * radius), terms].map((value) => value.toPrecision(12));
}

/** Assumes that the code is a fixed-step method, whose coefficients depend on nothing but its settings and `keyOf`. */
function fixedStepModel(subject: ResolvedSubject, keyOf: (conditions: Conditions) => unknown, anytime = false): Model {
  const readings = new Map<string, { asked: number; steps: number; code?: Subject }>();
  let fixedStep = true;
  return {
    name: "the code's coefficients",
    codeFor(problem, positions, conditions) {
      const key = JSON.stringify([keyOf(conditions), positions]);
      const reading = readings.get(key) ?? { asked: 0, steps: 0 };
      readings.set(key, reading);
      if (conditions.steps <= reading.steps) return reading.code;
      const steps = anytime ? 2 ** Math.ceil(Math.log2(conditions.steps)) : conditions.steps;
      reading.asked += conditions.steps;
      // A run too long to record is read from its start alone, which costs next to nothing.
      if (!fixedStep || (steps <= LONGEST_READING && reading.asked < RUNS_BEFORE_READING * steps)) return undefined;
      reading.code = readCoefficients(subject, problem, { ...conditions, steps });
      reading.steps = steps;
      fixedStep = reading.code !== undefined;
      return reading.code;
    },
  };
}

/** The boldest guess comes first, since it leaves the fewest runs to the code itself. */
export function modelsOf(subject: ResolvedSubject): Model[] {
  const builtIn = builtInOf(subject);
  return [
    ...(builtIn ? [{ name: `the built-in ${builtIn.name}`, builtIn, codeFor: () => builtIn }] : []),
    fixedStepModel(subject, pureNumbers, true),
    fixedStepModel(subject, (conditions) => [pureNumbers(conditions), conditions.steps]),
    fixedStepModel(subject, ({ known }) => known),
  ];
}
