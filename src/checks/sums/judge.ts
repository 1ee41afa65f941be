import type { Subject } from "../../contract/subject.js";
import { Crash } from "../../execute/blame.js";
import { InputError } from "../../math/input-error.js";
import type { Instance } from "../../problems/parts/instance.js";
import type { Setting } from "../../problems/parts/setting.js";
import { stepsOf } from "../../problems/parts/steps.js";
import type { SumClaim } from "../../subjects/resolved.js";
import { readRun } from "../../worst-case/sums/real-run.js";
import type { Reached } from "../../worst-case/sums/search.js";
import type { Step } from "../sampling/claims.js";
import { breachLevel, EVIDENCE_LIMIT } from "../sampling/rounding.js";
import { isAboutHorizon } from "./statement.js";

export type SumBoundClaim = SumClaim & { bound: string };

/** What one run showed. Its `value` is what a search should raise, and is above 1 only at a breach. */
export interface Reading extends Reached {
  /** The first step at which the bound is broken by more than rounding explains. */
  breach?: Step;
  /** What the code threw, if it did. */
  crash?: Crash;
  /** The steps at which rounding left the bound in sight. */
  evidence: Step[];
}

/** This covers the rounding of the bound's formula, and a start that passes R² by a solver's error. */
const RELATIVE_TOLERANCE = 1e-8;
/** A pooled measure costs a pass over the run, so past this step it is read only at each rise by an eighth. */
const EVERY_POOLED_STEP = 32;

function judgedSteps(claim: SumBoundClaim, last: number): number[] {
  const steps = stepsOf(claim, last);
  if (isAboutHorizon(claim)) return steps.filter((t) => t === last);
  if ((claim.iterate ?? "last") === "last") return steps;
  let read = 0;
  return steps.filter((t) => {
    if (t > EVERY_POOLED_STEP && t < 1.125 * read && t < last) return false;
    read = t;
    return true;
  });
}

function readSteps(subject: Subject, claim: SumBoundClaim, setting: Setting, instance: Instance): Reading | undefined {
  return readRun(subject, setting, instance, (run): Reading => {
    const reading: Reading = { value: Number.NEGATIVE_INFINITY, instance: run.instance, evidence: [] };
    const { steps } = setting.question;
    for (const t of judgedSteps(claim, steps)) {
      const bound = run.formulas().bound(claim.bound, t);
      if (Number.isNaN(bound))
        throw new InputError(`${subject.name}: the bound "${claim.bound}" is not a number at t = ${t}.`);
      if (bound === Number.POSITIVE_INFINITY) continue;
      const { value, error } = run.measure(t);
      const allowance = error + RELATIVE_TOLERANCE * Math.abs(bound);
      const level = bound > 0 ? breachLevel(bound, allowance) : bound + allowance / EVIDENCE_LIMIT;
      if (value > level) return { ...reading, value: Number.POSITIVE_INFINITY, breach: { t, value, bound } };
      if (allowance > EVIDENCE_LIMIT * (bound > 0 ? bound : Math.abs(value))) continue;
      reading.evidence.push({ t, value, bound });
      // Many bounds are tight at their first step, where there is nothing more to find.
      if (2 * t > steps || reading.evidence.length === 1) {
        const closeness = bound > 0 ? value / level : (value - level) / (setting.unit * setting.scope.R ** 2);
        reading.value = 2 * t > steps ? Math.max(reading.value, closeness) : closeness - 1e3;
      }
    }
    return reading;
  });
}

export function judge(subject: Subject, claim: SumBoundClaim, setting: Setting, instance: Instance): Reading {
  const nothing = { value: Number.NEGATIVE_INFINITY, instance, evidence: [] };
  try {
    return readSteps(subject, claim, setting, instance) ?? nothing;
  } catch (error) {
    if (error instanceof Crash) return { ...nothing, crash: error };
    throw error;
  }
}
