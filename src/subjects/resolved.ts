import type { Claim } from "../contract/claim.js";
import type { Subject } from "../contract/subject.js";

/** A validated subject, ready to run, with its `like` looked up. A `command` has become one of the other shapes. */
export interface ResolvedSubject extends Subject {
  /** What `like` names. A built-in has none. */
  reference?: ResolvedSubject;
  /** The built-in at the end of the chain of `like`; for a built-in, its own name. */
  algorithm?: string;
  /** Each call crosses a pipe to another process. */
  remote?: true;
  /** A program that has not announced `refuse`, and so might die of a missing setting or of a run that it does not owe. */
  cannotRefuse?: true;
  /**
   * Its own claims, then the inherited ones. Each has a unique `id`, and a `hyper` that holds all its settings,
   * so that no check needs to merge them.
   */
  claims: readonly ResolvedClaim[];
}

export interface ResolvedClaim extends Claim {
  id: string;
  hyper: NonNullable<Claim["hyper"]>;
  /** Why an inherited claim does not apply to this subject. Reading it may run the subject, so planning must not. */
  excused?: string;
}
