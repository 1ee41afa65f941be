import type { HyperValue } from "../../contract/hyper.js";
import { tryRunning } from "../../execute/blame.js";
import { execute } from "../../execute/execute.js";
import type { Trace } from "../../execute/plan.js";
import { fitRank } from "../../execute/shapes.js";
import { planOf, type Scenario } from "../../scenarios/recorded.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { KNOWN, usualValues, type Values } from "./settings.js";

// The runs on which the contract varies its settings.

/** A tensor of each rank up to a convolution's. No side is 1, and no two sides of a matrix are equal. */
const SHAPE_OF_RANK = [[], [7], [6, 4], [4, 3, 2], [4, 3, 2, 2]];

export function shapeOfRank(rank: number): number[] {
  return SHAPE_OF_RANK[rank] ?? fitRank(SHAPE_OF_RANK[4], rank);
}

/** A tensor of each of these ranks that the subject accepts, or two of a rank that it does. */
export function shapesOf({ ranks, schedule }: ResolvedSubject, wanted = [1, 2]): number[][] {
  if (schedule) return [[]];
  const accepted = wanted.filter((rank) => ranks?.includes(rank) ?? true);
  const [only = Math.max(...(ranks ?? [1]))] = accepted;
  return (accepted.length > 1 ? accepted : [only, only]).map(shapeOfRank);
}

/** A schedule is followed to its end, and a rule for long enough that a momentum and a period of 6 both show. */
function lengthOfRun(subject: ResolvedSubject, hyper: Values): number {
  if (!subject.schedule) return 8;
  return Math.ceil(Math.min(1e4, Number(valueIn(subject, hyper, "steps") ?? KNOWN.horizon)));
}

export function valueIn(subject: ResolvedSubject, hyper: Values, key: string): HyperValue | undefined {
  return hyper[key] ?? subject.library?.settings.find((setting) => setting.key === key)?.usual ?? undefined;
}

/** A short run on noisy gradients at the usual values, but for what `changes` says. */
export function runOf(subject: ResolvedSubject, seed: number, changes: Partial<Scenario> = {}): Scenario {
  const { hyper = usualValues(subject) } = changes;
  const steps = lengthOfRun(subject, hyper);
  const label = subject.schedule ? "ordinary settings" : "noisy gradients";
  return { label, seed, steps, shapes: shapesOf(subject), gradients: "noisy", ...changes, hyper };
}

export function withValues(scenario: Scenario, values: Values): Scenario {
  return { ...scenario, hyper: { ...scenario.hyper, ...values } };
}

/** Many settings are compared with the same plain run, so the last subject's traces are kept. */
let recent: { subject?: ResolvedSubject; traces: Map<string, Trace | undefined> } = { traces: new Map() };

/** Gives nothing if the code throws, which is for the check of degenerate inputs to report. */
export function traceOf(subject: ResolvedSubject, scenario: Scenario): Trace | undefined {
  if (recent.subject !== subject) recent = { subject, traces: new Map() };
  const key = JSON.stringify({ ...scenario, label: "", hyper: Object.entries(scenario.hyper).sort() });
  if (!recent.traces.has(key)) {
    const trace = tryRunning(() => execute(subject, planOf(scenario)));
    recent.traces.set(key, trace);
  }
  return recent.traces.get(key);
}
