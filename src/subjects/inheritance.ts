import type { Theorem } from "../claims/theorem.js";
import type { ResolvedClaim, ResolvedSubject } from "./resolved.js";
import { isBuiltIn, theoremSettings, theoremsOf } from "./settings.js";

/** The catalogue's theorems that a user's subject owes because of what it is `like`, unless it is excused. */
export function inheritedTheorems({
  algorithm,
  supports = [],
}: Pick<ResolvedSubject, "algorithm" | "supports">): Theorem[] {
  return theoremsOf(algorithm).filter(
    ({ lowerBound, requires }) => !lowerBound && (!requires || supports.includes(requires)),
  );
}

export function claimOf(subject: ResolvedSubject, theorem: Theorem): ResolvedClaim {
  const { subjects: _, requires: __, ...claim } = theorem;
  const resolved = { ...claim, hyper: theoremSettings(subject, theorem) };
  if (isBuiltIn(subject)) return resolved;
  // Converging faster than the catalogue says is no fault of the user's code.
  delete resolved.tight;
  // A rule is handed a gradient whether it wants it or not, so one that looks ahead would be charged for two.
  if (subject.shape === "create") resolved.count = "iterations";
  return resolved;
}

/** Whether a user's subject owes this claim only because of what it is `like`. */
export function isInherited(subject: ResolvedSubject, { id }: { id: string }): boolean {
  return subject.inherited.some((theorem) => theorem.id === id);
}
