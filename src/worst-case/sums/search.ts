import type { Subject } from "../../contract/subject.js";
import { better, evolve } from "../../math/evolution.js";
import type { Random } from "../../math/random.js";
import { drawInstance, hardInstances, type Instance, mutated } from "../../problems/parts/instance.js";
import type { Setting } from "../../problems/parts/setting.js";
import { readRun } from "./real-run.js";

/** An instance, and what the real code reaches on it. One that gave no run has the value −∞. */
export interface Reached {
  value: number;
  instance: Instance;
}

export type Score = (instance: Instance) => Reached;

/** Scores an instance by the measure at the last step. */
export function measureAtEnd(subject: Subject, setting: Setting): Score {
  return (instance) =>
    readRun(subject, setting, instance, (run) => ({ value: run.measure().value, instance: run.instance })) ?? {
      value: Number.NEGATIVE_INFINITY,
      instance,
    };
}

/** The textbook hard instances, at slopes from 1 down to about 1/steps², which is the flattest that any rate needs. */
export function hardField(setting: Setting, score: Score, slopes: number): Reached[] {
  const least = 0.25 / (setting.question.steps + 1) ** 2;
  return Array.from({ length: slopes }, (_, k) =>
    hardInstances(setting, least ** (k / (slopes - 1))).map(score),
  ).flat();
}

/** An adversarial search in about `runs` runs: hard and random instances, of which the best are improved. */
export function searchSum(
  setting: Setting,
  score: Score,
  runs: number,
  random: Random,
  known: Reached[] = [],
): Reached {
  const field = [...known, ...hardField(setting, score, 8)];
  for (let draw = 0; draw < runs / 4; draw++) field.push(score(drawInstance(setting, random)));
  const best = field.reduce(better);
  if (best.value === Number.POSITIVE_INFINITY) return best;
  return better(
    best,
    evolve(field, ({ instance }, vary) => score(mutated(instance, vary)), (3 * runs) / 4, random),
  );
}
