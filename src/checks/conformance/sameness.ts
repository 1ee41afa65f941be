import { describeDifference } from "../../compare/match.js";
import { conditionOf, differenceBeyondRounding, precisionsOf, type Rounding } from "../../compare/rounding.js";
import type { Subject } from "../../contract/subject.js";
import { play, type Trace } from "../../execute/recorded.js";
import type { Inputs } from "../../scenarios/recorded.js";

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
