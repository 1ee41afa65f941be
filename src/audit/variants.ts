import { runOf, withValues } from "../checks/contract/runs.js";
import { busyValues, settingsOf } from "../checks/contract/settings.js";
import type { Scenario } from "../scenarios/recorded.js";
import type { ResolvedSubject } from "../subjects/resolved.js";

/** A run with the class's defaults, one with weight decay and momentum on, and one for each other flag or word. Baselines digest these. */
export function variantsOf(subject: ResolvedSubject, seed: number): Scenario[] {
  const busy = runOf(subject, seed, { hyper: busyValues(subject) });
  const switched = settingsOf(subject).flatMap(({ key, others }) =>
    others.filter((value) => typeof value !== "number").map((value) => withValues(busy, { [key]: value })),
  );
  return [runOf(subject, seed), busy, ...switched];
}
