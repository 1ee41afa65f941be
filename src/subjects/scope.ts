import { SOLVERS } from "../optimizers/solvers/index.js";
import type { ResolvedSubject } from "./resolved.js";
import { isBuiltIn } from "./settings.js";

/** Whether the subject says that it is one of the built-in solvers. */
export function isKnownSolver({ algorithm, method, solve }: ResolvedSubject): boolean {
  return Boolean(method ?? solve) && SOLVERS.some(({ name }) => name === algorithm);
}

/** Whether the subject needs values that agree with its gradients, so that recorded gradients cannot test it. */
export function judgedAsSolver(subject: ResolvedSubject): boolean {
  return Boolean(subject.lineSearch ?? subject.solve ?? subject.reference?.solve) || isKnownSolver(subject);
}

/** The reference, where that is another of the user's subjects. */
export function ownReference({ reference }: ResolvedSubject): ResolvedSubject | undefined {
  return reference && !isBuiltIn(reference) ? reference : undefined;
}

export function supports(subject: ResolvedSubject, option: string): boolean {
  return subject.supports?.includes(option) ?? false;
}
