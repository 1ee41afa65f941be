import type { Outcome } from "../contract/finding.js";
import type { ResolvedSubject } from "../subjects/resolved.js";

export interface Effort {
  /** The seed is derived from the run's seed, the check and the task, and from nothing else. */
  seed: number;
  /** How many random inputs to try, where the user has said. Each check has its own default. */
  runs?: number;
  /** The longest horizon, where the user has said. */
  steps?: number;
  /** The one dimension of generated problems, where the user has said. */
  dimension?: number;
  /** This is a further batch of a long campaign: only the random inputs are wanted, and no search or plots. */
  furtherBatch?: boolean;
  /** This is a gate, which asks only whether anything is wrong. */
  gating?: boolean;
}

/** The unit of work that a worker or a shard takes. It gives one finding. */
export interface Task {
  /** The id is unique within the subject and check, and is the same on every planning. */
  id: string;
  /** The task tries `runs` independent inputs, so a long campaign may be cut into batches. */
  divisible?: true;
  /** The task draws nothing at random, so a campaign of many seeds runs it once. */
  unseeded?: boolean;
  /** An `InputError` thrown here becomes an error finding. */
  run(effort: Effort): Outcome | Promise<Outcome>;
}

/** One kind of check. It prints nothing and writes nothing. */
export interface Check {
  name: string;
  /** The tasks that apply to this subject, if any. Planning is cheap and does not run the subject. */
  plan(subject: ResolvedSubject): Task[];
  /** Runs an outcome's `counterexample` again. That comes from a file, so it must be validated first. */
  replay(subject: ResolvedSubject, counterexample: unknown): Outcome | Promise<Outcome>;
}
