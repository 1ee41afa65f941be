export type { StatedClaim as Claim } from "./contract/claim.js";
export type { ClassName, Known } from "./contract/classes.js";
export type { Finding, Outcome, Verdict } from "./contract/finding.js";
export type { Hyper, HyperSpec } from "./contract/hyper.js";
export type { Proved } from "./contract/proved.js";
export type { Results } from "./contract/results.js";
export type { Line, Oracle, OwnProblem, Subject, TensorOptions, UpdateRule } from "./contract/subject.js";
export * from "./fit/index.js";
export { InputError } from "./math/input-error.js";
export { createRandom } from "./math/random.js";
export { type ProblemOptions, problemSpecs } from "./problems/arbitraries.js";
export { buildProblem } from "./problems/build.js";
export { classViolation } from "./problems/class-inequalities.js";
export { buildOwnProblem as defineProblem } from "./problems/own.js";
export type { Problem } from "./problems/problem.js";
export { problems } from "./problems/problems.js";
export type { ProblemSpec } from "./problems/spec.js";
export type { RandomProblem } from "./problems/stochastic/oracles.js";
export { formatResults } from "./report/results-text.js";
export type { AuditOptions } from "./run/audit.js";
export { boundProperty } from "./run/bound-property.js";
export { exitStatus } from "./run/conclude.js";
export type { GateOptions } from "./run/gate.js";
export type { Identity } from "./run/identify.js";
export type { CheckOptions } from "./run/options.js";
export type { WorstCaseOptions } from "./run/worst-case.js";
export { BUILT_IN_NAMES as builtInNames, builtIn } from "./subjects/resolve.js";
export type { Target } from "./subjects/target.js";
export type { Certificate } from "./worst-case/certificate.js";
export type { LinearRate } from "./worst-case/linear-rate.js";
export type { Witness } from "./worst-case/witness.js";
export type { WorstCase } from "./worst-case/worst-case.js";

/** Loads an asynchronous function at its first call, so that a program which only tests a property starts sooner. */
function lazily<F extends (...args: never[]) => Promise<unknown>>(load: () => Promise<F>): F {
  return (async (...args) => (await load())(...args)) as F;
}

export const audit = lazily(async () => (await import("./run/audit.js")).audit);
export const check = lazily(async () => (await import("./run/check.js")).check);
export const gate = lazily(async () => (await import("./run/gate.js")).gate);
export const identify = lazily(async () => (await import("./run/identify.js")).identify);
export const merge = lazily(async () => (await import("./run/merge.js")).merge);
export const replay = lazily(async () => (await import("./run/replay.js")).replay);
export const verifyCertificate = lazily(async () => (await import("./run/worst-case.js")).verifyCertificate);
export const worstCase = lazily(async () => (await import("./run/worst-case.js")).worstCase);
export const writeReport = lazily(async () => (await import("./report/index.js")).writeReport);
