import type { Subject } from "../../contract/subject.js";
import { describeDifference } from "./match.js";
import { play, type Trace } from "./play.js";
import { conditionOf, differenceBeyondRounding, precisionsOf, type Rounding } from "./rounding.js";
import type { Inputs } from "./scenario.js";

/** Describes where a run that should equal the subject's own plain run does not, if anywhere. */
export function departureFromPlainRun(
  subject: Subject,
  actual: Trace,
  inputs: Inputs,
  plain?: Trace,
  rounding: Partial<Rounding> = {},
): string | undefined {
  const [precision] = precisionsOf(subject).slice(-1);
  const run = (disturbed: Inputs): Trace => play(subject, disturbed);
  const allowed = { precision, condition: conditionOf(inputs), ...rounding };
  const difference = differenceBeyondRounding(actual, run, inputs, allowed, plain);
  return difference && describeDifference(subject, inputs.shapes, difference, "the plain run");
}
