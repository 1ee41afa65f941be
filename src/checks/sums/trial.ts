import * as z from "zod";
import { pathOn, type Scene } from "../../compare/sums/path.js";
import { statedClaimSchema } from "../../contract/claim-schema.js";
import type { Subject } from "../../contract/subject.js";
import { tryRunning } from "../../execute/blame.js";
import type { Random } from "../../math/random.js";
import { fixedInstance } from "../../problems/parts/fixed-instance.js";
import { hardInstances, type Instance, instanceSchema, simplerInstances } from "../../problems/parts/instance.js";
import { questionFrom } from "../../problems/parts/question.js";
import { type Setting, settingOf } from "../../problems/parts/setting.js";
import { keysOf, type Positions } from "../../problems/parts/steps.js";
import { isRandom, parseSum } from "../../problems/parts/sum.js";
import type { SumClaim } from "../../subjects/resolved.js";
import { describeInstance, describeSumSettings } from "../../worst-case/sums/explain.js";
import { TooManyPaths } from "../../worst-case/sums/paths.js";
import { readRun } from "../../worst-case/sums/real-run.js";
import { positionsSchema, stepsSchema } from "../sampling/trial.js";

/** One run of a claim's subject. */
export interface SumTrial {
  steps: number;
  positions: Positions;
  instance: Instance;
}

export const trialSchema = z.object({
  steps: stepsSchema,
  positions: positionsSchema,
  instance: instanceSchema,
});

export const sumCounterexampleSchema = z.object({ claim: statedClaimSchema, sum: z.array(trialSchema).min(1) });

/** Trials to try in place of one that fails: shorter, at the middle settings, and on simpler problems. */
export function* simplerTrials<Trial extends SumTrial>(trial: Trial): Iterable<Trial> {
  for (const steps of [1, 2, 3, trial.steps >> 1]) if (steps > 0 && steps < trial.steps) yield { ...trial, steps };
  for (const key of Object.keys(trial.positions)) {
    const { [key]: _, ...positions } = trial.positions;
    yield { ...trial, positions };
  }
  for (const instance of simplerInstances(trial.instance)) yield { ...trial, instance };
}

export function describeTrial({ question }: Setting, instance: Instance): string[] {
  const settings = describeSumSettings(question);
  return [`The problem is ${describeInstance(question, instance)}.`, ...(settings ? [`Settings: ${settings}.`] : [])];
}

/** Code that cannot take one step on any of a few plain problems is bad input, and no finding. */
export function requireRunning(subject: Subject, setting: Setting): void {
  const step = (index: number): unknown => pathOn(subject, setting, fixedInstance(setting, index)) ?? true;
  if (![0, 1].some((index) => tryRunning(() => step(index)))) step(2);
}

export function settingAt(claim: SumClaim, steps: number, positions: Positions = {}): Setting {
  return settingOf({ ...questionFrom(claim, steps), positions });
}

/** The ends of a range are where most bounds are tight, so they are drawn often. */
export function drawPositions(claim: Scene, random: Random): Positions {
  return Object.fromEntries(keysOf(claim).map((key) => [key, Math.min(1, Math.max(0, 1.3 * random.uniform() - 0.15))]));
}

/** An exact expectation is sampled only as far as it has this many paths. */
const SAMPLED_PATHS = 64;

/** The longest horizon, up to `most`, at which the code's paths are few. It is at least 1. */
export function longestHorizon(subject: Subject, claim: SumClaim, most: number, positions: Positions): number {
  if (!settingAt(claim, 1).parts.some(isRandom)) return most;
  for (let steps = 1; steps <= most; steps = steps < 8 ? steps + 1 : 2 * steps) {
    const setting = settingAt(claim, steps, positions);
    try {
      const paths = readRun(subject, setting, hardInstances(setting, 1)[0], (run) => run.formulas().paths.length) ?? 1;
      if (paths > SAMPLED_PATHS) return Math.max(1, steps <= 8 ? steps - 1 : steps / 2);
    } catch (error) {
      if (!(error instanceof TooManyPaths) || steps === 1) throw error;
      return steps <= 8 ? steps - 1 : steps / 2;
    }
  }
  return most;
}

export function describeInfinite(claim: SumClaim): string {
  const hasSet = parseSum(claim.class).some((part) => part.class.kind === "set");
  return `the measure is infinite${hasSet ? ", as it is at a point outside the set" : " or not a number"}`;
}
