import type { Check } from "../check.js";

/** One check of claims of both kinds. A counterexample on a sum of parts says so. */
export function withSums(plain: Check, sums: Omit<Check, "name">): Check {
  return {
    name: plain.name,
    plan: (subject) => [...plain.plan(subject), ...sums.plan(subject)],
    replay: (subject, counterexample) => (Object(counterexample).sum ? sums : plain).replay(subject, counterexample),
  };
}
