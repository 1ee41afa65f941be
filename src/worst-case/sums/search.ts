import type { Subject } from "../../contract/subject.js";
import { better, evolve } from "../../math/evolution.js";
import { refinePeak } from "../../math/golden-section.js";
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

/** No rate needs a flatter slope than about 1/steps². */
function leastSlope({ question }: Setting): number {
  return 0.25 / (question.steps + 1) ** 2;
}

/** The textbook hard instances, at slopes from 1 down to the least. */
function hardField(setting: Setting, score: Score, slopes: number): Reached[] {
  const least = leastSlope(setting);
  return Array.from({ length: slopes }, (_, k) =>
    hardInstances(setting, least ** (k / (slopes - 1))).map(score),
  ).flat();
}

/** The worst of the hard instances, with its slope tuned by so many `sections`. For many methods it is the worst of all. */
export function hardest(setting: Setting, score: Score, slopes: number, sections: number): Reached {
  const field = hardField(setting, score, slopes);
  const best = field.reduce(better);
  const [index, variants] = [field.indexOf(best), field.length / slopes];
  const spacing = Math.log(leastSlope(setting)) / (slopes - 1);
  const at = (exponent: number): Reached => score(hardInstances(setting, Math.exp(exponent))[index % variants]);
  return Number.isFinite(best.value)
    ? refinePeak(at, best, spacing * Math.floor(index / variants), -spacing, sections)
    : best;
}

const SLOPES = 8;
/** This many golden sections find a peak to about 1e-4 of its value. */
const SECTIONS = 12;

/**
 * An adversarial search in about `runs` runs: hard and random instances, of which the best are improved. With
 * `refines`, the hard instances' slope is tuned first, as a slope between two horizons needs.
 */
export function searchSum(
  setting: Setting,
  score: Score,
  runs: number,
  random: Random,
  known: Reached[] = [],
  refines = false,
): Reached {
  const hard = refines ? [hardest(setting, score, SLOPES, SECTIONS)] : hardField(setting, score, SLOPES);
  const field = [...known, ...hard];
  for (let draw = 0; draw < runs / 4; draw++) field.push(score(drawInstance(setting, random)));
  const best = field.reduce(better);
  if (best.value === Number.POSITIVE_INFINITY) return best;
  return better(
    best,
    evolve(field, ({ instance }, vary) => score(mutated(instance, vary)), (3 * runs) / 4, random),
  );
}
