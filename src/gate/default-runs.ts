import { runInNewContext } from "node:vm";
import { OPTIONS } from "../algorithms/shared/options.js";
import type { Hyper } from "../contract/hyper.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import type { Recipe } from "../scenarios/recipes.js";
import { exercisedOptions } from "../scenarios/settings.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { leftToDefaults, OWN_DEFAULTS, type RecordedRun } from "./recorded-run.js";

// Runs that leave settings out, and so record the defaults that are written into the code.

const SCHEDULE_STEPS = 120;
/** The lengths of a schedule that no loop over its periods needs. */
const PHASES = ["warmupSteps", "decaySteps"];
/** Thousands of times what a schedule's steps take. */
const PATIENCE_MS = 500;

function filtered(hyper: Hyper, isKept: (key: string) => boolean): Hyper {
  return Object.fromEntries(Object.entries(hyper).filter(([key]) => isKept(key))) as Hyper;
}

/** A loop over periods may never end if their length is missing. Such a run is stopped, and gives no answer. */
function unlessEndless(traceOf: RecordedRun["traceOf"], plan: RecordedPlan): Trace | undefined {
  try {
    return runInNewContext("run()", { run: () => traceOf(plan) }, { timeout: PATIENCE_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  }
}

export function defaultRuns(subject: ResolvedSubject, runOf: (recipe: Recipe) => RecordedRun): RecordedRun[] {
  const steps = subject.schedule ? SCHEDULE_STEPS : undefined;
  const runWith = (label: string, options: string[], given: (hyper: Hyper) => Hyper): RecordedRun => {
    const run = runOf({ label, steps, options, mayRefuse: true });
    return { ...run, plan: { ...run.plan, hyper: given(run.plan.hyper) }, optional: true };
  };
  const usual = (hyper: Hyper): Hyper => leftToDefaults(subject, hyper);
  const withoutPhases = (hyper: Hyper): Hyper => filtered(usual(hyper), (key) => !PHASES.includes(key));
  const options = exercisedOptions(subject).filter((option) => Object.keys(OPTIONS[option].on).length > 0);
  const runs = [
    runWith(OWN_DEFAULTS, [], usual),
    // An option may read a default that nothing else does.
    ...options.map((option) =>
      runWith(`${OWN_DEFAULTS} and ${option} on`, [option], (hyper) => ({
        ...withoutPhases(hyper),
        ...filtered(hyper, (key) => key in OPTIONS[option].on),
      })),
    ),
  ];
  if (!subject.schedule) return runs;
  const withoutLengths = (hyper: Hyper): Hyper =>
    filtered(usual(hyper), (key) => key === "learningRate" || typeof hyper[key] !== "number");
  const bare = [
    runWith("its own lengths", [], withoutLengths),
    ...(options.includes("restarts") ? [runWith("its own lengths, with restarts", ["restarts"], withoutLengths)] : []),
  ];
  return [
    ...runs,
    runWith("its own lengths of phases", [], withoutPhases),
    // Another program cannot be stopped without ending it.
    ...bare.map(({ traceOf, ...run }) => ({
      ...run,
      traceOf: (plan: RecordedPlan) => (subject.remote ? undefined : unlessEndless(traceOf, plan)),
    })),
  ];
}
