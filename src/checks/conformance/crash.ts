import { type Crash, tryRunning } from "../../execute/blame.js";
import { execute } from "../../execute/execute.js";
import { scenarioFor } from "../../scenarios/recipes.js";
import { planOf } from "../../scenarios/recorded.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { type Judgement, judgeOrCrash } from "../property.js";

const runnable = new WeakSet<ResolvedSubject>();

/** A crash is a finding about code that otherwise runs. Code that cannot take one ordinary step could not be checked. */
export function requireRunnable(subject: ResolvedSubject, crash: Crash): Crash {
  if (runnable.has(subject)) return crash;
  const scenario = scenarioFor(subject, { label: "one step", tensors: "one", gradients: "noisy", steps: 1 }, 0);
  if (!tryRunning(() => execute(subject, planOf(scenario)))) throw crash;
  runnable.add(subject);
  return crash;
}

/** Does as `judgeOrCrash` does, but throws if the code cannot take even one ordinary step. */
export function unlessItCrashes(subject: ResolvedSubject, judge: () => Judgement): Judgement {
  const judgement = judgeOrCrash(judge);
  if (judgement.crash) requireRunnable(subject, judgement.crash);
  return judgement;
}
