import { isAtLastIterate } from "../../contract/claim.js";
import type { Precision } from "../../contract/subject.js";
import { type Coverage, identify } from "../identify.js";
import { NotFixedStep } from "../probe.js";
import { isSplit, type Question } from "../question.js";
import type { Code } from "../run.js";
import { LINEARITY_TRIALS, SHIFT_TRIAL, STOPPING_TRIALS, type Trial, UNIT_TRIALS, WIDE_TRIAL } from "../trials.js";
import { requireFollowing } from "./follow.js";
import { type Realization, realize } from "./realize.js";
import { record } from "./record.js";
import type { System } from "./system.js";
import { restsUnderTilt, withProxSteps } from "./tilt.js";

/** The dense probe runs for this long, which is enough for its tests of stopping, drift and units. */
const SCREENED_STEPS = 16;

/**
 * How the code fares on the tests of the dense probe, which see finer faults than those of a long run can. `further`
 * repeats them at a much longer horizon. Throws `NotFixedStep` if it fails one.
 */
export function screen(code: Code, question: Question, further: boolean): Coverage {
  const found = identify(code, { ...question, steps: SCREENED_STEPS }, further);
  if (!found.model) throw new NotFixedStep(found.reason);
  if (!found.model.regular && !isAtLastIterate(question)) {
    throw new NotFixedStep("does not give one iterate a step");
  }
  return found.coverage;
}

/** Code whose hidden state is far larger than its points may round them this many times more than usual. */
const CANCELLING = 300;

/** The system that the code is for a run of the question's length. It has yet to be confirmed. */
export function readSystem(code: Code, question: Question, precision: Precision): Realization {
  const recording = record(code, question);
  let realization: Realization;
  try {
    realization = realize(recording, precision);
  } catch (error) {
    if (!(error instanceof NotFixedStep) || precision !== "float64") throw error;
    realization = realize(recording, precision, CANCELLING);
  }
  if (isSplit(question) && !restsUnderTilt(withProxSteps(realization.system))) {
    throw new NotFixedStep("does not stand still, to the last digit, at a minimiser where the gradient is not zero");
  }
  return realization;
}

const MOVED_TRIAL: Trial = { ...SHIFT_TRIAL, tilted: true };
const RUN_TRIALS = [
  ...LINEARITY_TRIALS,
  ...STOPPING_TRIALS.filter(({ gradients }) => gradients === "lopsided"),
  WIDE_TRIAL,
  MOVED_TRIAL,
];

/** Tests the code against the system for the whole run. A `brief` test is for code that passed at a longer horizon. */
export function confirmSystem(code: Code, question: Question, system: System, coverage: Coverage, brief = false): void {
  const units = coverage.rescales ? UNIT_TRIALS.slice(1, brief ? 2 : 3) : [];
  requireFollowing(code, question, system, coverage.precision, [...(brief ? [MOVED_TRIAL] : RUN_TRIALS), ...units]);
}

/** Whether the code's runs to these horizons are the first steps of the system, as they are if it never reads the horizon. */
export function ignoresHorizon(
  code: Code,
  question: Question,
  system: System,
  precision: Precision,
  horizons: readonly number[],
): boolean {
  try {
    for (const steps of horizons) {
      requireFollowing(code, { ...question, steps }, system.slice(0, steps), precision, [MOVED_TRIAL]);
    }
    return true;
  } catch (error) {
    if (error instanceof NotFixedStep) return false;
    throw error;
  }
}
