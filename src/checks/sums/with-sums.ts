import { runsOnlyOnSums } from "../../subjects/sum-claims.js";
import type { Check } from "../check.js";

/** Hands a counterexample to the check that made it. One on a sum of parts says so. */
export function replayByKind(plain: Check, sums: Pick<Check, "replay"> = plain): Check["replay"] {
  return (subject, counterexample) => (Object(counterexample).sum ? sums : plain).replay(subject, counterexample);
}

/** One check of claims of both kinds. */
export function withSums(plain: Check, sums: Omit<Check, "name">): Check {
  return {
    name: plain.name,
    plan: (subject) => [...plain.plan(subject), ...sums.plan(subject)],
    replay: replayByKind(plain, sums),
  };
}

/** A check that runs code on plain functions. Code that needs a sum gets the check of the same name among `onSums`, if any. */
export function orOnSums(plain: Check, onSums: readonly Check[]): Check {
  const sums = onSums.find(({ name }) => name === plain.name);
  return {
    name: plain.name,
    plan: (subject) => (runsOnlyOnSums(subject) ? (sums?.plan(subject) ?? []) : plain.plan(subject)),
    replay: replayByKind(plain, sums),
  };
}
