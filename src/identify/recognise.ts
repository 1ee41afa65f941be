import { RULE_TABLE } from "../algorithms/index.js";
import type { BuiltIn } from "../algorithms/shared/definition.js";
import { conditionOf, firstDifference } from "../compare/rounding.js";
import { executeVariant, legitimateForms } from "../compare/variants.js";
import type { Precision, Subject } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import { execute } from "../execute/execute.js";
import type { RecordedPlan } from "../execute/plan.js";
import { allFinite } from "../math/vector.js";
import { SCHEDULE_TABLE } from "../optimizers/schedules/index.js";
import { TRANSFORM_TABLE } from "../optimizers/transforms/index.js";
import { planOf, type Scenario } from "../scenarios/recorded.js";
import { guessesFor } from "./guesses.js";
import { type Probe, type Recognition, recogniseRule } from "./recognise-rule.js";

/** The built-ins of the subject's kind, simplest first. One that differs from another only in its batch is left out. */
export function relativesOf({ schedule, transform }: Subject): BuiltIn[] {
  const table = schedule ? SCHEDULE_TABLE : transform ? TRANSFORM_TABLE : RULE_TABLE;
  return table.filter(({ definition }) => !definition.random && typeof definition.hyper.batchSize !== "object");
}

/** A guess is first tried on this many steps, where most wrong ones fail. */
const OPENING = 48;

/** Schedules and transforms have whole-number settings and corners, so their values are read off the trace. */
function guess(builtIn: BuiltIn, { scenario, plan, trace, precision }: Probe): Recognition | undefined {
  const { name } = builtIn.subject;
  const rounding = { precision, condition: Math.max(conditionOf(plan), Math.sqrt(plan.steps)) };
  const forms = legitimateForms(builtIn.subject, undefined, {}).filter(({ code }) => code.name === name);
  const lengths = [OPENING, 8 * OPENING, Infinity].map((end) => ({ ...plan, losses: plan.losses.slice(0, end) }));
  for (const values of guessesFor(builtIn.definition, plan, trace)) {
    for (const form of forms) {
      const variant = { ...form, options: { warmupSteps: 0, minRate: 0, ...form.options, ...values } };
      const follows = (part: RecordedPlan) =>
        tryRunning(() => !firstDifference(trace, executeVariant(variant, part), rounding));
      if (!lengths.every(follows)) continue;
      const fixed = Object.keys(values).filter((key) => values[key] !== plan.hyper[key]);
      return { builtIn, variant, values, fixed, surprises: 0, probe: scenario };
    }
  }
  return undefined;
}

/** The built-ins that reproduce the subject's run with some hyperparameters, the simplest first. */
export function* recognitions(
  subject: Subject,
  builtIns: BuiltIn[],
  scenario: Scenario,
  precision: Precision,
): Generator<Recognition, undefined> {
  const probes = new Map<string, Probe | undefined>();
  const probeWith = (changes: Partial<Scenario>): Probe | undefined => {
    const changed = { ...scenario, ...changes };
    const key = JSON.stringify(changed);
    if (probes.has(key)) return probes.get(key);
    const plan = planOf(changed);
    const trace = execute(subject, plan);
    // Code that does nothing is any rule with a rate of 0, or any clipping with a limit that is never reached.
    const idle = trace.rows.every((row, t) => row.every((value, i) => value === (trace.start ?? plan.gradients[t])[i]));
    probes.set(key, idle || !trace.rows.every(allFinite) ? undefined : { scenario: changed, plan, trace, precision });
    return probes.get(key);
  };
  const probe = probeWith({});
  if (!probe) return;
  if (probe.trace.start) {
    for (const found of recogniseRule(builtIns, scenario, (changes) => tryRunning(() => probeWith(changes))))
      if (found) yield found;
    return;
  }
  for (const builtIn of builtIns) {
    const found = guess(builtIn, probe);
    if (found) yield found;
  }
}
