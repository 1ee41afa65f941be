import type { Claim, StatedClaim } from "../contract/claim.js";

/**
 * A claim of the catalogue. Its `hyper` holds the theorem's conditions. A built-in's first theorem on a class
 * fixes every setting, and those are the built-in's defaults on that class.
 */
export interface Theorem extends Claim {
  id: string;
  source: string;
  /** The built-ins of which the theorem is true. */
  subjects: readonly string[];
  /** A subject that is `like` one of those built-ins inherits the theorem only by listing this in `supports`. */
  requires?: string;
}

/** A theorem about a sum of parts. Its `hyper` holds its conditions, and is no default. */
export type SumTheorem = StatedClaim & Pick<Theorem, "id" | "source" | "subjects">;

/** A false statement that is in print, or is an easy misreading of it. `check` must refute it, every time. */
export interface Trap extends StatedClaim {
  id: string;
  source: string;
  subject: string;
  /** What is wrong with the statement, in a sentence. */
  flaw: string;
}
