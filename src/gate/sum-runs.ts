// What a baseline holds of code on sums of parts. The labels and the inputs are part of its format.

import { longestHorizon, settingAt } from "../checks/sums/trial.js";
import { withOwedClaims } from "../compare/sums/inheritance.js";
import { pathOn, type Scene, sceneAt } from "../compare/sums/path.js";
import { ownScenes, scenesOf } from "../compare/sums/scenes.js";
import { drawnKeys } from "../contract/hyper.js";
import type { Precision } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import type { Vector } from "../math/vector.js";
import { fixedInstance } from "../problems/parts/fixed-instance.js";
import { DISTANCE, SCALES } from "../problems/parts/question.js";
import { allFloat32 } from "../subjects/precision.js";
import type { ResolvedSubject, SumClaim } from "../subjects/resolved.js";
import { runsOnlyOnSums } from "../subjects/sum-claims.js";
import { analyzeSum } from "../worst-case/sums/analyze.js";
import { precisionOn } from "../worst-case/sums/precision.js";
import { readRun } from "../worst-case/sums/real-run.js";
import { type RecordedRun, startingFrom } from "./recorded-run.js";

/** Each run has a fixed problem, a length, and a place in the ranges of the settings and of the problem's units. */
const RUNS = {
  "a linear problem": { index: 0, steps: 30, position: 0.5, units: 0.5 },
  "a piecewise problem": { index: 1, steps: 8, position: 0.5, units: 0.5 },
  "a large problem, with each setting near its most": { index: 3, steps: 8, position: 0.9, units: 0.68 },
  "a small problem, with each setting near its least": { index: 5, steps: 8, position: 0.1, units: 0.3 },
  "a long run": { index: 2, steps: 1100, position: 0.2, units: 0.54 },
};

function stepsOn(subject: ResolvedSubject, scene: Scene, most: number): number {
  return tryRunning(() => longestHorizon(subject, { ...scene, id: "" }, most, {})) ?? 1;
}

/** The runs on each class of the subject's claims on sums. One in which the code throws is recorded as such. */
export function sumRuns(subject: ResolvedSubject): RecordedRun[] {
  return scenesOf(subject).flatMap((scene) =>
    Object.entries(RUNS).map(([label, { index, steps: most, position, units }]): RecordedRun => {
      const steps = stepsOn(subject, scene, most);
      const keys = drawnKeys(sceneAt(scene, 1).question.hyper);
      const positions = Object.fromEntries(keys.map((key) => [key, SCALES.includes(key) ? units : position]));
      const setting = sceneAt(scene, steps, positions);
      const instance = fixedInstance(setting, index);
      return {
        plan: startingFrom(`${scene.class}: ${label}`, Float64Array.from(instance.starts[0]), steps),
        traceOf({ x0 }) {
          const path = tryRunning(() =>
            pathOn(subject, setting, { ...instance, starts: instance.starts.with(0, [...x0]) }),
          );
          const [start, ...rows] = path?.records.map(({ x }) => x as Vector) ?? [];
          return start && { start, rows };
        },
      };
    }),
  );
}

export function precisionOnSums(subject: ResolvedSubject): Precision {
  const setting = sceneAt(ownScenes(subject)[0], 2);
  const records = tryRunning(() => pathOn(subject, setting, fixedInstance(setting, 0)))?.records ?? [];
  return allFloat32(records.slice(1).map(({ x }) => x as Vector)) ? "float32" : precisionOn(subject, setting);
}

/** The claims by whose measures the code's quality is judged. Code that owes none is judged by its distance. */
export function judgedClaims(subject: ResolvedSubject): SumClaim[] {
  const { sumClaims } = withOwedClaims(subject);
  const firsts = sumClaims.filter((claim, k) => sumClaims.findIndex((other) => other.class === claim.class) === k);
  if (firsts.length > 0 || !runsOnlyOnSums(subject)) return firsts;
  return [{ ...ownScenes(subject)[0], id: "", start: undefined, measure: DISTANCE }];
}

/** The proved worst case after so many steps, if there is one. */
export function sumWorstCase(subject: ResolvedSubject, claim: SumClaim, steps: number): number | undefined {
  return tryRunning(() => analyzeSum(subject, settingAt(claim, steps).question, 1, false).proved?.upper);
}

/** The claim's measure at the end of a run on the fixed problem of this number. It is NaN if the code throws. */
export function measureLeft(subject: ResolvedSubject, claim: SumClaim, index: number, most: number): number {
  const setting = settingAt(claim, stepsOn(subject, claim, most));
  const read = (): number =>
    readRun(subject, setting, fixedInstance(setting, index), (run) => run.measure().value) ?? 1;
  return Math.max(0, tryRunning(read) ?? Number.NaN);
}
