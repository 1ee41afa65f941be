import { isOptimizer, type Precision } from "../../contract/subject.js";
import { deriveSeed } from "../../math/random.js";
import { trajectory } from "../../subjects/drive.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { exercisedOptions, TEXTBOOK_METHODS } from "../conformance/draw.js";
import { play, playUnlessRefused, type Trace } from "../conformance/play.js";
import { type Inputs, inputsOf } from "../conformance/scenario.js";
import { isDriven, type Recipe, scenarioFor } from "../conformance/scenarios.js";
import { asOptimizer, workout } from "./workout.js";

// The runs that a baseline digests. Their labels and inputs are part of its format.

export interface RecordedRun {
  inputs: Inputs;
  /** Gives nothing if the subject refuses the settings, and may. */
  play(inputs: Inputs): Trace | undefined;
}

const ENDS: Recipe[] = [
  { label: "every setting at its least", position: 0 },
  { label: "every setting at its most", position: 1 },
];

const FOR_SCHEDULES: Recipe[] = [
  { label: "ordinary settings" },
  { label: "other settings" },
  { label: "further settings" },
  ...ENDS,
];

const FOR_METHODS: Recipe[] = [
  { label: "ordinary gradients", gradients: "noisy" },
  { label: "gradients of many sizes" },
  { label: "a horizon of 2", steps: 2 },
  ...ENDS,
];

const FOR_RULES: Recipe[] = [
  { label: "one tensor", tensors: "one", gradients: "noisy" },
  { label: "several tensors", gradients: "noisy" },
  { label: "gradients of many sizes" },
  { label: "gradients that swing in size", gradients: "swinging" },
  { label: "gradients that are often zero", gradients: "intermittent" },
  { label: "tiny gradients", gradients: "tiny", steps: 6 },
  { label: "huge gradients", gradients: "huge", steps: 6 },
  ...ENDS,
  { label: "a long run", tensors: "one", gradients: "noisy", steps: 1100 },
  { label: "a tensor of more than 65,536 entries", tensors: "large", gradients: "noisy", steps: 2 },
];

/** Thin, since a rule for matrices may multiply them. */
const LARGE_MATRIX = [9, 7283];

/** Closed loops magnify rounding, so these are short. */
const CURVED = { problems: [1, 3, 4], steps: 8 };

function recipesFor(subject: ResolvedSubject): Recipe[] {
  if (subject.lineSearch) return [];
  if (isDriven(subject)) {
    // Only a method that takes fixed steps can be fed gradients that no function has.
    const fixedStep = TEXTBOOK_METHODS.includes(subject.algorithm ?? "");
    const long = fixedStep ? [{ label: "a long run", gradients: "noisy" as const, steps: 300 }] : [];
    return [...FOR_METHODS, ...long].map((recipe) => ({ ...recipe, quadratic: !fixedStep }));
  }
  const options = exercisedOptions(subject);
  const all = options.length > 1 ? [{ label: "every option on", options, mayRefuse: true }] : [];
  const each = options.map((option) => ({ label: `${option} on`, options: [option] }));
  const recipes = [...(subject.schedule ? FOR_SCHEDULES : FOR_RULES), ...each, ...all];
  return subject.algorithm === "reduce-on-plateau" ? recipes.map((recipe) => ({ ...recipe, steps: 120 })) : recipes;
}

function curvedRun(subject: ResolvedSubject, index: number): RecordedRun {
  const { x0, hyper, steps } = workout(subject, index, CURVED.steps).run;
  const label = `problem ${index}`;
  const inputs: Inputs = {
    label,
    seed: index,
    steps,
    shapes: [[x0.length]],
    hyper,
    x0,
    gradients: [],
    rates: [],
    tensors: [],
    losses: [],
    curvature: 0,
  };
  return {
    inputs,
    play: ({ x0: start }) => ({
      start,
      rows: trajectory(asOptimizer(subject), { ...workout(subject, index, steps).run, x0: start }),
    }),
  };
}

export function recordedRuns(subject: ResolvedSubject): RecordedRun[] {
  const recorded = recipesFor(subject).map((recipe): RecordedRun => {
    const scenario = scenarioFor(subject, recipe, deriveSeed(0, recipe.label));
    if (recipe.tensors === "large" && scenario.shapes[0].length === 2) scenario.shapes[0] = LARGE_MATRIX;
    const inputs = inputsOf(scenario);
    return { inputs, play: (changed) => playUnlessRefused(subject, changed) };
  });
  const curved =
    isDriven(subject) || subject.lineSearch ? CURVED.problems.map((index) => curvedRun(subject, index)) : [];
  return [...recorded, ...curved];
}

/** A part of an optimizer is taken to be float32 if all that it gives is. */
export function recordedPrecision(subject: ResolvedSubject, [first]: readonly RecordedRun[]): Precision {
  if (isOptimizer(subject) || subject.precision || subject.lineSearch) return subject.precision ?? precisionOf(subject);
  const { rows } = play(subject, first.inputs);
  return rows.every((row) => row.every((value) => Math.fround(value) === value)) ? "float32" : "float64";
}
