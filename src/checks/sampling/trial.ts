import * as z from "zod";
import type { Measure } from "../../contract/claim.js";
import { formulaScope } from "../../contract/classes.js";
import { type Hyper, type HyperSpec, resolveHyper } from "../../contract/hyper.js";
import type { Oracle, Subject } from "../../contract/subject.js";
import { drive, type RunEnd } from "../../execute/drive.js";
import type { Scope } from "../../math/formula.js";
import { oracleOf, type Problem } from "../../problems/problem.js";
import { type ProblemSpec, problemSpecSchema } from "../../problems/spec.js";
import { createRunningMeasure } from "./measure.js";

export const MAX_STEPS = 10_000_000;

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

export const trialSchema: z.ZodType<ClaimTrial<ProblemSpec | OwnSpec>> = z.object({
  problem: z.union([problemSpecSchema, z.object({ kind: z.literal("own"), name: z.string() })]),
  positions: z.record(z.string(), z.number().min(0).max(1)),
  steps: z.int().min(1).max(MAX_STEPS),
  overtime: z.int().min(0).max(MAX_STEPS).optional(),
});

export interface MeasuredRun {
  hyper: Hyper;
  /** What the claim's formulas may use, apart from `t` and `previous`. */
  scope: Scope;
  readsValues: boolean;
  /** Pushes the claim's left side at t = 0, 1, … to `watch`, until that returns true. */
  start(watch: (value: number, t: number, x: Float64Array) => boolean | undefined, oracle?: Oracle): RunEnd;
}

export function measuredRun(
  subject: Subject,
  claim: Measure & { hyper: HyperSpec },
  problem: Problem,
  { positions, steps, overtime }: Omit<ClaimTrial, "problem">,
): MeasuredRun {
  const known = { ...problem.constants, horizon: steps };
  const constants = formulaScope(known);
  const settings = resolveHyper(claim.hyper, constants, (key) => positions[key] ?? 0.5);
  const exactOracle = (): Oracle => {
    const oracle = oracleOf(problem, steps);
    oracle.value = (x) => {
      run.readsValues = true;
      return problem.value(x as Float64Array);
    };
    return oracle;
  };
  const run: MeasuredRun = {
    hyper: settings.hyper,
    scope: { ...settings.hyper, ...constants, gap0: problem.gap(problem.x0) },
    readsValues: false,
    start(watch, oracle = exactOracle()) {
      const measureAt = createRunningMeasure(problem, claim);
      const first = measureAt(problem.x0, false);
      if (first !== undefined && watch(first, 0, problem.x0)) return { ending: "stopped", steps: 0 };
      return drive(
        subject,
        { x0: problem.x0, oracle, known, steps, overtime, count: claim.count, ...settings },
        (x, t, trial) => {
          const value = trial && t === 0 ? undefined : measureAt(x, trial);
          return value !== undefined && watch(value, t, x);
        },
      );
    },
  };
  return run;
}
