import { definitionOf } from "../algorithms/shared/definition.js";
import type { Hyper, HyperSpec, HyperValue } from "../contract/hyper.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import type { Vector } from "../math/vector.js";
import { settingsWith } from "../scenarios/settings.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { isBuiltIn } from "../subjects/settings.js";

/** A run that a baseline digests. Its label and its inputs are part of the baseline's format. */
export interface RecordedRun {
  plan: RecordedPlan;
  /** Gives nothing if the subject refuses the run, and may. */
  traceOf(plan: RecordedPlan): Trace | undefined;
  /** How much the run magnifies a rounding, beyond what its settings show. */
  condition?: number;
  /** The steps that the run samples, if it does not take each in turn. */
  stepNumbers?: readonly number[];
  /** The subject owes no answer, so the run counts only where it gave one both times. */
  optional?: boolean;
  /** Version 0.1 did not record it, so a baseline may lack it. */
  added?: boolean;
}

export const OWN_DEFAULTS = "its own defaults";

/** Values of one `oneOf` that get a run each. */
const MOST_CHOICES = 12;

/** The inputs of a run that is not fed gradients. Only `x0` can be disturbed. */
export function startingFrom(label: string, x0: Vector, steps: number): RecordedPlan {
  const unused = { hyper: {} as Hyper, gradients: [], rates: [], tensors: [], losses: [], curvature: 0 };
  return { label, seed: 0, steps, shapes: [[x0.length]], x0, ...unused };
}

/** Lists each value of each `oneOf`, and each convention of a built-in, since random draws would leave some out. */
export function choicesOf(subject: ResolvedSubject): { label: string; fixed: HyperSpec }[] {
  const conventions = isBuiltIn(subject) ? Object.keys(definitionOf(subject)?.conventions ?? {}) : [];
  const settings: HyperSpec = { convention: { oneOf: conventions }, ...settingsWith(subject) };
  return Object.entries(settings).flatMap(([key, setting]) => {
    const values = typeof setting === "object" && "oneOf" in setting && setting.oneOf.length > 1 ? setting.oneOf : [];
    return values
      .slice(0, MOST_CHOICES)
      .map((value) => ({ label: `${key} = ${value}`, fixed: { [key]: { oneOf: [value] } } }));
  });
}

/**
 * Leaves out the numbers and unset flags that code may have its own defaults for. A schedule keeps its lengths, since
 * a loop over its periods may never end without them.
 */
export function leftToDefaults({ schedule }: ResolvedSubject, hyper: Hyper): Hyper {
  const isLength = (key: string): boolean => Number.isInteger(hyper[key]) && key !== "patience" && key !== "cooldown";
  const isKept = ([key, value]: [string, HyperValue]): boolean =>
    key === "learningRate" || value === true || typeof value === "string" || (schedule !== undefined && isLength(key));
  return Object.fromEntries(Object.entries(hyper).filter(isKept)) as Hyper;
}
