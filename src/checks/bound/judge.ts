import { speaksOfHorizonOnly } from "../../contract/claim.js";
import type { Hyper } from "../../contract/hyper.js";
import type { RunEnd } from "../../execute/drive.js";
import { parseFormula } from "../../math/formula.js";
import { allFinite } from "../../math/vector.js";
import type { Problem } from "../../problems/problem.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { type BoundClaim, boundIsNaN, type Step } from "../sampling/claims.js";
import { breachLevel, EVIDENCE_LIMIT } from "../sampling/rounding.js";
import { type ClaimTrial, measuredRun } from "../sampling/trial.js";

/** What one run showed about a bound. */
export interface Reading {
  /** The first step that breaks the bound by more than rounding can explain. */
  breach?: Step & { finite: boolean; infeasible?: boolean };
  /** The largest value/bound, over the steps after the start that are evidence. */
  ratio: number;
  /**
   * The ratio of value to bound at the end of the run. A search raises it, even if the claim speaks only of later
   * steps.
   */
  pressure: number;
  /** The last step that is evidence; t is 0 if there was none. */
  last: Step;
  hyper: Hyper;
  end?: RunEnd;
}

/** Runs the subject once, and asserts the bound at every step. */
export function judge(
  subject: ResolvedSubject,
  claim: BoundClaim,
  problem: Problem,
  trial: Omit<ClaimTrial, "problem">,
  record?: (step: Step) => void,
): Reading {
  const run = measuredRun(subject, claim, problem, trial);
  const boundAt = parseFormula(claim.bound).compile(run.scope, ["t", "previous"]);
  const stepwise = parseFormula(claim.bound).symbols.has("previous");
  const horizonOnly = speaksOfHorizonOnly(claim.bound);
  const first = horizonOnly ? trial.steps : (claim.from ?? 1);
  const variables = new Float64Array([0, Number.NaN]);
  const last = { t: 0, value: 0, bound: 0 };
  const reading: Reading = { ratio: 0, pressure: 0, last, hyper: run.hyper };
  let latest = { t: -1, value: Number.NaN };
  let blindSince = 0;

  const assess = (value: number, t: number): boolean => {
    variables[0] = t;
    const bound = boundAt(variables);
    if (bound === Number.POSITIVE_INFINITY || (stepwise && Number.isNaN(variables[1]))) return false;
    if (t < first) {
      if (bound > 0) reading.pressure = value / bound;
      return false;
    }
    if (Number.isNaN(bound)) throw boundIsNaN(subject, claim, t, problem);
    record?.({ t, value, bound });
    const allowance = run.allowance(bound, t);
    const evidence = allowance <= EVIDENCE_LIMIT * bound;
    if (value > breachLevel(bound, allowance)) {
      reading.breach = { t, value, bound, finite: true, infeasible: run.infeasible };
      return true;
    }
    reading.pressure = evidence ? value / bound : 0;
    if (!evidence) {
      // Once a falling bound is lost in rounding, it stays lost.
      blindSince ||= t;
      return t > 2 * blindSince + 16 && !trial.overtime;
    }
    blindSince = 0;
    if (t === 0) return false;
    reading.ratio = Math.max(reading.ratio, reading.pressure);
    last.t = t;
    last.value = value;
    last.bound = bound;
    return false;
  };

  const end = run.start((value, t, x) => {
    if (!(value < Number.POSITIVE_INFINITY) && (Number.isNaN(value) || !allFinite(x))) {
      reading.breach = { t, value, bound: Number.NaN, finite: allFinite(x) };
      return true;
    }
    const stop = (t >= first || !horizonOnly) && assess(value, t);
    variables[1] = value;
    if (horizonOnly) latest = { t, value };
    return stop;
  });
  reading.end = end;
  // Iterates that cost several gradients may skip T itself. A solver that returns well before T is not held to it.
  const isAnswer = subject.solve !== undefined && latest.t >= trial.steps - 1;
  const reached = end.ending === "returned" ? isAnswer : end.ending !== "stopped";
  if (horizonOnly && reached && latest.t > 0 && latest.t < trial.steps) assess(latest.value, trial.steps);
  return reading;
}
