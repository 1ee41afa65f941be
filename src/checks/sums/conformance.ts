// What the conformance checks ask of code that runs only on sums of parts.

import * as z from "zod";
import { builtInPath, describeForm, type Form, formOf } from "../../compare/sums/forms.js";
import { driftAfter, ITERATES, type Parting, partingOf, pathOn, type Scene, sceneAt } from "../../compare/sums/path.js";
import { ownScenes, scenesOf } from "../../compare/sums/scenes.js";
import { tryRunning } from "../../execute/blame.js";
import { formatCount, formatNumber, formatVector } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { createRandom } from "../../math/random.js";
import { allFinite, type Vector } from "../../math/vector.js";
import { splittingMethod } from "../../optimizers/methods/splitting.js";
import { fixedInstance } from "../../problems/parts/fixed-instance.js";
import { drawInstance, hardInstances } from "../../problems/parts/instance.js";
import { isRandom, parseSum } from "../../problems/parts/sum.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { isBuiltIn } from "../../subjects/settings.js";
import { needsParts } from "../../subjects/sum-claims.js";
import type { Check } from "../check.js";
import { defineCheck, type Judgement, judgeOrCrash, type Property, skipped } from "../property.js";
import { describeTrial, drawPositions, requireRunning, type SumTrial, simplerTrials, trialSchema } from "./trial.js";

interface Run extends SumTrial {
  class: string;
}

/** How many problems of each class get a run of so many steps. */
type Lengths = readonly (readonly [count: number, steps: number])[];

const COMPARED: Lengths = [
  [6, 3],
  [24, 14],
  [4, 100],
];
/** A slow problem is followed this far, since most drawn ones are solved long before. */
const LONG_RUN = 1100;
/** Each way for random choices to fall is a run of its own. */
const RANDOM_STEPS = 2;

function sceneOf(subject: ResolvedSubject, run: Run): Scene {
  const scene = scenesOf(subject).find((each) => each.class === run.class);
  if (!scene) throw new InputError(`${subject.name} no longer has a claim on ${run.class}.`);
  return scene;
}

function* drawRuns(subject: ResolvedSubject, seed: number, lengths: Lengths, longRun = 0): Iterable<Run> {
  const random = createRandom(seed);
  for (const scene of ownScenes(subject)) {
    requireRunning(subject, sceneAt(scene, 1));
    const most = parseSum(scene.class).some(isRandom) ? RANDOM_STEPS : Number.POSITIVE_INFINITY;
    const setting = sceneAt(scene, 2);
    yield { class: scene.class, steps: Math.min(most, 5), positions: {}, instance: fixedInstance(setting, 1) };
    for (const [count, length] of lengths) {
      for (let i = 0; i < count; i++) {
        const [steps, positions] = [Math.min(most, length), drawPositions(scene, random)];
        yield {
          class: scene.class,
          steps,
          positions,
          instance: drawInstance(sceneAt(scene, steps, positions), random),
        };
      }
    }
    for (const instance of longRun > 0 && longRun < most ? hardInstances(setting, 1 / longRun).slice(0, 2) : [])
      yield { class: scene.class, steps: longRun, positions: {}, instance };
  }
}

const ON_RUNS = {
  schema: trialSchema.extend({ class: z.string() }),
  simpler: simplerTrials<Run>,
  describe: (run: Run, subject: ResolvedSubject) =>
    `On ${run.class}: ${describeTrial(sceneAt(sceneOf(subject, run), run.steps, run.positions), run.instance).join(" ")}`,
};

function describeParting({ t, distance }: Parting, x: unknown, other: string, y: unknown): string {
  const [own, theirs] = [x, y].map((point) => formatVector(point as Vector));
  const share = own === theirs ? `, by ${formatNumber(distance, 2)} of the problem's size` : "";
  return `It parts at step ${t}${share}: it gives ${own}, and ${other} gives ${theirs}.`;
}

const forms = new WeakMap<ResolvedSubject, Map<string, Form>>();

function knownForm(subject: ResolvedSubject, scene: Scene): Form {
  const known = forms.get(subject) ?? new Map<string, Form>();
  forms.set(subject, known);
  if (!known.has(scene.class)) known.set(scene.class, formOf(subject, scene));
  return known.get(scene.class) as Form;
}

function followBuiltIn(subject: ResolvedSubject, run: Run): Judgement {
  const scene = sceneOf(subject, run);
  const form = knownForm(subject, scene);
  const path = pathOn(subject, sceneAt(scene, run.steps, run.positions), run.instance);
  const other = path && builtInPath(subject, form, scene, run, path);
  if (!path || !other) return { evidence: 0 };
  const parting = partingOf(subject, path, other, form.pairing);
  const described = describeForm(form);
  if (!parting) return described ? { report: { note: `It has ${described}.` } } : {};
  const y = other.records[parting.t + form.pairing.lead][form.pairing.other];
  const sentence = describeParting(parting, path.records[parting.t].x, `${subject.algorithm}`, y);
  return { fault: [sentence, ...(described ? [`The nearest form of ${subject.algorithm} has ${described}.`] : [])] };
}

const followsSplitting: Property<Run> = {
  ...ON_RUNS,
  id: ({ algorithm }) => `${algorithm}`,
  statement: ({ algorithm }) => `follows ${algorithm} step by step`,
  applies: (subject) => needsParts(subject) && !isBuiltIn(subject),
  inputs(subject, { seed }) {
    const suited = (run: Run): boolean => Boolean(splittingMethod(subject.algorithm)?.suits(parseSum(run.class)));
    return [...drawRuns(subject, seed, COMPARED, LONG_RUN)].filter(suited);
  },
  judge: (subject, run) => judgeOrCrash(() => followBuiltIn(subject, run)),
};

const followsTwin: Property<Run> = {
  ...ON_RUNS,
  id: "own-reference",
  statement: ({ reference }) => `follows ${reference?.name} step by step`,
  applies: ({ reference }) => reference !== undefined && !isBuiltIn(reference),
  inputs: (subject, { seed }) => drawRuns(subject, seed, COMPARED, LONG_RUN),
  judge: (subject, run) =>
    judgeOrCrash(() => {
      const twin = subject.reference as ResolvedSubject;
      const setting = sceneAt(sceneOf(subject, run), run.steps, run.positions);
      const path = pathOn(subject, setting, run.instance);
      const other =
        path && tryRunning(() => pathOn(twin, setting, run.instance, [path, driftAfter(subject, run.steps)]));
      if (!path || !other) return { evidence: 0 };
      const parting = partingOf(twin.precision && twin.precision !== "float64" ? twin : subject, path, other, ITERATES);
      if (!parting) return {};
      return { fault: [describeParting(parting, path.records[parting.t].x, twin.name, other.records[parting.t].x)] };
    }),
};

const repeats: Property<Run> = {
  ...ON_RUNS,
  id: "interruptions",
  statement: "a run depends on its inputs alone",
  applies: () => true,
  referenceFree: true,
  inputs: (subject, { seed }) => drawRuns(subject, seed, [[2, 9]]),
  judge: (subject, run) =>
    judgeOrCrash(() => {
      const setting = sceneAt(sceneOf(subject, run), run.steps, run.positions);
      const [path, , again] = [run.instance, fixedInstance(setting, 0), run.instance].map((instance) =>
        pathOn(subject, setting, instance),
      );
      if (!path || !again) return { evidence: 0 };
      const parting = partingOf(subject, again, path);
      if (!parting) return {};
      const [x, y] = [again, path].map(({ records }) => records[parting.t].x);
      return { fault: ["A second run on the same problem differs.", describeParting(parting, x, "the first run", y)] };
    }),
};

/** At a solution every answer is exactly zero, so a step that divides by a norm has nothing to divide by. */
const staysFinite: Property<Run> = {
  ...ON_RUNS,
  id: "finite",
  statement: "stays finite when it starts at a solution",
  applies: () => true,
  referenceFree: true,
  unseeded: true,
  *inputs(subject) {
    for (const run of drawRuns(subject, 0, [])) {
      const zero = run.instance.solution.map(() => 0);
      const { members } = fixedInstance(sceneAt(sceneOf(subject, run), 1), 0);
      yield { ...run, instance: { ...run.instance, members, solution: zero, starts: [zero], tilts: [], errors: [] } };
    }
  },
  judge: (subject, run) =>
    judgeOrCrash(() => {
      const path = pathOn(subject, sceneAt(sceneOf(subject, run), run.steps, run.positions), run.instance);
      const t = path?.records.findIndex(({ x }) => !allFinite(x as Vector));
      if (t === undefined) return { evidence: 0 };
      return t < 0 ? {} : { fault: [`After ${formatCount(t, "step")} its x is not finite.`] };
    }),
};

const declaredInvariances: Property<null> = {
  id: "invariances",
  statement: ({ invariances = [] }) => `has its invariances: ${invariances.join(", ")}`,
  applies: ({ invariances = [] }) => invariances.length > 0,
  schema: z.null(),
  inputs: () => [null],
  judge: () => skipped("Invariances are tested on plain functions, and this code has claims only on sums of parts."),
};

const KEYS = { input: "sum" };

export const SUM_CONFORMANCE_CHECKS: readonly Check[] = [
  defineCheck("trajectory", [followsTwin, followsSplitting], KEYS),
  defineCheck("invariance", [declaredInvariances], KEYS),
  defineCheck("state", [repeats], KEYS),
  defineCheck("numerical-edge", [staysFinite], KEYS),
];
