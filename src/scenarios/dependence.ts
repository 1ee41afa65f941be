import type { Hyper, HyperValue } from "../contract/hyper.js";
import type { Subject } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import { execute } from "../execute/execute.js";
import type { RecordedPlan } from "../execute/plan.js";
import { lengthOf } from "../execute/shapes.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { ownSettings } from "../subjects/settings.js";
import { scenarioFor } from "./recipes.js";
import { planOf, type Scenario } from "./recorded.js";
import { shapesFor } from "./tensors.js";

// What code reads is judged by what changes its results, which can be seen in any language.

/** Tells whether a change to the plan changes the run. It gives nothing if the code throws on either. */
function responseTo(code: Subject, plan: RecordedPlan): (change: Partial<RecordedPlan>) => boolean | undefined {
  const rowsOf = (one: RecordedPlan) => tryRunning(() => String(execute(code, one).rows));
  const plain = rowsOf(plan);
  return (change) => {
    const changed = plain && rowsOf({ ...plan, ...change });
    return changed ? changed !== plain : undefined;
  };
}

/** Whether a rule takes its rate from the argument of `step`, when it is given the settings of `subject`. */
export function followsRate(code: Subject, subject: ResolvedSubject): boolean {
  const plan = planOf(scenarioFor(subject, { label: "a probe", tensors: "one", gradients: "noisy", steps: 5 }, 0));
  return responseTo(code, plan)({ rates: plan.rates.map((rate, t) => (t > 0 ? rate / 2 : rate)) }) === true;
}

/** A probe of what code reads holds no more values than this in a step, and takes at least this many steps. */
const PROBE = { values: 2000, steps: 14 };

function otherValue(value: HyperValue): HyperValue {
  if (typeof value !== "number") return !value;
  return Number.isInteger(value) && value > 0 ? value + 1 : value / 2 || 0.25;
}

/**
 * The scenario's settings, less those that we gave in case the code should read them, and that it does not. What its
 * reference reads stays, since ignoring that may be the fault.
 */
export function settingsRead(subject: ResolvedSubject, scenario: Scenario): Scenario["hyper"] {
  const { hyper, problem, shapes, steps } = scenario;
  if (problem) {
    // A method's reference may take from `hyper` what the code works out from `known`, so only the code is asked.
    const plan = planOf({ ...scenario, steps: PROBE.steps });
    const responds = responseTo(subject, plan);
    const isUsed = ([key, value]: [string, HyperValue]): boolean =>
      typeof value === "string" ||
      key in ownSettings(subject) ||
      responds({ hyper: { ...plan.hyper, [key]: otherValue(value) } as Hyper }) !== false;
    return Object.fromEntries(Object.entries(hyper).filter(isUsed));
  }
  const probe: Scenario = subject.schedule
    ? scenario
    : {
        ...scenario,
        gradients: "swinging",
        steps: Math.min(Math.max(steps, PROBE.steps), 10 * PROBE.steps),
        ...(lengthOf(shapes) > PROBE.values && { shapes: shapesFor(subject, "layers"), groups: undefined }),
      };
  const usual = planOf({ ...probe, zeroStart: false });
  // Code that throws on this run may still show what it reads on a plain one.
  const plainer = { shapes: shapesFor(subject, "one"), groups: undefined, missing: false, late: false };
  const plan = subject.schedule || tryRunning(() => execute(subject, usual)) ? usual : planOf({ ...probe, ...plainer });
  const responds = responseTo(subject, plan);
  const referenceResponds = subject.reference && responseTo(subject.reference, plan);
  const isRead = ([key, value]: [string, HyperValue]): boolean => {
    if (typeof value === "string" || key in ownSettings(subject)) return true;
    const rates = key === "learningRate" ? plan.rates.map((rate) => otherValue(rate) as number) : plan.rates;
    const change = { hyper: { ...plan.hyper, [key]: otherValue(value) } as Hyper, rates };
    return Boolean(value && referenceResponds?.(change)) || responds(change) !== false;
  };
  return Object.fromEntries(Object.entries(hyper).filter(isRead));
}
