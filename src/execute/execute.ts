import type { Subject } from "../contract/subject.js";
import { executeLine } from "./line.js";
import type { LinePlan, LineTrace, Path, Plan, ProblemPlan, RecordedPlan, Trace, Visits, WatchedPlan } from "./plan.js";
import { executeProblem, executeWatched } from "./problem.js";
import { executeRecorded } from "./recorded.js";

/** Runs a subject on a plan, and gives what it did. A run too long to keep is watched with `drive` instead. */
export function execute(subject: Subject, plan: RecordedPlan): Trace;
export function execute(subject: Subject, plan: WatchedPlan): Visits;
export function execute(subject: Subject, plan: ProblemPlan): Path;
export function execute(subject: Subject, plan: LinePlan): LineTrace;
export function execute(subject: Subject, plan: Plan): Trace | Visits | LineTrace {
  if ("gradients" in plan) return executeRecorded(subject, plan);
  if ("line" in plan) return executeLine(subject, plan);
  return "calls" in plan ? executeWatched(subject, plan) : executeProblem(subject, plan);
}
