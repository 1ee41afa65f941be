import type { Theorem } from "../claims/theorem.js";
import type { Claim, StatedClaim } from "../contract/claim.js";
import type { Shape, Subject } from "../contract/subject.js";

/** The function of one shape, tagged with that shape's name. */
export type Shaped = {
  [S in Shape]: { shape: S } & Required<Pick<Subject, S>> & { [Other in Exclude<Shape, S>]?: undefined };
}[Shape];

/** A validated subject, with its `like` looked up. Once its target is open, a `command` has one of the other shapes. */
export type ResolvedSubject = Resolution & Shaped;

interface Resolution extends Omit<Subject, Shape> {
  /** The subject that `like` names. A built-in has none. */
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
  /** Those of its claims that are about a sum of parts, or have formulas of their own. They are not among `claims`. */
  sumClaims: readonly SumClaim[];
  /** The theorems behind its inherited claims. A built-in's are its own, so it has none. */
  inherited: readonly Theorem[];
}

export interface ResolvedClaim extends Claim {
  id: string;
  hyper: NonNullable<Claim["hyper"]>;
}

export type SumClaim = StatedClaim & Pick<ResolvedClaim, "id" | "hyper">;
