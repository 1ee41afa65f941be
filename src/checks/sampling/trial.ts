import * as z from "zod";
import type { Claim, Measure } from "../../contract/claim.js";
import { formulaScope } from "../../contract/classes.js";
import { type Hyper, type HyperSpec, resolveHyper } from "../../contract/hyper.js";
import { MAX_STEPS } from "../../contract/limits.js";
import type { Oracle, Subject } from "../../contract/subject.js";
import { drive, type Run, type RunEnd } from "../../execute/drive.js";
import type { Scope } from "../../math/formula.js";
import { oracleOf, type Problem } from "../../problems/problem.js";
import { type ProblemSpec, problemSpecSchema } from "../../problems/spec.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { createRunningMeasure, isInfeasible } from "./measure.js";
import { roundingAllowance } from "./rounding.js";
import { REPEATS_OF_A_STOP, watchForStop } from "./stopping.js";

/** One run as data: a problem, where each hyperparameter lies in its range, and a horizon. */
export interface ClaimTrial<P = ProblemSpec> {
  problem: P;
  positions: Record<string, number>;
  steps: number;
  /** Further gradients that a `solve` subject may take before it returns. */
  overtime?: number;
}

/** Names one of the subject's own `problems`. */
export interface OwnSpec {
  kind: "own";
  name: string;
}

export const positionsSchema = z.record(z.string(), z.number().min(0).max(1));
export const stepsSchema = z.int().min(1).max(MAX_STEPS);

export const trialSchema: z.ZodType<ClaimTrial<ProblemSpec | OwnSpec>> = z.object({
  problem: z.union([problemSpecSchema, z.object({ kind: z.literal("own"), name: z.string() })]),
  positions: positionsSchema,
  steps: stepsSchema,
  overtime: z.int().min(0).max(MAX_STEPS).optional(),
});

/** What a subject is told about a run. */
export type Conditions = Omit<Run, "x0" | "oracle">;

/** Makes a search's runs in place of slow code. Each method throws if the code departs from it. */
export interface Surrogate {
  real: ResolvedSubject;
  /** The built-in that makes the runs, if one does. */
  builtIn?: ResolvedSubject;
  codeFor(problem: Problem, trial: Omit<ClaimTrial, "problem">, run: MeasuredRun): Subject;
  /** Repeats a trial on the code itself, up to step `until`, if this very object was run on the surrogate. */
  confirm(problem: Problem, trial: Omit<ClaimTrial, "problem">, until?: number): void;
  /** Takes the result of a comparison that the search has made for itself. */
  require(agreed: boolean): void;
  /** A sentence for the finding. */
  describe(): string[];
}

export type SampledSubject = ResolvedSubject & {
  surrogate?: Surrogate;
  /** The dimension of the simple problems on which its rates are fitted, if not 1. */
  dimension?: number;
};

export interface MeasuredRun {
  conditions: Conditions;
  hyper: Hyper;
  /** What the claim's formulas may use, apart from `t` and `previous`. */
  scope: Scope;
  /** Some iterate was finite, and outside the problem's set. */
  infeasible: boolean;
  /** How far above `size` rounding alone could put the measure at step t. */
  allowance(size: number, t: number): number;
  /** What is to make the next run: the subject, or its surrogate. */
  code(): Subject;
  /** Pushes the claim's left side at t = 0, 1, … to `watch`, until that returns true. */
  start(
    watch: (value: number, t: number, x: Float64Array) => boolean | undefined,
    oracle?: Oracle,
    code?: Subject,
  ): RunEnd;
}

export function measuredRun(
  subject: SampledSubject,
  claim: Measure & Pick<Claim, "lowerBound"> & { hyper: HyperSpec },
  problem: Problem,
  trial: Omit<ClaimTrial, "problem">,
): MeasuredRun {
  const { positions, steps, overtime } = trial;
  const known = { ...problem.constants, horizon: steps };
  const constants = formulaScope(known);
  const settings = resolveHyper(claim.hyper, constants, (key) => positions[key] ?? 0.5);
  const precision = precisionOf(subject);
  const allowance = roundingAllowance(problem, precision, claim.metric);
  let readsValues = false;
  const exactOracle = (): Oracle => {
    const oracle = oracleOf(problem, steps);
    oracle.value = (x) => {
      readsValues = true;
      return problem.value(x as Float64Array);
    };
    return oracle;
  };
  const run: MeasuredRun = {
    conditions: { known, steps, overtime, count: claim.count, ...settings },
    hyper: settings.hyper,
    scope: { ...settings.hyper, ...constants, gap0: problem.gap(problem.x0) },
    infeasible: false,
    allowance: (size, t) => allowance(size, t, readsValues),
    code: () => subject.surrogate?.codeFor(problem, trial, run) ?? subject,
    start(watch, oracle = exactOracle(), code = run.code()) {
      const measureAt = createRunningMeasure(problem, claim);
      const first = measureAt(problem.x0, false);
      if (first !== undefined && watch(first, 0, problem.x0)) return { ending: "stopped", steps: 0 };
      const countRepeats = subject.solve || claim.lowerBound ? undefined : watchForStop(problem, precision);
      let repeats = 0;
      const end = drive(code, { ...run.conditions, x0: problem.x0, oracle }, (x, t, guess) => {
        repeats = countRepeats?.(x) ?? 0;
        const value = guess && t === 0 ? undefined : measureAt(x, guess);
        if (repeats > 0) return repeats >= REPEATS_OF_A_STOP;
        if (value === Number.POSITIVE_INFINITY) run.infeasible ||= isInfeasible(problem, x);
        return value !== undefined && watch(value, t, x);
      });
      return repeats > 0 ? { ending: "returned", steps: Math.max(0, end.steps - repeats) } : end;
    },
  };
  return run;
}
