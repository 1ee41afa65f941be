// What a class does, as digests that a baseline can hold.
import { isDeepStrictEqual } from "node:util";
import { runOf, shapesOf } from "../checks/contract/runs.js";
import { busyValues } from "../checks/contract/settings.js";
import type { Outcome } from "../contract/finding.js";
import { tryRunning } from "../execute/blame.js";
import { execute } from "../execute/execute.js";
import { BASELINE_STATEMENT } from "../gate/baseline-check.js";
import { digestsOf, driftsOf } from "../gate/digest.js";
import type { RecordedRun } from "../gate/recorded-run.js";
import { recordedPrecision, recordedRuns } from "../gate/recorded-runs.js";
import type { Snapshot } from "../gate/snapshot.js";
import { formatCount } from "../math/format.js";
import { planOf, type Scenario } from "../scenarios/recorded.js";
import { ALL_RANKS } from "../scenarios/tensors.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { repeats } from "./interruptions.js";
import { variantsOf } from "./variants.js";

export type Behaviour = Pick<Snapshot, "precision" | "runs">;

/** Changed runs that a finding names. */
const LISTED = 3;

/** The labels and inputs of these runs are part of the baseline's format. */
function scenariosOf(subject: ResolvedSubject): Scenario[] {
  // Runs that do not repeat would differ from their record every time. That is a finding of its own.
  if (repeats.judge(subject, runOf(subject, 1)).fault) return [];
  const [usual, busy, ...switched] = variantsOf(subject, 1);
  const labelOf = ({ hyper }: Scenario): string =>
    Object.entries(hyper)
      .filter(([key, value]) => value !== busyValues(subject)[key])
      .map(([key, value]) => `${key} = ${value}`)
      .join();
  const short = [
    { ...usual, label: "its defaults" },
    ...(isDeepStrictEqual(busy, usual)
      ? []
      : [{ ...busy, label: subject.schedule ? "a warm-up" : "weight decay and momentum" }]),
    ...switched.map((scenario) => ({ ...scenario, label: labelOf(scenario) })),
  ];
  if (subject.schedule) return short;
  const ofRank = (label: string, ranks: number[], changes: Partial<Scenario>) =>
    runOf(subject, 1, { label, shapes: shapesOf(subject, ranks), ...changes });
  const large = subject.ranks?.includes(2) ? [ofRank("a large matrix", [2], { shapes: [[132, 130]], steps: 3 })] : [];
  return [
    ...short,
    ofRank("every shape, and gradients of many sizes", ALL_RANKS, { gradients: "mixed" }),
    ofRank("a long run under a schedule", [1, 2], { steps: 120, schedule: true, seed: 2 }),
    ...large,
  ];
}

function runsOf(subject: ResolvedSubject): RecordedRun[] {
  const runs: RecordedRun[] = subject.library
    ? scenariosOf(subject).map((scenario) => ({ plan: planOf(scenario), traceOf: (plan) => execute(subject, plan) }))
    : recordedRuns(subject);
  // That a run throws is part of the behaviour. The other checks say whether it may.
  return runs.map((run) => ({ ...run, traceOf: (plan) => tryRunning(() => run.traceOf(plan)) }));
}

/** Compares a class with its baseline. With `record`, a new or changed class's outcome carries a `snapshot`. */
export function compareBehaviour(subject: ResolvedSubject, before: Behaviour | undefined, record: boolean): Outcome {
  const runs = runsOf(subject);
  const statement = BASELINE_STATEMENT;
  const snapshot = (): Behaviour | undefined => {
    if (!record) return undefined;
    const precision = subject.library ? "float32" : (tryRunning(() => recordedPrecision(subject, runs)) ?? "float32");
    return { precision, runs: digestsOf(runs, precision) };
  };
  if (!before) {
    const details = ["New: the baseline has no record of it."];
    return { verdict: "inconclusive", change: "new", statement, details, snapshot: snapshot() };
  }
  // A run that only one side has comes from a flag that was added or removed, which changes no old behaviour.
  const shared = runs.filter(({ plan }) => Object.hasOwn(before.runs, plan.label));
  const drifts = driftsOf(shared, before);
  if (drifts.length === 0) {
    const details = [
      `Unchanged, up to ${before.precision} rounding, in ${formatCount(shared.length, "recorded run")}.`,
    ];
    const isComplete = shared.length === runs.length && shared.length === Object.keys(before.runs).length;
    return { verdict: "holds", change: "unchanged", statement, details, snapshot: isComplete ? undefined : snapshot() };
  }
  const places = drifts.slice(0, LISTED).map(({ label, where }) => `${label} (${where})`);
  const details = [`Changed. ${drifts.length} of ${shared.length} recorded runs differ: ${places.join("; ")}.`];
  return { verdict: "refuted", change: "changed", statement, details, snapshot: snapshot() };
}
