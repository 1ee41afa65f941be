import type { Subject } from "../contract/subject.js";
import { execute } from "../execute/execute.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { coarsestPrecision } from "../subjects/precision.js";
import { describeDifference } from "./match.js";
import { conditionOf, differenceBeyondRounding, memoryOf, type Rounding } from "./rounding.js";

/** Describes where a run that should equal the subject's own plain run does not, if anywhere. */
export function differenceFromPlainRun(
  subject: Subject,
  actual: Trace,
  plan: RecordedPlan,
  plain?: Trace,
  rounding: Partial<Rounding> = {},
): string | undefined {
  const precision = coarsestPrecision(subject);
  const run = (disturbed: RecordedPlan): Trace => execute(subject, disturbed);
  const allowed = { precision, condition: conditionOf(plan), memory: memoryOf(plan, precision), ...rounding };
  const difference = differenceBeyondRounding(actual, run, plan, allowed, plain);
  return difference && describeDifference(subject, plan.shapes, difference, "the plain run");
}
